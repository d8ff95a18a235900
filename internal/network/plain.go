package network

import (
	"context"
	"math/bits"
)

// tryPlain reports whether some number of communities is so plain that the ladder
// needs no other rung.
func (l *ladder) tryPlain(ctx context.Context) (bool, error) {
	if !l.worthShortcut(surely) {
		return false, nil
	}
	k, err := l.plainNumber(ctx, l.Seed)
	if err != nil || k == 0 {
		return false, err
	}
	s := l.Search
	s.K, s.Progress = k, func(string) {}
	f, err := l.trySketch(ctx, s, normalisedSum, k, l.walk)
	if err != nil || !f.Plain {
		return false, err
	}
	l.bold = true
	l.climb(ctx, []Partition{f.Partition})
	return true, ctx.Err()
}

// plainNumber counts the directions that stand out in the sum of the layers. It
// returns 0 if they have no clear end, or if the squared layers show more.
func (g *Counts) plainNumber(ctx context.Context, seed uint64) (int, error) {
	look := func(columns int, apply operator) (*sketch, error) {
		// A direction starts as about one part in √n of a column, and doubles at each step.
		s := newSketch(ctx, g.size(), columns, seed, apply)
		return s, s.advance(ctx, bits.Len(uint(g.size()))/2+4, columns)
	}
	for _, columns := range []int{16, MostChosen} {
		if 4*columns > g.size() || g.CheckMemory(columns) != nil {
			break
		}
		sum, err := look(columns, g.walk(ctx))
		if err != nil {
			return 0, err
		}
		// A direction adds to the likelihood as the square of its growth. The first is the degrees'.
		k := sum.lastGap()
		if k < 2 || !sum.isNoise(k) && square(sum.growth[k:k+1]) > trifle*square(sum.growth[1:k])/float64(k-1) {
			continue
		}
		if len(g.layers) == 1 {
			return k, nil
		}
		const skewed = 5 // the noise of squares has a further edge
		squares, err := look(k+3, g.centredSquares(ctx))
		if err != nil || squares.lastGap() >= k || squares.growth[k-1] > skewed*squares.noise {
			return 0, err
		}
		return k, nil
	}
	return 0, nil
}
