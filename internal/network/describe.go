package network

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
)

// degrees returns the sum of the magnitudes of each node's weights over all
// layers, as a multiple of the network's largest weight.
func (g *Network) degrees() []float64 {
	degrees, largest := make([]float64, g.size()), g.largest()
	for l := range g.layers {
		floats.AddScaled(degrees, g.layers[l].unit/largest, g.layers[l].degrees())
	}
	team.Sum(g.team, degrees)
	return degrees
}

func (g *Network) largest() float64 {
	own := slices.MaxFunc(g.layers, func(a, b layer) int { return cmp.Compare(a.unit, b.unit) }).unit
	return slices.Max(team.Gather(g.team, own))
}

// Parameters are those of the blockmodel, given the communities.
type Parameters struct {
	// Means holds the mean weight between two communities.
	Means Blocks
	// Corrections holds, by layer and node, the degree over its community's mean.
	Corrections Matrix
	// Explained is the share of the weights' sum of squares that the model accounts for.
	Explained float64
}

// Parameters estimates the model for a partition.
func (g *Network) Parameters(ctx context.Context, z *Partition) (Parameters, error) {
	k := z.K
	p := Parameters{Means: newBlocks(k, len(g.layers)), Corrections: kernel.NewMatrix(len(g.layers), g.size())}
	labels, sizes, largest := narrowed(z.Labels), z.Sizes(), g.largest()
	fitted, total := make([]float64, len(g.layers)), make([]float64, len(g.layers))
	err := parallel.For(ctx, len(g.layers), func(l int) {
		a, theta := &g.layers[l], p.Corrections.Row(l)
		volumes, squares := make([]float64, k), make([]float64, k)
		copy(theta, a.degrees())
		for i, c := range z.Labels {
			volumes[c] += theta[i]
		}
		for i, c := range z.Labels {
			if theta[i] > 0 {
				theta[i] = theta[i] * float64(sizes[c]) / volumes[c]
			}
			squares[c] += theta[i] * theta[i]
		}
		// The fit F leaves |A|² - 2 A·F + |F|² unexplained.
		edges, weighted := kernel.NewMatrix(k, k), kernel.NewMatrix(k, k)
		for i, c := range labels {
			others, weights, loop := a.lower(i)
			sums, weightedSums := edges.Row(int(c)), weighted.Row(int(c))
			for cell, j := range others {
				sums[labels[j]] += weights[cell]
				weightedSums[labels[j]] += weights[cell] * theta[i] * theta[j]
			}
			sums[c] += loop / 2
			weightedSums[c] += loop / 2 * theta[i] * theta[i]
		}
		addTransposed(edges)
		addTransposed(weighted)
		weight := (a.unit / largest) * (a.unit / largest)
		for c := range k {
			for d, sum := range edges.Row(c) {
				mean := sum / (float64(sizes[c]) * float64(sizes[d]))
				fitted[l] += weight * mean * (2*weighted.Row(c)[d] - mean*squares[c]*squares[d])
				p.Means.In(l, c)[d] = mean * a.unit
			}
		}
		total[l] = weight * a.squares()
	})
	team.Sum(g.team, p.Means.Data, p.Corrections.Data, fitted, total)
	p.Explained = min(max(sum(fitted)/sum(total), 0), 1)
	return p, err
}

// A Bin is a run of nodes from one community.
type Bin struct{ Community, Nodes int }

// bin cuts each community into runs of about equal size, by falling degree.
func (g *Network) bin(ctx context.Context, z *Partition) (bins []Bin, binOf []int32) {
	const most = 200 // bins, and one more at most for each small community
	type member struct {
		degree float64
		node   int
	}
	communities := make([][]member, z.K)
	for i, degree := range g.degrees() {
		communities[z.Labels[i]] = append(communities[z.Labels[i]], member{degree, i})
	}
	_ = parallel.For(ctx, z.K, func(c int) {
		slices.SortFunc(communities[c], func(a, b member) int { return cmp.Or(cmp.Compare(b.degree, a.degree), a.node-b.node) })
	})
	binOf = make([]int32, g.size())
	for c, members := range communities {
		parts := max(1, len(members)*min(most, len(binOf))/len(binOf))
		for part := range parts {
			from, to := parallel.Share(len(members), parts, part)
			for _, m := range members[from:to] {
				binOf[m.node] = int32(len(bins))
			}
			bins = append(bins, Bin{Community: c, Nodes: to - from})
		}
	}
	return bins, binOf
}

// Adjacency bins the nodes, and returns the mean weight between
// the nodes of two bins, summed over the layers.
func (g *Network) Adjacency(ctx context.Context, z *Partition) ([]Bin, Matrix, error) {
	bins, binOf := g.bin(ctx, z)
	means := kernel.NewMatrix(len(bins), len(bins))
	parts := runs(g.size(), g.cells()/16)
	err := parallel.Ordered(ctx, parts,
		func(part *Matrix, run int) {
			part.Reset(means.Rows, means.Cols)
			from, to := parallel.Share(g.size(), parts, run)
			for l := range g.layers {
				a := &g.layers[l]
				for i := from; i < to; i++ {
					others, weights, loop := a.lower(i)
					sums := part.Row(int(binOf[i]))
					for c, j := range others {
						sums[binOf[j]] += a.unit * weights[c]
					}
					sums[binOf[i]] += a.unit * loop / 2
				}
			}
		},
		func(part *Matrix, _ int) { floats.Add(means.Data, part.Data) })
	team.Sum(g.team, means.Data)
	addTransposed(means)
	for a, these := range bins {
		for b, those := range bins {
			means.Row(a)[b] /= float64(these.Nodes) * float64(those.Nodes)
		}
	}
	return bins, means, err
}

// addTransposed completes sums that were taken over one half of a layer.
func addTransposed(m Matrix) { floats.Add(m.Data, m.Transposed().Data) }

// narrowed halves the memory of labels that are read at random.
func narrowed(labels []int) []int32 {
	narrow := make([]int32, len(labels))
	for i, label := range labels {
		narrow[i] = int32(label)
	}
	return narrow
}
