package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/memory"
)

// VariableMode is the name of the mode that several value columns form.
const VariableMode = "variable"

// A Rescaling says how the input's values became the cells: each was transformed, its
// centre was subtracted, and the rest was divided by its divisor. The zero value changes nothing.
type Rescaling struct {
	// Transforms holds the value columns that have a transform of their own, by their labels
	// in [VariableMode]. Transform is that of all other values.
	Transform  Transform            `json:"transform,omitempty"`
	Transforms map[string]Transform `json:"transforms,omitempty"`
	Centers    BySlice              `json:"centers,omitzero"`
	Divisors   BySlice              `json:"divisors,omitzero"`
	// Lost says that the values were rescaled, but not how.
	Lost bool `json:"lost,omitempty"`
}

// BySlice holds a number for each slice of a mode, in the order of its labels.
type BySlice struct {
	Mode   string    `json:"mode"`
	Values []float64 `json:"values"`
}

func (b BySlice) modeIn(modes []Mode) int {
	return slices.IndexFunc(modes, func(m Mode) bool { return m.Name == b.Mode })
}

// inverses undo the transforms. What Binary has lost cannot be had back.
var inverses = map[Transform]func(v float64) float64{
	"":     transforms[""],
	Binary: transforms[""],
	Log1p:  func(v float64) float64 { return math.Copysign(math.Expm1(math.Abs(v)), v) },
	Log:    math.Exp,
	Sqrt:   func(v float64) float64 { return v * math.Abs(v) },
}

// Check fails unless r suits a tensor with these modes.
func (r *Rescaling) Check(modes []Mode) error {
	for _, b := range []BySlice{r.Centers, r.Divisors} {
		if k := b.modeIn(modes); b.Values != nil && (k < 0 || len(modes[k].Labels) != len(b.Values)) {
			return fmt.Errorf("the centres or divisors do not suit mode %q", b.Mode)
		}
	}
	_, bySlice := r.bySlice(modes)
	for _, t := range bySlice {
		if inverses[t] == nil {
			return unknownTransform(t)
		}
	}
	return nil
}

// bySlice returns the transform of each slice of some mode, or nil if there is none.
func (r *Rescaling) bySlice(modes []Mode) (k int, transforms []Transform) {
	if r.Transform == "" && r.Transforms == nil {
		return 0, nil
	}
	k = max(0, BySlice{Mode: VariableMode}.modeIn(modes))
	for _, label := range modes[k].Labels {
		transforms = append(transforms, cmp.Or(r.Transforms[label], r.Transform))
	}
	return k, transforms
}

// A Step changes a cell by its node in one mode.
type Step struct {
	Mode int
	Map  func(node int, v float64) float64
}

// Undoing returns the steps that take a cell of a tensor with these modes back to the input's units.
func (r *Rescaling) Undoing(modes []Mode) (steps []Step) {
	if by := r.Divisors; by.Values != nil {
		steps = append(steps, Step{by.modeIn(modes), func(node int, v float64) float64 { return v * by.Values[node] }})
	}
	if by := r.Centers; by.Values != nil {
		steps = append(steps, Step{by.modeIn(modes), func(node int, v float64) float64 { return v + by.Values[node] }})
	}
	if k, bySlice := r.bySlice(modes); bySlice != nil {
		maps := make([]func(float64) float64, len(bySlice))
		for node, t := range bySlice {
			maps[node] = inverses[t]
		}
		steps = append(steps, Step{k, func(node int, v float64) float64 { return maps[node](v) }})
	}
	return steps
}

// Rescale does to x what r did to a tensor with the given modes. A slice that the latter lacked takes its own centre and divisor.
func (x *Tensor) Rescale(ctx context.Context, r *Rescaling, modes []Mode) (_ *Tensor, err error) {
	known := func(b BySlice) (k int, values []float64) {
		k = b.modeIn(modes)
		for _, place := range Places(modes[k].Labels, x.Modes[k].Labels) {
			if values = append(values, math.NaN()); place >= 0 {
				values[len(values)-1] = b.Values[place]
			}
		}
		return k, values
	}
	if k, bySlice := r.bySlice(x.Modes); bySlice != nil {
		if x, err = x.TransformSlices(ctx, k, bySlice); err != nil {
			return nil, err
		}
	}
	if r.Centers.Values != nil {
		k, centres := known(r.Centers)
		if x, _, err = x.Center(ctx, k, centres, memory.Budget(0)); err != nil {
			return nil, err
		}
	}
	if r.Divisors.Values == nil {
		return x, nil
	}
	k, divisors := known(r.Divisors)
	scales, err := x.UnitScales(ctx, k)
	if err != nil {
		return nil, err
	}
	for i, divisor := range divisors {
		divisors[i] = 1 / divisor
	}
	overwrite(scales, divisors)
	return x.Scale(ctx, k, scales)
}

// overwrite replaces values by those that are known: not NaN.
func overwrite(values, known []float64) {
	for i, v := range known {
		if !math.IsNaN(v) {
			values[i] = v
		}
	}
}
