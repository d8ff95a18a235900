package sbm

import (
	"context"
	"math/bits"
	"math/rand/v2"

	"github.com/tenmix/tenmix/internal/linalg"
)

// trySeparated reports whether some number of communities is so well separated that the ladder
// needs no other rung.
func (l *ladder) trySeparated(ctx context.Context) (found bool, err error) {
	if !l.worthShortcut(surely) {
		return false, nil
	}
	l.Progress("counting the communities")
	k, err := l.plainNumber(ctx, l.Seed)
	if err != nil || k == 0 {
		return false, err
	}
	defer func(precision float64) {
		if !found {
			l.precision = precision
		}
	}(l.precision)
	s := l.Search
	s.K, s.Progress = k, func(string) {}
	f, err := l.trySketch(ctx, s, normalisedSum, k, l.walk)
	// A small, faint community can hide in the noise of the sketch. It shows once
	// its host is halved, if the nodes have edges enough to be sure of their place.
	const sure = 0.99
	if err != nil || !f.Separated || linalg.Sum(f.Partition.Confidence) < sure*float64(l.size()) {
		return false, err
	}
	separated := ladder{model: l.model, Search: l.Search}
	separated.bold = true
	separated.climb(ctx, []Partition{f.Partition})
	separated.MaxSteps = mergeSteps
	separated.reserve(2 * k)
	separated.split(ctx, s, f.Partition.halved(rand.New(rand.NewPCG(s.Seed, 2))))
	separated.descend(ctx, k+1, f.Partition.Start)
	if separated.choice().K > k {
		return false, ctx.Err()
	}
	l.best = separated.best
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
