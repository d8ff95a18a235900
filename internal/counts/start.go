package counts

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/tucker"
)

const (
	// startSteps is how many steps a start is given to show its worth.
	startSteps = 20
	// coreSteps is how many the core and the nodes take to follow each other.
	coreSteps = 5
)

// embeddings returns orthogonal fits of the events whose rows may start a fit, but no more than are asked for.
// Scaling by the nodes' sizes mostly helps, and can hide a structure that a few large nodes carry. So can direction.
func (d *Data) embeddings(ctx context.Context, ranks []int, most int) (fits []*tucker.Fit, err error) {
	const unscaled = 1e6
	if d, err = d.damped(ctx); err != nil {
		return nil, err
	}
	events, err := d.spectral(regularization).complete(ctx, d.pilot.Model(), nil)
	if err != nil {
		return nil, err
	}
	kinds := []completion{*events, *events}
	if kinds[1].spectral = d.spectral(unscaled); len(d.X.Nodes) > 0 && d.Mirrored == nil {
		events.symmetric = true
		kinds = slices.Insert(kinds, 1, *events)
	}
	for i, kind := range kinds[:min(most, len(kinds))] {
		t, err := kind.fit(ctx, kind.Pilot(ctx).Resized(ctx, ranks, d.Seed), i < len(kinds)-1)
		if err != nil {
			return nil, err
		}
		fits = append(fits, t)
	}
	return fits, nil
}

// start lets several compete by their likelihood: as many as cost next to nothing.
func (d *Data) start(ctx context.Context, ranks []int) (best *model, err error) {
	d.Progress("finding a start")
	const trifle, most = 2e6, 32 // products for a step of all the starts, which take a few milliseconds; and starts
	tries := int(min(most, math.Ceil(trifle/d.nonzero/float64(slices.Max(ranks)))+float64(len(d.X.Nodes)/2)))
	embeddings, err := d.embeddings(ctx, ranks, tries)
	if err != nil {
		return nil, err
	}
	highest, twins := math.Inf(-1), d.findTwins(ctx, embeddings[0])
	for try := range tries {
		clustering := kmeans.Problem{Seed: d.Seed + uint64(try), Initial: true}
		if try >= len(embeddings) {
			clustering.Restarts = 1
		}
		m, err := d.fromClusters(ctx, embeddings[try%len(embeddings)], twins, clustering)
		if err != nil {
			return nil, err
		}
		if err := m.climb(ctx, climb{steps: startSteps}); err != nil {
			return nil, err
		}
		likelihood, err := m.likelihood(ctx)
		if err != nil {
			return nil, err
		}
		if best == nil || likelihood > highest {
			best, highest = m, likelihood
		}
	}
	return best, nil
}

// fromClusters starts each node mostly in the cluster of its row's direction, and fits the core to that.
func (d *Data) fromClusters(ctx context.Context, t *tucker.Fit, twins *twins, clustering kmeans.Problem) (_ *model, err error) {
	const own = 0.7
	events, labels := make([]kernel.Matrix, len(d.Sets)), make([][]int, len(d.Sets))
	for s := range d.Sets {
		set := &d.Sets[s]
		u, sizes := t.Loadings(set), d.pilot.Loadings(set).Data
		if clustering.K = u.Cols; twins.follows(s) {
			labels[s] = twins.labels(labels[twins.first])
		} else if labels[s], err = clusterDirections(ctx, u, sizes, clustering); err != nil {
			return nil, err
		}
		events[s] = kernel.NewMatrix(u.Rows, u.Cols)
		for i, size := range sizes {
			if floats.AddConst(size*(1-own)/float64(u.Cols), events[s].Row(i)); labels[s][i] >= 0 {
				events[s].Row(i)[labels[s][i]] += size * own
			}
		}
	}
	m := d.newModel(events, d.pilot.Core[0])
	m.law, m.twins = d.pilot.law, twins
	return m, m.climb(ctx, climb{steps: coreSteps, holdsFactors: true})
}

// clusterDirections finds the centres among the larger nodes, whose rows are less noisy, and gives every node the nearest.
func clusterDirections(ctx context.Context, u kernel.Matrix, sizes []float64, p kmeans.Problem) ([]int, error) {
	rows, least := linalg.Clone(u), 0.0
	if positive := slices.DeleteFunc(slices.Clone(sizes), func(size float64) bool { return size == 0 }); len(positive) > 10*p.K {
		least = linalg.Quantile(positive, 0.25)
	}
	var larger []float64
	for i, size := range sizes {
		floats.Scale(1/(linalg.Norm(rows.Row(i))+leastRate), rows.Row(i))
		if size > 0 && size >= least {
			larger = append(larger, rows.Row(i)...)
		}
	}
	clusters, err := kmeans.Cluster(ctx, kernel.Over(larger, len(larger)/u.Cols, u.Cols), p)
	if err != nil {
		return nil, err
	}
	labels, scores := make([]int, u.Rows), linalg.Dots(ctx, rows, clusters.Centres)
	for i := range labels {
		for c := range p.K {
			scores.Row(i)[c] -= linalg.SumOfSquares(clusters.Centres.Row(c)) / 2
		}
		labels[i] = floats.MaxIdx(scores.Row(i))
	}
	return labels, nil
}
