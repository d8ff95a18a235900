package sbm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// From reads x, whose Nodes are set, as a network. A missing cell is no edge, and
// a layer A that is not symmetric becomes A + A'.
func From(ctx context.Context, x *store.Tensor) (*Network, error) {
	count, read, err := x.Layers(ctx)
	if err != nil {
		return nil, err
	}
	layers := make([]layer, count)
	if err := parallel.With(ctx, count, func(scratch *store.Layer, l int) { layers[l] = symmetric(read(l, scratch)) }); err != nil {
		return nil, err
	}
	t, _ := x.Division()
	if comm.Any(t, slices.ContainsFunc(layers, func(a layer) bool { return math.IsInf(a.unit, 0) })) {
		return nil, infiniteEdge(ctx, x)
	}
	g := &Network{Nodes: linked(t, layers), layers: layers, comm: t}
	if len(g.Nodes) == 0 {
		return nil, message.DataErrorf(message.NoData, "the network has no edge between two nodes, so there is nothing to fit")
	}
	return g.rewritten(ctx, func(a layer) layer { return a.among(g.Nodes).measured() })
}

// linked lists the nodes that have an edge to another in some layer.
func linked(t comm.Communicator, layers []layer) []int32 {
	nodes := make([]int32, 0, layers[0].size())
	for i := range int32(layers[0].size()) {
		for l := range layers {
			if others, _ := layers[l].row(int(i)); len(others) > 1 || len(others) == 1 && others[0] != i {
				nodes = append(nodes, i)
				break
			}
		}
	}
	if t != nil {
		nodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(comm.Gather(t, nodes)...))))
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
