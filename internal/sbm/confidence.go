package sbm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/partition"
)

// conclude settles the model, which stands at the first of some peaks, and
// gives each node a confidence that covers them all. The caller checks ctx.
func (r *searcher) conclude(ctx context.Context, peaks []Partition) Partition {
	z := r.refine(ctx, r.Search)
	r.sample(ctx, &z)
	z.allowFor(peaks)
	return z
}

// sample replaces the mean-field probabilities of z, which are too sure, by the means of a Gibbs sampler.
// All nodes are drawn at once, which is exact on a tree. The affinities follow the draws.
func (r *searcher) sample(ctx context.Context, z *Partition) {
	const (
		fewest, most = 10, 100 // draws
		sure         = 0.99    // a mean confidence that sampling would hardly lower
	)
	draws := min(r.tries(z.K, 1), most)
	if draws < fewest && linalg.Sum(z.Confidence) > sure*float64(r.nodes) {
		return
	}
	draws = max(draws, fewest)
	means := kernel.NewMatrix(r.nodes, z.K)
	r.infer(ctx)
	for draw := 0; draw < draws && ctx.Err() == nil; draw++ {
		eachRun(ctx, r.nodes, len(means.Data), func(from, to int) {
			random := rand.New(rand.NewPCG(r.Seed+uint64(draw), uint64(from)))
			for i := from; i < to; i++ {
				p, u, c := r.next.Row(i), random.Float64(), 0
				for ; c < len(p)-1 && u >= p[c]; c++ {
					u -= p[c]
				}
				clear(p)
				p[c] = 1
			}
		})
		r.step(ctx, true)
		r.infer(ctx)
		for i := range means.Rows {
			floats.AddScaled(means.Row(i), 1/float64(draws), r.next.Row(i))
		}
	}
	for i, label := range z.Labels {
		z.Confidence[i] = min(1, means.Row(i)[label])
	}
}

// allowFor averages each node's confidence over some peaks, the first of which led to z. A rival counts
// by the chance that another sample of nodes would prefer it, as in Vuong's test.
func (z *Partition) allowFor(peaks []Partition) {
	kept, total := make([]float64, len(z.Labels)), 0.0
	for _, rival := range peaks {
		lead, squares := max(0, peaks[0].evidence()-rival.evidence()), 0.0
		for i, fit := range rival.Fits {
			squares += (fit - peaks[0].Fits[i]) * (fit - peaks[0].Fits[i])
		}
		weight := math.Erfc(lead / math.Sqrt(2*squares+1))
		total += weight
		hosts := rival.within(z)
		for i, label := range rival.Labels {
			if hosts[label] == z.Labels[i] {
				kept[i] += weight
			} else {
				kept[i] += weight * (1 - rival.Confidence[i])
			}
		}
	}
	for i := range kept {
		if total > 0 {
			z.Confidence[i] = min(z.Confidence[i], kept[i]/total)
		}
	}
}

// DoubtCutOff lowers to its community's share of the nodes the confidence of a node with no path
// to the largest part of that community, and returns such nodes. Nothing ties them to it.
func (c *Counts) DoubtCutOff(z *Partition) (cutOff []int) {
	if z.K == 1 || slices.ContainsFunc(c.views, func(v view) bool { return v.negative }) { // negative edges tie nodes too
		return nil
	}
	var parts Partition
	parts.Labels, parts.K = c.pool.components()
	homes, sizes := z.within(&parts), partition.Sizes(z.Labels, z.K)
	for i, label := range z.Labels {
		if parts.Labels[i] != homes[label] {
			cutOff, z.Confidence[i] = append(cutOff, i), min(z.Confidence[i], float64(sizes[label])/float64(c.nodes))
		}
	}
	return cutOff
}
