package tenmix

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
	"github.com/tenmix/tenmix/tensor"
)

// describe fills in the fit, given the communities of the nodes that have edges.
func (p *networkProblem) describe(ctx context.Context, joint sbm.Embedding, z *sbm.Partition) error {
	p.Progress("measuring the communities")
	if partition.NumberBySize(z.Labels, z.K); slices.Contains(partition.Sizes(z.Labels, z.K), 0) {
		return message.DataErrorf(RankTooHigh, "the edges do not tell %d communities apart; lower {ranks}", z.K)
	}
	d, err := p.network.Describe(ctx, z)
	if err != nil {
		return err
	}
	fit := p.fit
	fit.Modes = []ModeFit{p.nodeFit(joint, z)}
	fit.Network = &NetworkFit{
		Layers: p.layerLabels(), Adjacency: d.Adjacency.Dense(),
		Degrees: p.onAllNodes(d.Degrees), Out: p.onAllNodes(d.Out), In: p.onAllNodes(d.In),
	}
	p.setMeans(z.K, d.Blocks)
	for _, bin := range d.Bins {
		fit.Network.Bins = append(fit.Network.Bins, Bin(bin))
	}
	if p.levels == nil {
		p.levels = []sbm.Partition{*z}
	}
	for _, level := range p.levels {
		partition.NumberBySize(level.Labels, level.K)
		fit.Network.Levels = append(fit.Network.Levels, Partition{level.K, scattered(p, level.Labels, -1)})
	}
	fit.Explained, fit.Sweeps, fit.Converged = d.Explained, z.Steps, z.Converged
	if !z.Converged {
		fit.Diagnostics.Warn(NotConverged, "", "not converged in %d sweeps; raise {max-sweeps}, or lower {ranks}", p.MaxSteps)
	}
	return nil
}

func (p *networkProblem) nodeFit(joint sbm.Embedding, z *sbm.Partition) ModeFit {
	m := ModeFit{
		Name: "node", Labels: p.labels(), Rank: z.K, RankRule: p.rankRule, Loadings: p.onAllNodes(joint.Vectors), Spectrum: joint.Values,
		Communities: scattered(p, z.Labels, -1), Confidence: scattered(p, z.Confidence, math.NaN()),
	}
	var alone []int
	for i, community := range m.Communities {
		if community < 0 {
			alone = append(alone, i)
		}
	}
	p.fit.Diagnostics.WarnOfNodes(EmptyNodes, m.Name, m.Labels, alone, "no edge to another node, and so an empty row")
	return m
}

// scattered adds a blank for each node without edges.
func scattered[T any](p *networkProblem, values []T, blank T) []T {
	all := slices.Repeat([]T{blank}, len(p.labels()))
	for place, i := range p.network.Nodes {
		all[i] = values[place]
	}
	return all
}

// onAllNodes adds an empty row for each node without edges. It is nil if there are no rows.
func (p *networkProblem) onAllNodes(rows sbm.Matrix) *mat.Dense {
	n := len(p.labels())
	switch rows.Rows {
	case 0:
		return nil
	case n:
		return rows.Dense()
	}
	all := mat.NewDense(n, rows.Cols, slices.Repeat([]float64{math.NaN()}, n*rows.Cols))
	for place, i := range p.network.Nodes {
		all.SetRow(int(i), rows.Row(place))
	}
	return all
}

// setMeans lays the blocks of each layer out along the modes of the data.
func (p *networkProblem) setMeans(k int, layers [][]sbm.Block) {
	modes := slices.Clone(p.x.Modes)
	for _, end := range p.x.Nodes {
		modes[end] = tensor.Numbered(modes[end].Name, k, 1)
	}
	strides := dims.Strides((&tensor.Tensor{Modes: modes}).Shape())
	var means []Mean
	for l, blocks := range layers {
		corner := 0
		for m, mode := range slices.Backward(modes) {
			if size := len(mode.Labels); !slices.Contains(p.x.Nodes, m) {
				corner, l = corner+l%size*strides[m], l/size
			}
		}
		means = slices.Grow(means, len(blocks))
		for _, b := range blocks {
			means = append(means, Mean{corner + b.From*strides[p.x.Nodes[0]] + b.To*strides[p.x.Nodes[1]], b.Mean})
		}
	}
	slices.SortFunc(means, func(a, b Mean) int { return a.Cell - b.Cell })
	p.fit.Core, p.fit.Network.Means = NetworkCore(modes, means)
}

