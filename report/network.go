package report

import (
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/tensor"
)

// layers holds the block means of layers that have an order.
type layers struct {
	Axis   *axis    `json:"axis"`
	Labels []string `json:"labels"`
	Means  rows     `json:"means"` // a slice of the core for each layer
	// Total counts the layers, shown or not.
	Total int `json:"-"`
}

// newLayers returns nil unless one mode of dates or numbers indexes the layers.
func newLayers(c *cutter) *layers {
	if len(c.others) != 1 {
		return nil
	}
	l := &layers{Total: c.count}
	shown := sample(c.count, min(mostDrawn, c.room(mostNumbers)), nil)
	for _, n := range shown {
		l.Labels, l.Means = append(l.Labels, c.others[0].Groups[n].Name), append(l.Means, c.slice(n).Values)
	}
	if l.Axis = parseAxis(l.Labels); l.Axis == nil {
		return nil
	}
	return l
}

// An adjacency is a network's matrix, sorted by community and binned.
type adjacency struct {
	Bins    []bin `json:"bins"`
	Weights rows  `json:"weights"`
}

type bin struct {
	Community int `json:"community"`
	Nodes     int `json:"nodes"`
}

func newAdjacency(network *tenmix.NetworkFit) *adjacency {
	a := new(adjacency)
	for b, from := range network.Bins {
		a.Bins, a.Weights = append(a.Bins, bin(from)), append(a.Weights, network.Adjacency.RawRowView(b))
	}
	return a
}

// featuredCore returns the block means of a network's featured communities.
func featuredCore(fit *tenmix.Fit) tenmix.Core {
	if fit.Modes[0].Rank <= mostFeatured && fit.Core.Values != nil {
		return fit.Core
	}
	core := tenmix.Core{Modes: slices.Clone(fit.Core.Modes)}
	for _, k := range fit.Nodes {
		core.Modes[k].Labels = core.Modes[k].Labels[:min(mostFeatured, len(core.Modes[k].Labels))]
	}
	strides, shape := dims.Strides(shapeOf(fit.Core)), shapeOf(core)
	core.Values = make([]float64, int(dims.Volume(shape)))
	for place := range core.Values {
		cell, rest := 0, place
		for k, size := range slices.Backward(shape) {
			cell, rest = cell+rest%size*strides[k], rest/size
		}
		if fit.Core.Values != nil {
			core.Values[place] = fit.Core.Values[cell]
		} else if at, found := slices.BinarySearchFunc(fit.Network.Means, cell, func(m tenmix.Mean, cell int) int { return m.Cell - cell }); found {
			core.Values[place] = fit.Network.Means[at].Value
		}
	}
	return core
}

func shapeOf(core tenmix.Core) []int { return (&tensor.Tensor{Modes: core.Modes}).Shape() }
