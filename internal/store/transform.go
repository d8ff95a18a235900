package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/words"
)

// A Transform shortens heavy tails. All but Log keep the sign, and 0 as 0.
type Transform string

// The transforms.
const (
	Log1p  Transform = "log1p"
	Log    Transform = "log" // of positive values only
	Sqrt   Transform = "sqrt"
	Binary Transform = "binary"
)

var transforms = map[Transform]func(v float64) float64{
	"":    func(v float64) float64 { return v },
	Log1p: func(v float64) float64 { return math.Copysign(math.Log1p(math.Abs(v)), v) },
	Log:   math.Log,
	Sqrt:  func(v float64) float64 { return math.Copysign(math.Sqrt(math.Abs(v)), v) },
	Binary: func(v float64) float64 {
		if v == 0 || math.IsNaN(v) {
			return v
		}
		return math.Copysign(1, v)
	},
}

// Transform returns a tensor with every cell transformed.
func (x *Tensor) Transform(ctx context.Context, t Transform) (*Tensor, error) {
	if t == "" {
		return nil, unknownTransform(t)
	}
	k := slices.Index(x.Shape(), slices.Min(x.Shape()))
	return x.TransformSlices(ctx, k, slices.Repeat([]Transform{t}, len(x.Modes[k].Labels)))
}

// TransformSlices gives each slice of mode k its own transform. An empty one changes nothing.
func (x *Tensor) TransformSlices(ctx context.Context, k int, bySlice []Transform) (*Tensor, error) {
	maps := make([]func(float64) float64, len(bySlice))
	for node, t := range bySlice {
		if maps[node] = transforms[t]; maps[node] == nil {
			return nil, unknownTransform(t)
		}
	}
	if slices.Contains(bySlice, Log) {
		if err := x.checkPositive(k, bySlice); err != nil {
			return nil, err
		}
	}
	return x.Rewrite(ctx, k, func(node int, v float64) float64 { return maps[node](v) })
}

func unknownTransform(t Transform) error {
	return fmt.Errorf("unknown transform %q; choose %s, %s, %s or %s", t, Log1p, Log, Sqrt, Binary)
}

// checkPositive fails, in every process, if a slice that is to take logarithms has a cell of 0 or less.
func (x *Tensor) checkPositive(k int, bySlice []Transform) error {
	stored, fault := make([]int, len(bySlice)), ""
	for at, v := range x.Stored() {
		if stored[at[k]]++; v <= 0 && bySlice[at[k]] == Log {
			fault = fmt.Sprintf("the value at %s is %g", Place(x.Modes, at), v)
			break
		}
	}
	holders, _ := x.Division()
	fault = cmp.Or(comm.Gather(holders, fault)...)
	for node, n := range comm.Totals(holders, stored) {
		if fault == "" && bySlice[node] == Log && x.Absent() == Zero && float64(n) < x.Size()/float64(len(bySlice)) {
			fault = fmt.Sprintf("%s %q has cells that are 0", x.Modes[k].Name, x.Modes[k].Labels[node])
		}
	}
	if err := x.Err(); err != nil || fault == "" {
		return err
	}
	return errors.New("log needs positive values, and " + fault + "; log1p takes any value")
}

// Place names a cell for a message.
func Place(modes []Mode, at []int) string {
	parts := make([]string, len(modes))
	for k, mode := range modes {
		parts[k] = fmt.Sprintf("%s %q", mode.Name, mode.Labels[at[k]])
	}
	return words.List(parts)
}