func (p *networkProblem) layerLabels() []string {
	var labels []string
	for k, mode := range p.x.Modes {
		switch {
		case slices.Contains(p.x.Nodes, k):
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

// A NetworkFit is what [Communities] finds besides the communities. In layer l
// the mean weight of edge ij is Degrees[i, l] Degrees[j, l] times the core's
// value for that layer and the two nodes' communities; with direction, Out[i, l] In[j, l] times that.
type NetworkFit struct {
	// Layers labels the layers. Where several modes index them, their labels
	// are joined by "/", the last mode running fastest.
	Layers []string
	// Degrees has a row for each node and a column for each layer: the node's
	// degree over the mean degree of its community. It is NaN without edges.
	Degrees *mat.Dense
	// Out and In are the same for the edges that leave and that arrive; nil without direction.
	Out, In *mat.Dense
	// Levels holds nested partitions from coarse to fine. The fit's own is one of them.
	Levels []Partition
	// Means stands in for the core's Values where those would be too many. It lists those that are not 0, in order.
	Means []Mean
	// Bins cut the nodes of the 200 largest communities into runs, sorted by community and then by falling degree.
	Bins []Bin
	// Adjacency is the mean weight between the nodes of two bins, summed over the layers.
	Adjacency *mat.Dense
}

// A Partition puts each node of a network in one community.
type Partition struct {
	Rank int
	// Communities holds each node's, from 0 by falling size; -1 marks a node without edges.
	Communities []int
}

// A Mean is one value of a core, and its place among all.
type Mean struct {
	Cell  int
	Value float64
}

// A Bin is a run of nodes from one community.
type Bin struct{ Community, Nodes int }

// NetworkCore returns the core with these means, and 0 elsewhere. If its cells are
// over a million and most are 0, it has no Values, and the means are returned to stand in for them.
func NetworkCore(modes []tensor.Mode, means []Mean) (Core, []Mean) {
	const many = 1_000_000
	cells := dims.Volume((&tensor.Tensor{Modes: modes}).Shape())
	if cells > max(many, 2*float64(len(means))) {
		return Core{Modes: modes}, means
	}
	values := make([]float64, int(cells))
	for _, mean := range means {
		values[mean.Cell] = mean.Value
	}
	return Core{Modes: modes, Values: values}, nil
}

// MeanDegrees returns each node's relative degree, averaged over the layers.
func (n *NetworkFit) MeanDegrees() []float64 {
	means := make([]float64, n.Degrees.RawMatrix().Rows)
	for i := range means {
		means[i] = linalg.Sum(n.Degrees.RawRowView(i)) / float64(len(n.Layers))
	}
	return means
}

func (n *NetworkFit) check(nodes *ModeFit) error {
	if n == nil {
		return nil
	}
	size, layers := len(nodes.Labels), len(n.Layers)
	sound := n.Degrees != nil && n.Adjacency != nil && nodes.Communities != nil && (n.Out == nil) == (n.In == nil) &&
		hasShape(n.Degrees, size, layers) && hasShape(n.Out, size, layers) && hasShape(n.In, size, layers) &&
		hasShape(n.Adjacency, len(n.Bins), len(n.Bins)) &&
		!slices.ContainsFunc(n.Levels, func(l Partition) bool { return len(l.Communities) != size || slices.Max(l.Communities) >= l.Rank })
	if !sound {
		return errors.New("the degrees, the levels and the adjacency do not suit the nodes and layers of the fit")
	}
	return nil
}
