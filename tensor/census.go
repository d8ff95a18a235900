package tensor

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
	// Infinite is the index of an infinite cell, or nil if there is none.
	Infinite []int
}

// Census counts the cells in one pass.
func (x *Tensor) Census(ctx context.Context) (Census, error) {
	own, err := tallyCells(ctx, x.cells)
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

func tallyCells(ctx context.Context, cells storage) (all tally, err error) {
	switch cells := cells.(type) {
	case *sparse:
		all, err = tallyOf(ctx, cells.byMode[0].values)
	case *dense:
		if cells.values.F32 != nil {
			all, err = tallyOf(ctx, cells.values.F32[:cells.count()])
		} else {
			all, err = tallyOf(ctx, cells.values.F64[:cells.count()])
		}
	default:
		values := make([]float64, 0, taskCells)
		for _, v := range cells.stored() {
			if values = append(values, v); len(values) < cap(values) {
				continue
			}
			all.add(tallyPiece(values))
			if values, err = values[:0], ctx.Err(); err != nil {
				break
			}
		}
		all.add(tallyPiece(values))
	}
	return all, err
}

// A tally is a census that does not say where a cell is infinite.
type tally struct {
	Census
	infinite bool
}

func (t *tally) add(u tally) {
	t.Nonzero, t.Missing, t.Sum = t.Nonzero+u.Nonzero, t.Missing+u.Missing, t.Sum+u.Sum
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
	for _, v := range values {
		size := math.Float64bits(float64(v)) &^ (1 << 63)
		switch {
		case size > infinity:
			t.Missing++
		case size == infinity:
			t.infinite = true
		default:
			nonzero, largest, sum = nonzero+(-size)>>63, max(largest, size), sum+float64(v)
		}
	}
	t.Nonzero, t.Sum, t.Largest = int(nonzero), sum, math.Float64frombits(largest)
	return t
}
