// Package sbm finds the communities that the layers of a network share.
//
// The model is the degree-corrected blockmodel, with its parameters integrated out.
// A few dozen communities, in any pattern, are fitted by mean-field steps. More are
// fitted as a planted partition, at a cost that does not grow with their number.
package sbm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// Matrix is the kernels' row-major matrix.
type Matrix = kernel.Matrix

// A Network is layers on the same nodes, each of which has an edge to another in some layer.
// Among several processes, each holds it whole.
type Network struct {
	// Nodes holds the place of each node among those of the tensor.
	Nodes []int32
	// ListedOnce says that no pair of nodes appears both ways, and so each was taken to hold both.
	ListedOnce bool
	layout
	layers []layer
	comm   comm.Communicator
}

// From reads x, whose Nodes are set, as a network. A layer that is not symmetric keeps
// its direction if asked to, and otherwise becomes A + A'.
func From(ctx context.Context, x *store.Tensor, keepDirection bool) (*Network, error) {
	count, read, err := x.Layers(ctx)
	if err != nil {
		return nil, err
	}
	listed := make([]listing, count)
	if err := parallel.With(ctx, count, func(scratch *store.Layer, l int) { listed[l] = newListing(read(l, scratch)) }); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(listed, func(a listing) bool { return math.IsInf(a.unit, 0) }) {
		return nil, infiniteEdge(ctx, x)
	}
	g := &Network{layout: layout{x.Modes, x.Nodes}, layers: make([]layer, count)}
	g.comm, _ = x.Division()
	g.ListedOnce = !x.Directed && !slices.ContainsFunc(listed, func(a listing) bool { return a.mutual })
	err = parallel.For(ctx, count, func(l int) { g.layers[l], listed[l] = listed[l].layer(keepDirection && !g.ListedOnce), listing{} })
	if err != nil {
		return nil, err
	}
	if g.Nodes = linked(g.layers); len(g.Nodes) == 0 {
		return nil, message.DataErrorf(message.NoData, "the network has no edge between two nodes, so there is nothing to fit")
	}
	return g, parallel.For(ctx, count, func(l int) { g.layers[l] = g.layers[l].among(g.Nodes) })
}

// linked lists the nodes that have an edge to another in some layer.
func linked(layers []layer) (nodes []int32) {
	for i := range int32(layers[0].out.size()) {
		leaves := func(a *sparse) bool {
			others, _ := a.row(int(i))
			return len(others) > 1 || len(others) == 1 && others[0] != i
		}
		if slices.ContainsFunc(layers, func(a layer) bool { return leaves(a.out) || leaves(a.in) }) {
			nodes = append(nodes, i)
		}
	}
	return nodes
}

// infiniteEdge names one such edge.
func infiniteEdge(ctx context.Context, x *store.Tensor) error {
	census, err := x.Census(ctx)
	if err != nil {
		return err
	}
	labels, at := x.Modes[x.Nodes[0]].Labels, census.Infinite
	return fmt.Errorf("the edge from %q to %q has an infinite weight", labels[at[x.Nodes[0]]], labels[at[x.Nodes[1]]])
}

// largest returns the largest magnitude of any weight.
func (g *Network) largest() float64 {
	return slices.MaxFunc(g.layers, func(a, b layer) int { return cmp.Compare(a.unit, b.unit) }).unit
}

// Directed reports whether any layer is.
func (g *Network) Directed() bool { return slices.ContainsFunc(g.layers, layer.directed) }

// Signed reports whether any weight is negative.
func (g *Network) Signed() bool { return slices.ContainsFunc(g.layers, layer.signed) }

// Incomplete reports whether any cell between two nodes is missing.
func (g *Network) Incomplete() bool {
	return slices.ContainsFunc(g.layers, func(a layer) bool { return a.missing != nil })
}

// checkMemory fails if k numbers for each node and community in so many layers would not fit in memory.
func checkMemory(nodes, layers, k int) error {
	const vectors = 20 // of the eigensolver, for each community
	bytes := 8 * float64(k) * float64(nodes+2*k) * float64(layers+vectors)
	return memory.Budget(0).Check(bytes, fmt.Sprintf("%d communities of %d nodes in %d layers", k, nodes, layers))
}
