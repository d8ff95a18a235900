package network

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
	"github.com/tenmix/tenmix/tensor"
)

// From reads x, whose Nodes are set, as a network. Its other modes together
// index the layers, the last running fastest. A missing cell is no edge, and a
// layer A that is not symmetric becomes A + A'.
func From(ctx context.Context, x *tensor.Tensor) (*Network, error) {
	n, count := len(x.Modes[x.Nodes[0]].Labels), 1.0
	for k, mode := range x.Modes {
		if !slices.Contains(x.Nodes, k) {
			count *= float64(len(mode.Labels))
		}
	}
	if err := checkMemory(16*count*float64(n), "%d nodes in %.0f layers", n, count); err != nil {
		return nil, err
	}
	layers := make([]layer, int(count))
	t, _ := x.Division()
	own := x
	if t != nil && listedLayers(x) == nil {
		var err error
		if own, err = ownLayers(ctx, t, x, len(layers)); err != nil {
			return nil, err
		}
	}
	load, longest, err := newLoader(ctx, own, len(layers), n)
	if err != nil {
		return nil, err
	} else if longest > maxCells {
		return nil, fmt.Errorf("a layer has %d edges, and the limit is %d", longest, maxCells)
	}
	ones := sync.OnceValue(func() []float64 { return slices.Repeat([]float64{1}, 2*longest) })
	err = parallel.With(ctx, len(layers), func(b *builder, l int) {
		load(&b.listed, l)
		layers[l] = b.symmetric(ones)
	})
	if err != nil {
		return nil, err
	}
	if team.Any(t, slices.ContainsFunc(layers, func(a layer) bool { return math.IsInf(a.unit, 0) })) {
		return nil, infiniteEdge(ctx, x)
	}
	g := &Network{Nodes: linked(t, layers), layers: layers, team: t}
	if len(g.Nodes) == 0 {
		return nil, errors.New("the network has no edge between two nodes, so there is nothing to fit")
	}
	return g.rewritten(ctx, func(a layer) layer { return a.among(g.Nodes) })
}

// maxCells leaves room in an int32 for the cells of A + A'.
const maxCells = math.MaxInt32 / 2

// A builder is one thread's memory for making layers symmetric.
type builder struct {
	listed, transposed layer
	sums               []float64
}

// symmetric returns the listed layer made symmetric. The builder lets go of
// whatever memory the result keeps.
func (b *builder) symmetric(ones func() []float64) layer {
	b.listed.normalise()
	a, weights := b.listed, &b.listed.weights
	if a.mirror() {
		b.listed.index = nil
	} else {
		b.transposed.setTransposed(&a)
		b.sums, weights = reused(b.sums, 2*len(a.index)), &b.sums
		a = a.plus(&b.transposed, b.sums)
	}
	if a.binary = !slices.ContainsFunc(a.weights, func(w float64) bool { return w != 1 }); a.binary {
		a.weights = ones()[:len(a.index)]
	} else {
		*weights = nil
	}
	return a
}

// A loader sets a to layer l as it is listed. It may use the old memory of a.
type loader func(a *layer, l int)

// newLoader also returns the most cells that a layer has.
func newLoader(ctx context.Context, x *tensor.Tensor, layers, n int) (load loader, longest int, err error) {
	if listed := listedLayers(x); listed != nil {
		for _, cells := range listed {
			longest = max(longest, len(cells.Values))
		}
		return func(a *layer, l int) { a.setCells(listed[l], n) }, longest, nil
	}

	// Sort the cells into layers, in one pass to count and one to fill.
	listed, sizes, cells := make([]layer, layers), make([]int, layers), 0.0
	for l := range listed {
		listed[l].starts = make([]int32, n+2)
	}
	err = eachEdge(ctx, x, func(l, i, _ int, _ float64) {
		listed[l].starts[i+2]++
		sizes[l]++
		cells++
	})
	if longest = slices.Max(sizes); err != nil || longest > maxCells {
		return nil, longest, err
	}
	if err := checkMemory(12*cells, "%.0f edges", cells); err != nil {
		return nil, 0, err
	}
	for l := range listed {
		listed[l].reserve()
	}
	err = eachEdge(ctx, x, func(l, i, j int, w float64) { listed[l].place(i, int32(j), w) })
	return func(a *layer, l int) {
		*a, listed[l] = listed[l], layer{}
		a.starts = a.starts[:n+1]
	}, longest, err
}

// listedLayers returns the cells of each layer if x holds them so, and otherwise nil.
func listedLayers(x *tensor.Tensor) []tensor.Cells {
	if len(x.Modes) == 3 && x.Nodes[0] == 1 {
		return x.Slices()
	}
	return nil
}

// setCells makes a the layer on n nodes that has the given sorted cells.
func (a *layer) setCells(cells tensor.Cells, n int) {
	a.starts, a.index, a.weights = make([]int32, n+1), reused(a.index, len(cells.Values)), reused(a.weights, len(cells.Values))
	var end int32
	for c, w := range cells.Values {
		if isEdge(w) {
			a.index[end], a.weights[end] = cells.Index[1][c], w
			end++
			a.starts[cells.Index[0][c]+1] = end
		}
	}
	for i := range n { // a row without cells ends where it starts
		a.starts[i+1] = max(a.starts[i+1], a.starts[i])
	}
	a.index, a.weights = a.index[:end], a.weights[:end]
}

func isEdge(weight float64) bool { return weight != 0 && !math.IsNaN(weight) }

// eachEdge visits the edges, those of any one row by rising column.
func eachEdge(ctx context.Context, x *tensor.Tensor, visit func(layer, i, j int, weight float64)) error {
	strides, stride := make([]int, len(x.Modes)), 1
	for k, mode := range slices.Backward(x.Modes) {
		if !slices.Contains(x.Nodes, k) {
			strides[k], stride = stride, stride*len(mode.Labels)
		}
	}
	seen, from, to := 0, x.Nodes[0], x.Nodes[1]
	for at, w := range x.Stored() {
		if seen++; seen%(1<<20) == 0 && ctx.Err() != nil {
			break
		}
		if isEdge(w) {
			l := 0
			for k, stride := range strides {
				l += stride * at[k]
			}
			visit(l, at[from], at[to], w)
		}
	}
	return errors.Join(ctx.Err(), x.Err())
}

// infiniteEdge names one such edge.
func infiniteEdge(ctx context.Context, x *tensor.Tensor) error {
	census, err := x.Census(ctx)
	if err != nil {
		return err
	}
	labels, at := x.Modes[x.Nodes[0]].Labels, census.Infinite
	return fmt.Errorf("the edge from %q to %q has an infinite weight", labels[at[x.Nodes[0]]], labels[at[x.Nodes[1]]])
}
