package report

import (
	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix"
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

// meanDegrees returns each node's degree correction, averaged over the layers.
func meanDegrees(network *tenmix.NetworkFit) []float64 {
	n, _ := network.Degrees.Dims()
	means := make([]float64, n)
	for i := range means {
		means[i] = stat.Mean(network.Degrees.RawRowView(i), nil)
	}
	return means
}
