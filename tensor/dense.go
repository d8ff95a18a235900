package tensor

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
)

// Float is the type of a dense tensor's cells. Sums are float64 either way.
type Float interface{ float32 | float64 }

// Layout is the order of an array's cells in memory.
type Layout int

// The layouts of an array.
const (
	RowMajor    Layout = iota // the last index runs fastest, as in C and NumPy
	ColumnMajor               // the first index runs fastest, as in R and Fortran
)

// dense is an array whose last axis runs fastest.
type dense struct {
	values kernel.Floats
	sizes  []int // by axis
	modes  []int // the mode that each axis stands for
}

// FromArray wraps values as a tensor, without copying them.
func FromArray[T Float](modes []Mode, values []T, layout Layout) (*Tensor, error) {
	if err := checkModes(modes); err != nil {
		return nil, err
	}
	a := &dense{sizes: shapeOf(modes), modes: make([]int, len(modes))}
	a.values.F64, _ = any(values).([]float64)
	a.values.F32, _ = any(values).([]float32)
	if volume(a.sizes) != float64(len(values)) {
		return nil, fmt.Errorf("%d values do not fill the shape %v", len(values), a.sizes)
	}
	for k := range a.modes {
		a.modes[k] = k
	}
	if layout == ColumnMajor {
		slices.Reverse(a.sizes)
		slices.Reverse(a.modes)
	}
	return &Tensor{Modes: modes, cells: a}, nil
}

func (a *dense) absent() Absent { return Zero }

func (a *dense) stored() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		at := make([]int, len(a.sizes))
		for cell := range product(a.sizes) {
			if !yield(at, a.values.At(cell)) {
				return
			}
			for axis := len(a.sizes) - 1; axis >= 0; axis-- {
				k := a.modes[axis]
				if at[k]++; at[k] < a.sizes[axis] {
					break
				}
				at[k] = 0
			}
		}
	}
}
