package network

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Degrees returns the sum of the magnitudes of each node's weights over all
// layers, as a multiple of the network's largest weight.
func (g *Network) Degrees() []float64 {
	degrees, largest := make([]float64, g.size()), g.largest()
	for l := range g.layers {
		floats.AddScaled(degrees, g.layers[l].unit/largest, g.layers[l].degrees())
	}
	return degrees
}

func (g *Network) largest() float64 {
	return slices.MaxFunc(g.layers, func(a, b layer) int { return cmp.Compare(a.unit, b.unit) }).unit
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

// Parameters estimates the model for a partition into k communities.
func (g *Network) Parameters(ctx context.Context, z *Partition, k int) (Parameters, error) {
	p := Parameters{Means: newBlocks(k, len(g.layers)), Corrections: kernel.NewMatrix(len(g.layers), g.size())}
	sizes, largest := z.Sizes(k), g.largest()
	fitted, total := make([]float64, len(g.layers)), make([]float64, len(g.layers))
	err := parallel.For(ctx, len(g.layers), func(l int) {
		a, theta, means := &g.layers[l], p.Corrections.Row(l), p.Means.Part(0, l*k, k, k)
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
		weighted := kernel.NewMatrix(k, k)
		for i, c := range z.Labels {
			others, weights := a.row(i)
			sums, weightedSums := means.Row(c), weighted.Row(c)
			for cell, j := range others {
				sums[z.Labels[j]] += weights[cell]
				weightedSums[z.Labels[j]] += weights[cell] * theta[i] * theta[j]
			}
		}
		weight := (a.unit / largest) * (a.unit / largest)
		for c := range k {
			for d, edges := range means.Row(c) {
				mean := edges / float64(sizes[c]) / float64(sizes[d])
				fitted[l] += weight * mean * (2*weighted.Row(c)[d] - mean*squares[c]*squares[d])
				means.Row(c)[d] = mean * a.unit
			}
		}
		total[l] = weight * floats.Dot(a.weights, a.weights)
	})
	p.Explained = min(max(sum(fitted)/sum(total), 0), 1)
	return p, err
}

// Adjacency returns the mean weight between the nodes of two of so many bins,
// summed over the layers. bins holds each node's.
func (g *Network) Adjacency(ctx context.Context, bins []int, count int) (Matrix, error) {
	members := make([][]int, count)
	for i, bin := range bins {
		members[bin] = append(members[bin], i)
	}
	means := kernel.NewMatrix(count, count)
	return means, parallel.For(ctx, count, func(bin int) {
		row := means.Row(bin)
		for l := range g.layers {
			a := &g.layers[l]
			for _, i := range members[bin] {
				others, weights := a.row(i)
				for c, j := range others {
					row[bins[j]] += a.unit * weights[c]
				}
			}
		}
		for other := range row {
			row[other] /= float64(len(members[bin])) * float64(len(members[other]))
		}
	})
}
