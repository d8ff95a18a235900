package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
)

// A denseView sees the array as a matrix, cut between two axes, and the fit as
// the product of two thin matrices.
type denseView struct {
	loss        kernel.Loss
	left, right kernel.Matrix
	split       *Split
	rowKeys     []uint64
	columnKeys  []uint64
}

func (a *dense) view(ctx context.Context, v View) Passes { return a.mappedBy(ctx, v) }

func (a *dense) mappedBy(ctx context.Context, v View) *dense {
	ranks := make([]int, len(a.sizes)) // by axis
	if v.Fit != nil {
		for axis, k := range a.modes {
			_, ranks[axis] = v.Fit.Factors[k].Dims()
		}
	}
	cut := a.cheapestCut(ranks)
	mapped := &denseView{loss: v.loss(), split: v.Split}
	if v.Fit != nil {
		mapped.left, mapped.right = a.halves(ctx, v.Fit, cut, &cmp.Or(v.Workspace, new(Workspace)).fit)
	} else {
		mapped.left.Rows, mapped.right.Cols = product(a.sizes[:cut]), product(a.sizes[cut:])
	}
	if v.Split != nil {
		mapped.rowKeys, mapped.columnKeys = v.Split.sums(a.modes[:cut]), v.Split.sums(a.modes[cut:])
	}
	return &dense{values: a.values, sizes: a.sizes, modes: a.modes, mapped: mapped, workspace: v.Workspace}
}

// cheapestCut weighs the arithmetic for each cell against the thin matrices' size.
func (a *dense) cheapestCut(ranks []int) int {
	best, least := 1, math.Inf(1)
	for cut := 1; cut < len(ranks); cut++ {
		rows, cols := dims.Volume(a.sizes[:cut]), dims.Volume(a.sizes[cut:])
		terms := 1 + min(dims.Volume(ranks[:cut]), dims.Volume(ranks[cut:]))
		if cost := terms*rows*cols + 100*(terms+2)*rows + 400*terms*cols; cost < least {
			best, least = cut, cost
		}
	}
	return best
}

// halves writes a fit as left times right. The core goes to the side with the greater rank.
func (a *dense) halves(ctx context.Context, fit *LowRank, cut int, memory *kernel.Matrix) (left, right kernel.Matrix) {
	core := fit.core()
	if !slices.IsSorted(a.modes) { // the core's axes must be in the array's order
		sizes := make([]int, len(a.modes))
		for axis, k := range a.modes {
			core.modes[k], sizes[axis] = axis, core.sizes[k]
		}
		core = rowMajor(core.matrix(ctx, 0).Data, sizes)
	}
	expand := func(from, to int) []float64 {
		t := core
		for axis := to - 1; axis > from; axis-- {
			t = t.times(ctx, axis, kernel.From(fit.Factors[a.modes[axis]]))
		}
		return t.timesIn(ctx, memory, from, kernel.From(fit.Factors[a.modes[from]])).values.F64
	}
	d, before, after := len(a.sizes), product(core.sizes[:cut]), product(core.sizes[cut:])
	if before < after {
		return kronecker(fit.Factors, a.modes[:cut]), kernel.Over(expand(cut, d), before, product(a.sizes[cut:]))
	}
	return kernel.Over(expand(0, cut), product(a.sizes[:cut]), after), kronecker(fit.Factors, a.modes[cut:]).Transposed()
}

func (v *denseView) tile(scratch *kernel.Matrix, values kernel.Floats, start, rows, cols, stride int) kernel.Tile {
	if len(scratch.Data) < rows*cols {
		scratch.Data = make([]float64, rows*cols)
	}
	out := kernel.Over(scratch.Data, rows, cols)
	switch width := v.right.Cols; {
	case stride == cols:
		v.run(out.Data, values, start)
	case stride%width == 0: // all the rows meet the same columns of the fit
		for j := 0; j < cols; {
			n := min(cols-j, width-(start+j)%width)
			v.block(out.Part(0, j, rows, n), values, start+j, stride/width)
			j += n
		}
	default:
		for i := range rows {
			v.run(out.Row(i), values, start+i*stride)
		}
	}
	return out.Tile()
}

// run maps the adjacent cells from start on: the rest of a row, whole rows, and a part of one.
func (v *denseView) run(out []float64, values kernel.Floats, start int) {
	for width := v.right.Cols; len(out) > 0; {
		rows, cols := 1, min(width-start%width, len(out))
		if cols == width {
			rows = len(out) / width
		}
		v.block(kernel.Over(out, rows, cols), values, start, 1)
		out, start = out[rows*cols:], start+rows*cols
	}
}

// block maps a block of the matrix that begins at the given cell, and takes every step-th row.
func (v *denseView) block(out kernel.Matrix, values kernel.Floats, start, step int) {
	width, terms := v.right.Cols, v.right.Rows
	i, j := start/width, start%width
	left := v.left.Part(i, 0, (out.Rows-1)*step+1, terms)
	left.Rows, left.Stride = out.Rows, step*left.Stride
	kernel.Residuals(out, values.Tile(start, out.Rows, out.Cols, step*width), left, v.right.Part(0, j, terms, out.Cols), v.loss)
	for r := 0; v.split != nil && r < out.Rows; r++ {
		v.split.weigh(out.Row(r), v.rowKeys[i+r*step], v.columnKeys[j:])
	}
}
