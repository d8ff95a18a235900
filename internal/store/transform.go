package store

import (
	"context"
	"fmt"
	"math"
)

// A Transform shortens heavy tails. Each keeps the sign, and 0 as 0.
type Transform string

// The transforms.
const (
	Log1p  Transform = "log1p"
	Sqrt   Transform = "sqrt"
	Binary Transform = "binary"
)

// transforms are told the node of a cell, to suit [Tensor.Rewrite], and need none.
var transforms = map[Transform]func(_ int, v float64) float64{
	Log1p: func(_ int, v float64) float64 { return math.Copysign(math.Log1p(math.Abs(v)), v) },
	Sqrt:  func(_ int, v float64) float64 { return math.Copysign(math.Sqrt(math.Abs(v)), v) },
	Binary: func(_ int, v float64) float64 {
		if v == 0 || math.IsNaN(v) {
			return v
		}
		return math.Copysign(1, v)
	},
}

// Transform returns a tensor in memory with every cell transformed.
func (x *Tensor) Transform(ctx context.Context, t Transform) (*Tensor, error) {
	f := transforms[t]
	if f == nil {
		return nil, fmt.Errorf("unknown transform %q; choose %s, %s or %s", t, Log1p, Sqrt, Binary)
	}
	return x.Rewrite(ctx, 0, f)
}

// Standardize returns a tensor in memory in which the observed cells of each
// slice of mode k have a root mean square of 1. A slice of zeros stays as it is.
func (x *Tensor) Standardize(ctx context.Context, k int) (*Tensor, error) {
	squares, err := x.View(ctx, View{}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := x.View(ctx, View{Presence: true}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	scales := squares[k]
	for i, square := range scales {
		if math.IsInf(square, 0) || math.IsNaN(square) {
			return nil, fmt.Errorf("%s %q has cells too large to standardize", x.Modes[k].Name, x.Modes[k].Labels[i])
		}
		if scales[i] = 1; square > 0 {
			scales[i] = math.Sqrt(counts[k][i] / square)
		}
	}
	return x.Rewrite(ctx, k, func(node int, v float64) float64 { return v * scales[node] })
}
