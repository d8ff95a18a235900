package sbm

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/partition"
)

// A Description is the blockmodel's parameters given the communities, and a picture of the network.
type Description struct {
	// Means holds the mean weight between two communities.
	Means Blocks
	// Corrections holds, by node and layer, the degree over its community's mean.
	Corrections Matrix
	// Explained is the share of the weights' sum of squares that the model accounts for.
	Explained float64
	Bins      []Bin
	// Adjacency holds the mean weight between the nodes of two bins, summed over the layers.
	Adjacency Matrix
}

// Describe measures a partition, in one pass over the edges.
func (g *Network) Describe(ctx context.Context, z *Partition) (Description, error) {
	k, sizes, largest := z.K, partition.Sizes(z.Labels, z.K), g.largest()
	bins, binOf := binned(z, g.degrees(ctx))
	sums := g.sumEdges(ctx, k, bins, binOf)
	d := Description{Means: newBlocks(k, len(g.layers)), Bins: bins, Adjacency: sums.binned}
	for a, these := range bins {
		for b, those := range bins {
			d.Adjacency.Row(a)[b] /= float64(these.Nodes) * float64(those.Nodes)
		}
	}

	// A correction is a degree times a scale. The fit F leaves |A|² - 2 A·F + |F|² unexplained.
	scales, fitted, total := sums.volumes, 0.0, 0.0
	for l := range g.layers {
		a, scale, squares := &g.layers[l], scales.Row(l), sums.squares.Row(l)
		for c, volume := range scale {
			if volume > 0 {
				scale[c] = float64(sizes[c]) / volume
			}
		}
		weight := (a.unit / largest) * (a.unit / largest)
		for c := range k {
			for e, sum := range sums.edges.In(l, c) {
				mean := sum / (float64(sizes[c]) * float64(sizes[e]))
				rate := mean * scale[c] * scale[e]
				fitted += weight * rate * (2*sums.weighted.In(l, c)[e] - rate*squares[c]*squares[e])
				d.Means.In(l, c)[e] = mean * a.unit
			}
		}
		total += weight * a.squares()
	}
	d.Corrections = kernel.NewMatrix(g.size(), len(g.layers))
	eachRun(ctx, g.size(), len(d.Corrections.Data), func(from, to int) {
		for l := range g.layers {
			a, scale := &g.layers[l], scales.Row(l)
			for i := from; i < to; i++ {
				d.Corrections.Data[i*len(g.layers)+l] = a.degree(i) * scale[z.Labels[i]]
			}
		}
	})
	shares := []float64{fitted, total}
	comm.Sum(g.comm, d.Means.Data, d.Corrections.Data, d.Adjacency.Data, shares)
	d.Explained = min(max(shares[0]/shares[1], 0), 1)
	return d, ctx.Err()
}

// edgeSums are sums over this process's layers.
type edgeSums struct {
	edges, weighted  Blocks // the weights, and those times the degrees at both ends
	volumes, squares Matrix // the degrees and their squares, by layer and community
	binned           Matrix // the weights in their units, by the bins at both ends
}

func (g *Network) sumEdges(ctx context.Context, k int, bins []Bin, binOf []int32) edgeSums {
	layers := len(g.layers)
	over := func(data []float64) edgeSums {
		next := func(rows, cols int) (m Matrix) {
			m, data = kernel.Over(data, rows, cols), data[rows*cols:]
			return m
		}
		return edgeSums{Blocks{next(k, layers*k)}, Blocks{next(k, layers*k)}, next(layers, k), next(layers, k), next(len(bins), len(bins))}
	}
	count := 2*layers*k*(k+1) + len(bins)*len(bins)
	// The sums are many, so the runs are long.
	s := over(sumRuns(ctx, g.size(), (g.cells()+g.size()*layers)/8, count, func(_ *none, data []float64, from, to int) {
		s := over(data)
		for l := range g.layers {
			s.addLower(&g.layers[l], l, bins, binOf, from, to)
		}
	}))
	addTransposed(s.binned)
	for l := range layers {
		addTransposed(s.edges.Part(0, l*k, k, k))
		addTransposed(s.weighted.Part(0, l*k, k, k))
	}
	return s
}

// addLower adds the cells of some rows of layer l that lie before the diagonal, and half of those on it.
func (s *edgeSums) addLower(a *layer, l int, bins []Bin, binOf []int32, from, to int) {
	volumes, squares := s.volumes.Row(l), s.squares.Row(l)
	for i := from; i < to; i++ {
		own, degree := bins[binOf[i]].Community, a.degree(i)
		volumes[own], squares[own] = volumes[own]+degree, squares[own]+degree*degree
		edges, weighted, binned := s.edges.In(l, own), s.weighted.In(l, own), s.binned.Row(int(binOf[i]))
		others, weights := a.row(i)
		for c := 0; c < len(others) && int(others[c]) <= i; c++ {
			j, w := int(others[c]), weights.at(c)
			if j == i {
				w /= 2
			}
			bin := binOf[j]
			other := bins[bin].Community
			edges[other] += w
			weighted[other] += w * degree * a.degree(j)
			binned[bin] += w * a.unit
		}
	}
}

// addTransposed completes sums that were taken over one half of a layer.
func addTransposed(m Matrix) {
	t := m.Transposed()
	for i := range m.Rows {
		floats.Add(m.Row(i), t.Row(i))
	}
}
