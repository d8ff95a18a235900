package store

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Absent says what a cell is when it is not listed.
type Absent int

// The readings of a cell that is not listed.
const (
	Zero Absent = iota
	Missing
)

// is reports whether a cell of value v equals an absent one.
func (a Absent) is(v float64) bool {
	if a == Missing {
		return math.IsNaN(v)
	}
	return v == 0
}

// Cells lists cells by their coordinates: cell c is at node Index[k][c] of
// each mode k.
type Cells struct {
	Index  [][]int32
	Values []float64
	Absent Absent
}

// FromCells builds a tensor from a list of its cells, which it takes over.
// Cells listed more than once add up. The tensor is dense only if that takes
// less memory than the list would.
func FromCells(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	if err := cells.Check(ctx, modes); err != nil {
		return nil, err
	}
	shape := shapeOf(modes)
	if staysSparse(shape, len(cells.Values)) {
		return fromChecked(ctx, modes, cells)
	}
	return FromArray(modes, cells.spread(ctx, shape), RowMajor)
}

func staysSparse(shape []int, n int) bool { return 8*dims.Volume(shape) > sparseBytes(len(shape), n) }

// BytesToBuild is the most memory that [FromCells] takes for n cells, their list included.
func BytesToBuild(shape []int, n int) float64 {
	list := float64(4*len(shape)+8) * float64(n)
	if staysSparse(shape, n) {
		return sparseBytes(len(shape), n) + 8*float64(n)
	}
	return list + 9*dims.Volume(shape)
}

// Sparse is [FromCells] with sparse storage, however full the tensor is.
func Sparse(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	if err := cells.Check(ctx, modes); err != nil {
		return nil, err
	}
	return fromChecked(ctx, modes, cells)
}

func fromChecked(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	s, err := newSparse(ctx, shapeOf(modes), cells)
	if err != nil {
		return nil, err
	}
	return &Tensor{Modes: modes, cells: s}, nil
}

// Check guards the kernels, which trust every index.
func (c *Cells) Check(ctx context.Context, modes []Mode) error {
	if err := checkModes(modes); err != nil {
		return err
	}
	if len(c.Index) != len(modes) {
		return fmt.Errorf("cells have %d coordinates, but there are %d modes", len(c.Index), len(modes))
	}
	if len(c.Values) > math.MaxInt32 {
		return fmt.Errorf("%d listed cells exceed the limit of %d", len(c.Values), math.MaxInt32)
	}
	for k, mode := range modes {
		if len(c.Index[k]) != len(c.Values) {
			return fmt.Errorf("mode %q has %d indices for %d values", mode.Name, len(c.Index[k]), len(c.Values))
		}
	}
	errs := make([]error, shares(ctx, len(c.Values)))
	parallel.Shares(ctx, len(c.Values), len(errs), func(part, from, end int) {
		for k, mode := range modes {
			for _, i := range c.Index[k][from:end] {
				if uint(i) >= uint(len(mode.Labels)) {
					errs[part] = fmt.Errorf("index %d is outside mode %q, which has %d nodes", i, mode.Name, len(mode.Labels))
					return
				}
			}
		}
	})
	return cmp.Or(errs...)
}

// spread lays the cells out as a row-major array.
func (c *Cells) spread(ctx context.Context, shape []int) []float64 {
	array := memory.Make[float64](product(shape))
	// A new page that is read before it is written faults twice.
	parallel.Shares(ctx, len(array), shares(ctx, len(array)), func(_, from, to int) { clear(array[from:to]) })
	var listed []bool
	if c.Absent == Missing {
		listed = make([]bool, len(array))
	}
	for from := 0; from < len(c.Values); from += blockCells {
		var offsets [blockCells]int
		values := c.Values[from:min(from+blockCells, len(c.Values))]
		for k, p := range shape {
			for cell, i := range c.Index[k][from:][:len(values)] {
				offsets[cell] = offsets[cell]*p + int(i)
			}
		}
		for cell, v := range values {
			if array[offsets[cell]] += v; listed != nil {
				listed[offsets[cell]] = true
			}
		}
	}
	for at, ok := range listed {
		if !ok {
			array[at] = math.NaN()
		}
	}
	return array
}
