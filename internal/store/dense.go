package store

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/tenmix/tenmix/internal/dims"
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

// AxesOf lists the modes of an array as they lie in memory, the slowest first.
func AxesOf(l Layout, order int) []int {
	axes := make([]int, order)
	for k := range axes {
		axes[k] = k
	}
	if l == ColumnMajor {
		slices.Reverse(axes)
	}
	return axes
}

// dense is an array whose last axis runs fastest.
type dense struct {
	defaults
	values    kernel.Floats
	sizes     []int      // by axis
	modes     []int      // the mode that each axis stands for
	workspace *Workspace // nil if each pass has its own
	mapped    *denseView // nil if the cells are the values
}

// FromArray wraps values as a tensor, without copying them.
func FromArray[T Float](modes []Mode, values []T, layout Layout) (*Tensor, error) {
	if err := checkModes(modes); err != nil {
		return nil, err
	}
	if layout != RowMajor && layout != ColumnMajor {
		return nil, fmt.Errorf("the layout %d is neither RowMajor nor ColumnMajor", layout)
	}
	a := denseOver(values, shapeOf(modes), AxesOf(layout, len(modes)))
	if dims.Volume(a.sizes) != float64(len(values)) {
		return nil, fmt.Errorf("%d values do not fill the shape %v", len(values), a.sizes)
	}
	if layout == ColumnMajor {
		slices.Reverse(a.sizes)
	}
	return &Tensor{Modes: modes, cells: a}, nil
}

func rowMajor(values []float64, shape []int) *dense {
	return denseOver(values, shape, AxesOf(RowMajor, len(shape)))
}

func (a *dense) absent() Absent { return Zero }

func (a *dense) count() int { return product(a.sizes) }

func (a *dense) held() int { return a.count() }

func (a *dense) extents() []int { return a.asSlabs().shape() }

func (a *dense) projectorIn(w *Workspace) Projector {
	return (&dense{values: a.values, sizes: a.sizes, modes: a.modes, workspace: w}).Projector()
}

func (a *dense) at(index []int) float64 { return a.values.At(a.offset(index)) }

func (a *dense) offset(index []int) int {
	cell := 0
	for axis, k := range a.modes {
		cell = cell*a.sizes[axis] + index[k]
	}
	return cell
}

// tile returns a matrix of cells: in place, or for a view computed into scratch.
func (a *dense) tile(scratch *kernel.Matrix, start, rows, cols, stride int) kernel.Tile {
	if a.mapped == nil {
		return a.values.Tile(start, rows, cols, stride)
	}
	return a.mapped.tile(scratch, a.values, start, rows, cols, stride)
}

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

func (a *dense) asSlabs() *slabs {
	return &slabs{sizes: a.sizes, modes: a.modes, each: func(_ context.Context, visit func(*dense, span) error) error {
		return visit(a, span{a.modes[0], 0, a.sizes[0]})
	}}
}
