package tenmix

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
	"github.com/tenmix/tenmix/tensor"
)

// describe fills in the fit, given the communities of the nodes that have edges.
func (p *networkProblem) describe(ctx context.Context, joint sbm.Embedding, z *sbm.Partition) error {
	p.Progress("measuring the communities")
	if partition.NumberBySize(z.Labels, z.K); slices.Contains(partition.Sizes(z.Labels, z.K), 0) {
		return message.DataErrorf(RankTooHigh, "the edges do not tell %d communities apart; lower {ranks}", p.K)
	}
	d, err := p.layers.Describe(ctx, z)
	if err != nil {
		return err
	}
	fit := p.fit
	fit.Modes, fit.Core = []ModeFit{p.nodeFit(joint, z)}, p.blockMeans(d.Means)
	fit.Network = &NetworkFit{Layers: p.layerLabels(), Degrees: p.onAllNodes(d.Corrections), Adjacency: d.Adjacency.Dense()}
	for _, bin := range d.Bins {
		fit.Network.Bins = append(fit.Network.Bins, Bin(bin))
	}
	fit.Explained, fit.Sweeps, fit.Converged = d.Explained, z.Steps, z.Converged
	if !z.Converged {
		fit.Diagnostics.Warn(NotConverged, "", "not converged in %d sweeps; raise {max-sweeps}, or lower {ranks}", p.MaxSteps)
	}
	if joint.Values[p.K-1] <= 1e-6*joint.Values[0] {
		fit.Diagnostics.Warn(WeakSignal, "", "the layers' embedding has fewer than %d directions, so some divisions may be arbitrary; lower {ranks}", p.K)
	}
	return nil
}

func (p *networkProblem) nodeFit(joint sbm.Embedding, z *sbm.Partition) ModeFit {
	labels := p.x.Modes[p.x.Nodes[0]].Labels
	m := ModeFit{
		Name: "node", Labels: labels, Rank: p.K, Loadings: p.onAllNodes(joint.Vectors), Spectrum: joint.Values,
		Communities: slices.Repeat([]int{-1}, len(labels)), Confidence: slices.Repeat([]float64{math.NaN()}, len(labels)),
	}
	if p.chosen != nil {
		m.RankRule = "integrated likelihood"
	}
	for place, i := range p.layers.Nodes {
		m.Communities[i], m.Confidence[i] = z.Labels[place], z.Confidence[place]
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

// onAllNodes adds an empty row for each node without edges.
func (p *networkProblem) onAllNodes(rows sbm.Matrix) *mat.Dense {
	n := len(p.x.Modes[p.x.Nodes[0]].Labels)
	if n == rows.Rows {
		return rows.Dense()
	}
	all := mat.NewDense(n, rows.Cols, slices.Repeat([]float64{math.NaN()}, n*rows.Cols))
	for place, i := range p.layers.Nodes {
		all.SetRow(int(i), rows.Row(place))
	}
	return all
}

// blockMeans lays the means out along the modes of the data.
func (p *networkProblem) blockMeans(means sbm.Blocks) Core {
	core := Core{Modes: slices.Clone(p.x.Modes), Values: make([]float64, len(means.Data))}
	for _, k := range p.x.Nodes {
		core.Modes[k] = tensor.Numbered(core.Modes[k].Name, p.K, 1)
	}
	for cell := range core.Values {
		var ends [2]int
		rest, layer, stride := cell, 0, 1
		for k, mode := range slices.Backward(core.Modes) {
			size := len(mode.Labels)
			if end := slices.Index(p.x.Nodes, k); end >= 0 {
				ends[end] = rest % size
			} else {
				layer, stride = layer+stride*(rest%size), stride*size
			}
			rest /= size
		}
		core.Values[cell] = means.In(layer, ends[0])[ends[1]]
	}
	return core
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
// value for that layer and the two nodes' communities.
type NetworkFit struct {
	// Layers labels the layers. Where several modes index them, their labels
	// are joined by "/", the last mode running fastest.
	Layers []string
	// Degrees has a row for each node and a column for each layer: the node's
	// degree over the mean degree of its community. It is NaN without edges.
	Degrees *mat.Dense
	// Bins cut the nodes into runs, sorted by community and then by falling degree.
	Bins []Bin
	// Adjacency is the mean weight between the nodes of two bins, summed over the layers.
	Adjacency *mat.Dense
}

// A Bin is a run of nodes from one community.
type Bin struct{ Community, Nodes int }

func (n *NetworkFit) check(nodes *ModeFit) error {
	if n == nil {
		return nil
	}
	if n.Degrees == nil || n.Adjacency == nil || nodes.Communities == nil || !hasShape(n.Degrees, len(nodes.Labels), len(n.Layers)) || !hasShape(n.Adjacency, len(n.Bins), len(n.Bins)) {
		return errors.New("the degrees and the adjacency do not suit the nodes and layers of the fit")
	}
	return nil
}
