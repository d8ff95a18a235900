package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Layer is the cells between a tensor's Nodes at one place in its other modes,
// as compressed rows with rising columns. Cells that are zero may be left out, and those that are missing are NaN.
type Layer struct {
	Starts, Index []int32 // row i is cells Starts[i] to Starts[i+1]
	Values        []float64
}

// A LayerReader returns layer l, which must not be written to. Its Values may lie
// in scratch, which one thread passes to call after call.
type LayerReader func(l int, scratch *Layer) Layer

// maxLayerCells leaves scratch in an int32 for the cells of a layer and its transpose.
const maxLayerCells = math.MaxInt32 / 2

// Layers gives access to a tensor whose Nodes are set. The other modes together
// index the layers, the last running fastest. Where there are several processes, each gets all.
func (x *Tensor) Layers(ctx context.Context) (count int, read LayerReader, err error) {
	g := layering{nodes: len(x.Modes[x.Nodes[0]].Labels), from: x.Nodes[0], to: x.Nodes[1], shape: x.Shape()}
	layers := dims.Volume(g.shape) / float64(g.nodes) / float64(g.nodes)
	if err := memory.Budget(0).Check(16*layers*float64(g.nodes), fmt.Sprintf("%d nodes in %.0f layers", g.nodes, layers)); err != nil {
		return 0, nil, err
	}
	g.strides, g.count = make([]int, len(g.shape)), 1
	for k, size := range slices.Backward(g.shape) {
		if k != g.from && k != g.to {
			g.strides[k], g.count = g.count, g.count*size
		}
	}
	if g.absent = x.Absent(); g.absent == Missing {
		if err := errors.Join(checkLayerCells(g.nodes*g.nodes), memory.Budget(0).Check(24*x.Size(), "a network whose absent edges are missing")); err != nil {
			return 0, nil, err
		}
	}
	if read, err = x.cells.layers(ctx, &g); g.absent == Missing {
		read = g.withMissing(read)
	}
	return g.count, read, errors.Join(err, x.Err())
}

// A layering says how a tensor falls into layers.
type layering struct {
	shape        []int
	from, to     int   // the modes of the rows and the columns
	strides      []int // from layer to layer, by mode
	nodes, count int
	absent       Absent
}

// withMissing lists as NaN the cells that a reader leaves out.
func (g *layering) withMissing(read LayerReader) LayerReader {
	return func(l int, scratch *Layer) Layer {
		listed, n := read(l, scratch), g.nodes
		full := Layer{make([]int32, n+1), make([]int32, n*n), slices.Repeat([]float64{math.NaN()}, n*n)}
		for i := range n {
			full.Starts[i+1] = int32((i + 1) * n)
			for j := range n {
				full.Index[i*n+j] = int32(j)
			}
			for cell := listed.Starts[i]; cell < listed.Starts[i+1]; cell++ {
				full.Values[i*n+int(listed.Index[cell])] = listed.Values[cell]
			}
		}
		return full
	}
}

func (g *layering) layerOf(at []int) (l int) {
	for k, stride := range g.strides {
		l += stride * at[k]
	}
	return l
}

func (s *sparse) layers(ctx context.Context, g *layering) (LayerReader, error) {
	o := s.asList()
	switch {
	case len(g.shape) == 2:
		return func(int, *Layer) Layer { return Layer{o.starts, o.index[1], o.values} }, checkLayerCells(len(o.values))
	case len(g.shape) == 3 && g.from == 1:
		return g.sliceReader(o)
	}
	parts := min(shares(ctx, s.count()), g.shape[0])
	return g.sortingReader(ctx, parts, func(part int, visit cellVisitor) { g.visitSlices(o, parts, part, visit) })
}

func (a *dense) layers(ctx context.Context, g *layering) (LayerReader, error) {
	if g.nodes*g.nodes <= maxLayerCells && memory.Budget(0).Check(12*dims.Volume(g.shape), "") == nil {
		return g.arrayReader(a), nil
	}
	return g.countingReader(ctx, a)
}

func (s *streamed[T]) layers(ctx context.Context, g *layering) (LayerReader, error) {
	return g.countingReader(ctx, s)
}

// countingReader counts the cells of a large array first, to see whether they are too many.
func (g *layering) countingReader(ctx context.Context, cells storage) (LayerReader, error) {
	return g.sortingReader(ctx, 1, func(_ int, visit cellVisitor) { g.visitStored(ctx, cells, visit) })
}

func checkLayerCells(cells int) error {
	if cells > maxLayerCells {
		return fmt.Errorf("a layer has %d edges, and the limit is %d", cells, maxLayerCells)
	}
	return nil
}

// layers first sends each process's cells to all.
func (d *distributed) layers(ctx context.Context, g *layering) (LayerReader, error) {
	cells := Cells{Index: make([][]int32, 3)}
	if g.visitStored(ctx, d, func(l, i int, j int32, v float64) { cells.Add([]int{l, i, int(j)}, v) }); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	own := len(cells.Values)
	for k := range cells.Index {
		cells.Index[k] = slices.Repeat(cells.Index[k], d.comm.Size())
	}
	cells.Values = slices.Repeat(cells.Values, d.comm.Size())
	cells.Route(d.comm, func(cell int) int { return cell / own })
	all, err := newSparse(ctx, []int{g.count, g.nodes, g.nodes}, cells)
	if err != nil {
		return nil, err
	}
	return g.sliceReader(&all.byMode[0])
}

