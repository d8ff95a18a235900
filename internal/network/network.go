// Package network finds the communities that the layers of a network share.
//
// It sees a network only as sparse symmetric layers that multiply a thin block,
// so time and memory are linear in the edges plus nodes × layers × communities.
package network

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
)

// Matrix is the kernels' row-major matrix.
type Matrix = kernel.Matrix

// A Network is symmetric layers on the same nodes, each of which has an edge to
// another in some layer.
type Network struct {
	// Nodes holds the place of each node among those of the tensor.
	Nodes  []int32
	layers []layer
	team   team.Team // nil if this process has all the layers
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
func linked(t team.Team, layers []layer) []int32 {
	var nodes []int32
	for i := range int32(layers[0].size()) {
		for l := range layers {
			if others, _ := layers[l].row(int(i)); len(others) > 1 || len(others) == 1 && others[0] != i {
				nodes = append(nodes, i)
				break
			}
		}
	}
	if t != nil {
		nodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(team.Gather(t, nodes)...))))
	}
	return nodes
}

func (g *Network) size() int { return len(g.Nodes) }

// cells counts each of this process's edges both ways.
func (g *Network) cells() int {
	cells := 0
	for l := range g.layers {
		cells += len(g.layers[l].index)
	}
	return cells
}

// work measures a step of the likelihood for k communities, in cells.
func (g *Network) work(k int) int { return team.Total(g.team, g.cells()) + g.size()*len(g.layers)*k }

// Signed reports whether any weight is negative.
func (g *Network) Signed() bool {
	return team.Any(g.team, slices.ContainsFunc(g.layers, func(a layer) bool { return !a.binary && slices.Min(a.weights) < 0 }))
}

// rewritten returns the network with f applied to each layer.
func (g *Network) rewritten(ctx context.Context, f func(layer) layer) (*Network, error) {
	out := &Network{Nodes: g.Nodes, team: g.team, layers: make([]layer, len(g.layers))}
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
