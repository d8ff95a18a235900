package store

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/memory"
)

// Standardize returns a tensor in which the observed cells of each slice of mode k have
// a root mean square of 1. A slice of zeros stays as it is.
func (x *Tensor) Standardize(ctx context.Context, k int) (*Tensor, error) {
	scales, err := x.UnitScales(ctx, k)
	if err != nil {
		return nil, err
	}
	return x.Scale(ctx, k, scales)
}

// UnitScales returns what [Tensor.Standardize] multiplies each slice by.
func (x *Tensor) UnitScales(ctx context.Context, k int) ([]float64, error) {
	squares, err := x.View(ctx, View{}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := x.View(ctx, View{Presence: true}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	scales := squares[k]
	if err := x.checkFinite(k, scales, "standardize"); err != nil {
		return nil, err
	}
	for i, square := range scales {
		if scales[i] = 1; square > 0 {
			scales[i] = math.Sqrt(counts[k][i] / square)
		}
	}
	return scales, nil
}

// Scale returns a tensor with each slice of mode k multiplied by its scale.
func (x *Tensor) Scale(ctx context.Context, k int, scales []float64) (*Tensor, error) {
	return x.Rewrite(ctx, k, func(node int, v float64) float64 { return v * scales[node] })
}

func (x *Tensor) checkFinite(k int, bySlice []float64, task string) error {
	if i := slices.IndexFunc(bySlice, func(v float64) bool { return math.IsInf(v, 0) || math.IsNaN(v) }); i >= 0 {
		return fmt.Errorf("%s %q has cells too large to %s", x.Modes[k].Name, x.Modes[k].Labels[i], task)
	}
	return nil
}

// Center returns a tensor in which the observed cells of each slice of mode k have a mean
// of 0, and the means that were taken out. A list that leaves out its zeros becomes an array.
// Any known centres that are not NaN are taken in place of the means.
func (x *Tensor) Center(ctx context.Context, k int, known []float64, budget memory.Budget) (y *Tensor, means []float64, err error) {
	filled := *x
	if filled.cells, err = withZeros(x.cells, 0, budget); err != nil {
		return nil, nil, err
	}
	if means, err = filled.sliceMeans(ctx, k); err != nil {
		return nil, nil, err
	}
	overwrite(means, known)
	y, err = filled.Rewrite(ctx, k, func(node int, v float64) float64 { return v - means[node] })
	return y, means, err
}

// sliceMeans uses the corrected two-pass algorithm, so that a constant slice centres
// to exactly 0, and leaves no rounding error for Standardize to magnify.
func (x *Tensor) sliceMeans(ctx context.Context, k int) ([]float64, error) {
	counts, err := x.View(ctx, View{Presence: true}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	ones := make([]*mat.Dense, len(x.Modes))
	for m, n := range x.Shape() {
		ones[m] = mat.NewDense(n, 1, slices.Repeat([]float64{1}, n))
	}
	means := make([]float64, len(counts[k]))
	fit := &LowRank{Core: []float64{1}, Factors: slices.Clone(ones)}
	fit.Factors[k] = mat.NewDense(len(means), 1, means)
	for range 2 {
		sums, err := x.View(ctx, View{Fit: fit}).Projector()(ctx, ones, k)
		if err != nil {
			return nil, err
		}
		for i, n := range counts[k] {
			means[i] += sums.At(i, 0) / max(1, n)
		}
	}
	return means, x.checkFinite(k, means, "center")
}

// withZeros returns the same cells with every 0 stored. A new array has the given mode as its slowest axis.
func withZeros(cells storage, slowest int, budget memory.Budget) (_ storage, err error) {
	if d, ok := cells.(*distributed); ok {
		var share storage
		if d.share != nil {
			if share, err = withZeros(d.share, d.mode, budget); err != nil {
				return nil, err
			}
		}
		return newDistributed(d.comm, d.shape, d.mode, share), nil
	}
	if cells.asList() == nil || cells.absent() == Missing {
		return cells, nil
	}
	const cellBytes = 16 // the array, and its centred copy
	shape := cells.extents()
	if err := budget.Check(cellBytes*dims.Volume(shape), "centring leaves no cell 0, and storing them all"); err != nil {
		return nil, err
	}
	array := denseOver(memory.Make[float64](product(shape)), toFront(shape, slowest), toFront(AxesOf(RowMajor, len(shape)), slowest))
	for at, v := range cells.stored() {
		array.values.F64[array.offset(at)] = v
	}
	return array, nil
}