// sliceReader reads in place cells that are sorted by layer, row and column.
func (g *layering) sliceReader(o *ordering) (LayerReader, error) {
	longest := 0
	for l := 1; l < len(o.starts); l++ {
		longest = max(longest, int(o.starts[l]-o.starts[l-1]))
	}
	return func(l int, _ *Layer) Layer {
		starts := memory.Make[int32](g.nodes + 1)
		from, to := o.starts[l], o.starts[l+1]
		for cell, i := range o.index[1][from:to] {
			starts[i+1] = int32(cell + 1)
		}
		for i := range g.nodes { // a row without cells ends where it starts
			starts[i+1] = max(starts[i+1], starts[i])
		}
		return Layer{starts, o.index[2][from:to], o.values[from:to]}
	}, checkLayerCells(longest)
}

func (g *layering) arrayReader(a *dense) LayerReader {
	steps := make([]int, len(g.shape)) // in the array, by mode
	for axis, k := range a.modes {
		steps[k] = product(a.sizes[axis+1:])
	}
	return func(l int, scratch *Layer) Layer {
		corner := 0
		for k, stride := range g.strides {
			if stride > 0 {
				corner += l / stride % g.shape[k] * steps[k]
			}
		}
		starts := make([]int32, g.nodes+1)
		if cells := g.nodes * g.nodes; cap(scratch.Index) < cells {
			scratch.Index, scratch.Values = memory.Make[int32](cells), memory.Make[float64](cells)
		}
		scratch.Index, scratch.Values = scratch.Index[:0], scratch.Values[:0]
		for i := range g.nodes {
			if first := corner + i*steps[g.from]; a.values.F32 != nil {
				appendRow(scratch, a.values.F32[first:], g.nodes, steps[g.to])
			} else {
				appendRow(scratch, a.values.F64[first:], g.nodes, steps[g.to])
			}
			starts[i+1] = int32(len(scratch.Index))
		}
		index := memory.Make[int32](len(scratch.Index))
		copy(index, scratch.Index)
		return Layer{starts, index, scratch.Values}
	}
}

// appendRow adds those of n cells, a step apart, that are not zero.
func appendRow[T Float](to *Layer, cells []T, n, step int) {
	end := len(to.Index)
	index, values := to.Index[:end+n], to.Values[:end+n]
	for j := range n {
		v := float64(cells[j*step])
		index[end], values[end] = int32(j), v
		if math.Float64bits(v) != 0 { // integers compare without a branch
			end++
		}
	}
	to.Index, to.Values = index[:end], values[:end]
}

// A cellVisitor is shown cells, those of any one row by rising column.
type cellVisitor func(layer, i int, j int32, value float64)

// visitStored skips the cells that go without saying. The caller checks ctx.
func (g *layering) visitStored(ctx context.Context, cells storage, visit cellVisitor) {
	seen := 0
	for at, v := range cells.stored() {
		if seen++; seen%(1<<20) == 0 && ctx.Err() != nil {
			return
		}
		if !g.absent.is(v) {
			visit(g.layerOf(at), at[g.from], int32(at[g.to]), v)
		}
	}
}

// visitSlices visits a share of the slices of the first mode. No two shares meet in a row.
func (g *layering) visitSlices(o *ordering, parts, part int, visit cellVisitor) {
	at := make([]int, len(g.shape))
	for slice, end := parallel.Share(g.shape[0], parts, part); slice < end; slice++ {
		at[0] = slice
		for cell := o.starts[slice]; cell < o.starts[slice+1]; cell++ {
			for k := 1; k < len(at); k++ {
				at[k] = int(o.index[k][cell])
			}
			visit(g.layerOf(at), at[g.from], int32(at[g.to]), o.values[cell])
		}
	}
}

// sortingReader sorts the cells into layers, in one pass to count and one to fill.
func (g *layering) sortingReader(ctx context.Context, parts int, each func(part int, visit cellVisitor)) (LayerReader, error) {
	pass := func(visit cellVisitor) error { return parallel.For(ctx, parts, func(part int) { each(part, visit) }) }
	layers, sizes, total := make([]Layer, g.count), make([]int, g.count), 0.0
	for l := range layers {
		layers[l].Starts = make([]int32, g.nodes+1)
	}
	if err := pass(func(l, i int, _ int32, _ float64) { layers[l].Starts[i+1]++ }); err != nil {
		return nil, err
	}
	for l, a := range layers { // each row ends at its start, until it is filled
		for i, cells := range a.Starts {
			a.Starts[i], sizes[l] = int32(sizes[l]), sizes[l]+int(cells)
		}
		total += float64(sizes[l])
	}
	if err := errors.Join(checkLayerCells(slices.Max(sizes)), memory.Budget(0).Check(12*total, fmt.Sprintf("%.0f edges", total))); err != nil {
		return nil, err
	}
	for l, cells := range sizes {
		layers[l].Index, layers[l].Values = memory.Make[int32](cells), memory.Make[float64](cells)
	}
	return func(l int, _ *Layer) Layer { return layers[l] }, pass(func(l, i int, j int32, v float64) {
		a := &layers[l]
		cell := a.Starts[i+1]
		a.Index[cell], a.Values[cell], a.Starts[i+1] = j, v, cell+1
	})
}
