// Package network finds the communities that the layers of a network share.
//
// It sees a network only as sparse symmetric layers that multiply a thin block,
// so time and memory are linear in the edges plus nodes × layers × communities.
package network

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensor"
)

// Matrix is the kernels' row-major matrix.
type Matrix = kernel.Matrix

// A Network is symmetric layers on the same nodes, each of which has an edge to
// another in some layer.
type Network struct {
	// Nodes holds the place of each node among those of the tensor.
	Nodes  []int32
	layers []layer
}

// From reads x, whose Nodes are set, as a network. Its other modes together
// index the layers, the last running fastest. A missing cell is no edge, and a
// layer A that is not symmetric becomes A + A'.
func From(ctx context.Context, x *tensor.Tensor) (*Network, error) {
	layers, err := directedLayers(ctx, x)
	if err != nil {
		return nil, err
	}
	longest := 0
	for _, a := range layers {
		longest = max(longest, 2*len(a.index))
	}
	ones := sync.OnceValue(func() []float64 { return slices.Repeat([]float64{1}, longest) })
	type scratch struct {
		transposed layer
		sums       []float64
	}
	err = parallel.With(ctx, len(layers), func(s *scratch, l int) {
		a := &layers[l]
		a.normalise()
		symmetric := a.mirror()
		if !symmetric {
			s.transposed.setTransposed(a)
			s.sums = reused(s.sums, 2*len(a.index))
			*a = a.plus(&s.transposed, s.sums)
		}
		if a.binary = !slices.ContainsFunc(a.weights, func(w float64) bool { return w != 1 }); a.binary {
			a.weights = ones()[:len(a.index)]
		} else if !symmetric {
			s.sums = nil // the layer keeps them
		}
	})
	if err != nil {
		return nil, err
	}
	g := &Network{Nodes: linked(layers...), layers: layers}
	if len(g.Nodes) == 0 {
		return nil, errors.New("the network has no edge between two nodes, so there is nothing to fit")
	}
	return g.rewritten(ctx, func(a layer) layer { return a.among(g.Nodes) })
}

// directedLayers sorts the cells of x into layers, in one pass to count and one to fill.
func directedLayers(ctx context.Context, x *tensor.Tensor) ([]layer, error) {
	n, count := len(x.Modes[x.Nodes[0]].Labels), 1.0
	for k, mode := range x.Modes {
		if !slices.Contains(x.Nodes, k) {
			count *= float64(len(mode.Labels))
		}
	}
	if err := checkMemory(16*count*float64(n), "%d nodes in %.0f layers", n, count); err != nil {
		return nil, err
	}
	layers, cells := make([]layer, int(count)), 0.0
	for l := range layers {
		layers[l].starts = make([]int32, n+2)
	}
	if err := eachCell(ctx, x, func(l, i, _ int, _ float64) { layers[l].starts[i+2]++; cells++ }); err != nil {
		return nil, err
	}
	if err := checkMemory(12*cells, "%.0f edges", cells); err != nil {
		return nil, err
	}
	for l := range layers {
		if err := layers[l].reserve(); err != nil {
			return nil, err
		}
	}
	err := eachCell(ctx, x, func(l, i, j int, w float64) { layers[l].place(i, int32(j), w) })
	for l := range layers {
		layers[l].starts = layers[l].starts[:n+1]
	}
	return layers, err
}

// eachCell visits the cells that are neither zero nor missing.
func eachCell(ctx context.Context, x *tensor.Tensor, visit func(layer, i, j int, weight float64)) error {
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
		if math.IsInf(w, 0) {
			return fmt.Errorf("the edge from %q to %q has an infinite weight", x.Modes[from].Labels[at[from]], x.Modes[to].Labels[at[to]])
		}
		if w != 0 && !math.IsNaN(w) {
			l := 0
			for k, stride := range strides {
				l += stride * at[k]
			}
			visit(l, at[from], at[to], w)
		}
	}
	return ctx.Err()
}

func checkMemory(bytes float64, format string, args ...any) error {
	return memory.Budget(0).Check(bytes, fmt.Sprintf(format, args...))
}

// CheckMemory fails if a search for k communities would not fit in memory.
func (g *Network) CheckMemory(k int) error {
	n, layers := g.size(), len(g.layers)
	const vectors = 20 // of the eigensolver, for each community
	return checkMemory(8*float64(k)*float64(n+2*k)*float64(layers+vectors), "%d communities of %d nodes in %d layers", k, n, layers)
}

// linked lists the nodes that have an edge to another in some layer.
func linked(layers ...layer) []int32 {
	var nodes []int32
	for i := range int32(layers[0].size()) {
		for l := range layers {
			if others, _ := layers[l].row(int(i)); len(others) > 1 || len(others) == 1 && others[0] != i {
				nodes = append(nodes, i)
				break
			}
		}
	}
	return nodes
}

func (g *Network) size() int { return len(g.Nodes) }

// cells counts each edge both ways.
func (g *Network) cells() int {
	cells := 0
	for l := range g.layers {
		cells += len(g.layers[l].index)
	}
	return cells
}

// Signed reports whether any weight is negative.
func (g *Network) Signed() bool {
	return slices.ContainsFunc(g.layers, func(a layer) bool { return !a.binary && slices.Min(a.weights) < 0 })
}

// rewritten returns the network with f applied to each layer.
func (g *Network) rewritten(ctx context.Context, f func(layer) layer) (*Network, error) {
	out := &Network{Nodes: g.Nodes, layers: make([]layer, len(g.layers))}
	return out, parallel.For(ctx, len(g.layers), func(l int) { out.layers[l] = f(g.layers[l]) })
}

// runs returns into how many runs of nodes a pass over so many cells is cut.
// It depends on sizes alone, so sums come out the same on any number of threads.
func runs(nodes, cells int) int {
	const runCells, leastNodes = 64 << 10, 16
	return max(1, min((nodes+cells)/runCells, nodes/leastNodes))
}

// eachRun visits the runs of nodes in parallel. The caller checks ctx.
func eachRun(ctx context.Context, nodes, cells int, visit func(from, to int)) {
	parts := runs(nodes, cells)
	_ = parallel.For(ctx, parts, func(run int) { visit(parallel.Share(nodes, parts, run)) })
}

// rows returns a run of the rows of m.
func rows(m Matrix, from, to int) Matrix { return m.Part(from, 0, to-from, m.Cols) }

// sum adds in order. The rounding of gonum's floats.Sum depends on the slice's address.
func sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}
