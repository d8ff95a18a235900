package tensor

import (
	"context"
	"fmt"

	"github.com/tenmix/tenmix/internal/store"
)

// A Transform shortens heavy tails. All but Log keep the sign, and 0 as 0.
type Transform = store.Transform

// The transforms.
const (
	Log1p  = store.Log1p
	Log    = store.Log // of positive values only
	Sqrt   = store.Sqrt
	Binary = store.Binary
)

// Transform returns a tensor with every cell transformed.
func (x *Tensor) Transform(ctx context.Context, t Transform) (*Tensor, error) {
	return x.derive(0, func() (*store.Tensor, error) { return x.inner().Transform(ctx, t) })
}

// Center returns a tensor in which the observed cells of each slice of mode k have
// a mean of 0. A sparse tensor whose absent cells are 0 becomes dense, if memory allows.
func (x *Tensor) Center(ctx context.Context, k int) (*Tensor, error) {
	return x.derive(k, func() (*store.Tensor, error) {
		y, _, err := x.inner().Center(ctx, k, nil, 0)
		return y, err
	})
}

// Standardize returns a tensor in which the observed cells of each slice of mode k
// have a root mean square of 1. A slice of zeros stays as it is.
func (x *Tensor) Standardize(ctx context.Context, k int) (*Tensor, error) {
	return x.derive(k, func() (*store.Tensor, error) { return x.inner().Standardize(ctx, k) })
}

// Rewrite returns a tensor with f applied to every cell. f is told the cell's node
// in mode k, runs on several threads, and must keep 0 as 0 and NaN as NaN.
func (x *Tensor) Rewrite(ctx context.Context, k int, f func(node int, v float64) float64) (*Tensor, error) {
	return x.derive(k, func() (*store.Tensor, error) { return x.inner().Rewrite(ctx, k, f) })
}

func (x *Tensor) derive(k int, from func() (*store.Tensor, error)) (*Tensor, error) {
	var y *store.Tensor
	err := x.pass(func() (err error) {
		if k < 0 || k >= len(x.Modes) {
			return fmt.Errorf("there is no mode %d; they count from 0 to %d", k, len(x.Modes)-1)
		}
		y, err = from()
		return err
	})
	if err != nil {
		return nil, err
	}
	return (*Tensor)(y), nil
}

// A Rescaling says how the input's values became the cells: each was transformed, its
// centre was subtracted, and the rest was divided by its divisor. The zero value changes nothing.
//
//	struct {
//		Transform         Transform            // of the values that Transforms does not name
//		Transforms        map[string]Transform // by label in the mode "variable"
//		Centers, Divisors BySlice
//		Lost              bool // there was one, but it is not known
//	}
type Rescaling = store.Rescaling

// BySlice holds the name of a Mode, and Values for its slices in the order of its labels.
type BySlice = store.BySlice
