package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Census counts a tensor's cells by kind.
type Census struct {
	Nonzero int
	Missing float64 // a sparse tensor can miss more cells than an int holds
	Sum     float64 // of the finite cells
	Largest float64 // the largest finite magnitude
	Least   float64 // the least cell other than 0, or 0 if there is none
	// Infinite is the index of an infinite cell, or nil if there is none.
	Infinite []int
}

// Census counts the cells in one pass.
func (x *Tensor) Census(ctx context.Context) (Census, error) {
	own, err := x.cells.tally(ctx)
	if err = cmp.Or(err, x.Err()); err != nil {
		return Census{}, err
	}
	census := own.Census
	if own.infinite {
		for at, v := range x.Stored() {
			if math.IsInf(v, 0) {
				census.Infinite = slices.Clone(at)
				break
			}
		}
	}
	holders, _ := x.Division()
	if census = pooledCensus(holders, census); x.Absent() == Missing {
		census.Missing += dims.Volume(x.Shape()) - float64(x.Count())
	}
	return census, nil
}

func (s *sparse) tally(ctx context.Context) (tally, error) { return tallyOf(ctx, s.byMode[0].values) }

func (a *dense) tally(ctx context.Context) (tally, error) {
	if a.values.F32 != nil {
		return tallyOf(ctx, a.values.F32[:a.count()])
	}
	return tallyOf(ctx, a.values.F64[:a.count()])
}

func (s *streamed[T]) tally(ctx context.Context) (all tally, err error) {
	err = s.each(ctx, func(slab *dense, _ span) error {
		part, err := slab.tally(ctx)
		all.add(part)
		return err
	})
	return all, err
}

func (d *distributed) tally(ctx context.Context) (tally, error) {
	if d.share == nil {
		return tally{}, nil
	}
	return d.share.tally(ctx)
}

// A tally is a census that does not say where a cell is infinite.
type tally struct {
	Census
	infinite bool
}

func (t *tally) add(u tally) {
	t.Nonzero, t.Missing, t.Sum = t.Nonzero+u.Nonzero, t.Missing+u.Missing, t.Sum+u.Sum
	t.Least = leastOf(t.Least, u.Least)
	t.Largest, t.infinite = max(t.Largest, u.Largest), t.infinite || u.infinite
}

func tallyOf[T Float](ctx context.Context, values []T) (all tally, err error) {
	parts := make([]tally, pieces(len(values), taskCells))
	err = parallel.For(ctx, len(parts), func(i int) { parts[i] = tallyPiece(values[i*taskCells : min((i+1)*taskCells, len(values))]) })
	for _, part := range parts {
		all.add(part)
	}
	return all, err
}

// tallyPiece works on the bits of a magnitude, which rise with it up to infinity and then NaN.
func tallyPiece[T Float](values []T) (t tally) {
	const infinity = 0x7ff << 52
	var (
		nonzero, largest uint64
		sum              float64
	)
	least := math.Inf(1)
	for _, v := range values {
		size := math.Float64bits(float64(v)) &^ (1 << 63)
		switch {
		case size > infinity:
			t.Missing++
		case size == infinity:
			t.infinite = true
		default:
			nonzero, largest, sum = nonzero+(-size)>>63, max(largest, size), sum+float64(v)
			if size != 0 && float64(v) < least {
				least = float64(v)
			}
		}
	}
	t.Nonzero, t.Sum, t.Largest = int(nonzero), sum, math.Float64frombits(largest)
	if t.Nonzero > 0 {
		t.Least = least
	}
	return t
}

// leastOf takes 0 for no value.
func leastOf(a, b float64) float64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }
