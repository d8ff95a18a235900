// Package sbm finds the communities that the layers of a network share.
//
// It sees a network only as sparse symmetric layers that multiply a thin block,
// so time and memory are linear in the edges plus nodes × layers × communities.
package sbm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Matrix is the kernels' row-major matrix.
type Matrix = kernel.Matrix

// A Network is symmetric layers on the same nodes, each of which has an edge to
// another in some layer.
//
// Among several processes, each process has the edges of some of the layers, and sees the
// others as empty. Every sum over layers is then completed by one over the processes.
type Network struct {
	// Nodes holds the place of each node among those of the tensor.
	Nodes  []int32
	layers []layer
	comm   comm.Communicator // nil if this process has all the layers
}

// CheckMemory fails if a search for k communities would not fit in memory.
func (g *Network) CheckMemory(k int) error {
	n, layers := g.size(), len(g.layers)
	const vectors = 20 // of the eigensolver, for each community
	bytes := 8 * float64(k) * float64(n+2*k) * float64(layers+vectors)
	return memory.Budget(0).Check(bytes, fmt.Sprintf("%d communities of %d nodes in %d layers", k, n, layers))
}

func (g *Network) size() int { return len(g.Nodes) }

// cells counts each of this process's edges both ways.
func (g *Network) cells() int { return cellsOf(g.layers) }

// own returns this process's layers, and the number of the first.
func (g *Network) own() (layers []layer, first int) {
	from, to := comm.Share(g.comm, len(g.layers))
	return g.layers[from:to], from
}

// work measures a step of the likelihood for k communities, in cells.
func (g *Network) work(k int) int { return comm.Total(g.comm, g.cells()) + g.size()*len(g.layers)*k }

// large reports whether the network gets fewer starts and steps: each costs more, and shows more.
func (g *Network) large() bool { return g.work(1) > 1_000_000 }

// Signed reports whether any weight is negative.
func (g *Network) Signed() bool {
	return comm.Any(g.comm, slices.ContainsFunc(g.layers, func(a layer) bool { return a.signed }))
}

// rewritten returns the network with f applied to each layer.
func (g *Network) rewritten(ctx context.Context, f func(layer) layer) (*Network, error) {
	out := &Network{Nodes: g.Nodes, comm: g.comm, layers: make([]layer, len(g.layers))}
	return out, parallel.For(ctx, len(g.layers), func(l int) { out.layers[l] = f(g.layers[l]) })
}

// degrees returns the sum of the magnitudes of each node's weights over all
// layers, as a multiple of the network's largest weight. The caller checks ctx.
func (g *Network) degrees(ctx context.Context) []float64 {
	degrees, largest := memory.Make[float64](g.size()), g.largest()
	layers, _ := g.own()
	eachRun(ctx, g.size(), g.size()*len(layers), func(from, to int) {
		for l := range layers {
			a, scale := &layers[l], layers[l].unit/largest
			for i := from; i < to; i++ {
				degrees[i] += scale * a.degree(i)
			}
		}
	})
	comm.Sum(g.comm, degrees)
	return degrees
}

func (g *Network) largest() float64 {
	own := slices.MaxFunc(g.layers, func(a, b layer) int { return cmp.Compare(a.unit, b.unit) }).unit
	return slices.Max(comm.Gather(g.comm, own))
}
