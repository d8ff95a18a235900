package sbm

import (
	"context"
	"math"
	"slices"
)

// Rates returns the given layers, less a share of their remnants as in [Series.Fresh], with weights whose means
// are in proportion to the volume, as damped ones are not. It needs the k communities of each layer.
func (g *Network) Rates(ctx context.Context, layers []int, labels [][]int, k int, carried float64) *Series {
	parts := func(t int) []layer {
		return g.layers[layers[t]].withoutLoops().bySign(func(w float64) float64 { return w })
	}
	weighted := slices.ContainsFunc(g.layers, func(a layer) bool {
		return slices.ContainsFunc(a.out.weights, func(w float64) bool { return math.Abs(w) != 1 })
	})
	s := g.series(ctx, layers, func(t int, _ layer) []layer {
		own, z := parts(t), newGrouping(labels[t], k)
		var before []layer
		if !weighted && carried > 0 && t > 0 {
			before = parts(t - 1)
		}
		for sign, a := range own {
			switch {
			case weighted:
				own[sign] = a.trimmed(z)
			case sign < len(before):
				own[sign] = a.uncensored(z, before[sign].out, carried)
			default:
				own[sign] = a.uncensored(z, noEdges(len(g.Nodes)), 0)
			}
		}
		return own
	})
	if weighted && ctx.Err() == nil {
		return s.Fresh(ctx, carried)
	}
	return s
}

// trimmed cuts each weight at a few times its mean plus the layer's median. Poisson counts hardly go beyond, and bursts do.
func (a layer) trimmed(z grouping) layer {
	const burst = 3
	mean, median := a.means(z), a.out.quantile(0.5)
	return a.with(a.out.mapped(func(i, j int32, w float64) float64 { return min(w, burst*(mean(i, j)+median)) })).filled(mean)
}

// uncensored gives a binary layer the edges that it hides, by EM. An edge at the rate r stands for r / (1 - exp(-r)).
// A pair that had one before may hold its remnant, and so counts as unknown by the share carried.
func (a layer) uncensored(z grouping, before *sparse, carried float64) layer {
	const steps = 4
	edges := withoutRemnants(a.out, before, carried)
	var mean func(i, j int32) float64
	for range steps {
		mean = a.with(edges).means(z)
		edges = zipped(a.out, before, func(i, j int32, edge, old float64) float64 {
			rate, unknown := mean(i, j), carried*old
			return unknown*rate + when(edge > 0 && rate > 0, (1-unknown)*rate/-math.Expm1(-rate))
		})
	}
	return a.with(edges).filled(mean)
}

// means returns the blockmodel's fit of each cell.
func (a layer) means(z grouping) func(i, j int32) float64 {
	f, k := a.fit(z), len(z.members)
	blocks := make([]float64, k*k)
	for _, b := range f.blocks {
		blocks[b.From*k+b.To] = b.Mean
	}
	return func(i, j int32) float64 { return f.out[i] * f.in[j] * blocks[z.labels[i]*k+z.labels[j]] }
}
