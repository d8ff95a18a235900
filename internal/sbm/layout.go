package sbm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/store"
)

// A layout is the modes of the tensor that a network was read from.
type layout struct {
	modes []store.Mode
	ends  []int // the two modes that are the nodes
}

// Labels names all the tensor's nodes, with edges or without.
func (x layout) Labels() []string { return x.modes[x.ends[0]].Labels }

// Layers labels the layers. Where several modes index them, their labels are joined by "/".
func (x layout) Layers() []string {
	var labels []string
	for k, mode := range x.modes {
		switch {
		case slices.Contains(x.ends, k):
		case labels == nil:
			labels = mode.Labels
		default:
			var joined []string
			for _, first := range labels {
				for _, last := range mode.Labels {
					joined = append(joined, first+"/"+last)
				}
			}
			labels = joined
		}
	}
	if labels == nil {
		return []string{"1"}
	}
	return labels
}

// A Mean is one value of a core, and its place among all.
type Mean struct {
	Cell  int
	Value float64
}

// Core lays the blocks of k communities in each layer out along the tensor's modes, in order.
func (x layout) Core(k int, layers [][]Block) (modes []store.Mode, means []Mean) {
	modes = slices.Clone(x.modes)
	for _, end := range x.ends {
		modes[end] = store.Numbered(modes[end].Name, k, 1)
	}
	strides := dims.Strides((&store.Tensor{Modes: modes}).Shape())
	for l, blocks := range layers {
		corner := 0
		for m, mode := range slices.Backward(modes) {
			if size := len(mode.Labels); !slices.Contains(x.ends, m) {
				corner, l = corner+l%size*strides[m], l/size
			}
		}
		means = slices.Grow(means, len(blocks))
		for _, b := range blocks {
			means = append(means, Mean{corner + b.From*strides[x.ends[0]] + b.To*strides[x.ends[1]], b.Mean})
		}
	}
	slices.SortFunc(means, func(a, b Mean) int { return a.Cell - b.Cell })
	return modes, means
}

// Scattered returns a value for each of the tensor's nodes: a blank for those without edges.
func Scattered[T any](g *Network, values []T, blank T) []T {
	all := slices.Repeat([]T{blank}, len(g.Labels()))
	for place, i := range g.Nodes {
		all[i] = values[place]
	}
	return all
}

// OnAllNodes adds an empty row for each node without edges. It is nil if there are no rows.
func (g *Network) OnAllNodes(rows Matrix) *mat.Dense {
	n := len(g.Labels())
	switch rows.Rows {
	case 0:
		return nil
	case n:
		return rows.Dense()
	}
	all := mat.NewDense(n, rows.Cols, slices.Repeat([]float64{math.NaN()}, n*rows.Cols))
	for place, i := range g.Nodes {
		all.SetRow(int(i), rows.Row(place))
	}
	return all
}
