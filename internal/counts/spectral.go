package counts

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/selection"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A spectral is the events over the roots of their nodes' sizes, which evens their noise. Least
// squares on those is Pearson's approximation to the likelihood, and has no local optima to speak of.
type spectral struct {
	*Data
	weights [][]float64 // by set and node
	split   store.Split
	crowded *store.List // the cells, 0 or not, among hubs
}

// regularization is the part of the mean size that is added to each node's, so that the smallest do not lead.
const regularization = 0.3

// Folds returns those by which the ranks are chosen. All the events of a cell are held out together,
// and in a network so are all the layers of a pair, or bursts and lasting edges would pass for structure.
func (d *Data) Folds(ctx context.Context) (_ selection.Folds, err error) {
	if d, err = d.damped(ctx); err != nil {
		return nil, err
	}
	sp := d.spectral(regularization)
	if sp.split = store.NewSplit(d.X.Shape(), d.Mirrored, selection.Seed); len(d.X.Nodes) > 0 {
		sp.split = store.NewSplit(d.X.Shape(), d.X.Nodes, selection.Seed).Along(d.X.Nodes)
	}
	if d.masksObserved {
		return sp, nil
	}
	// A rate of a quarter adds a sixteenth to the noise of the cells that are kept, if 0 stands in for it.
	bound := 0.25
	if len(d.X.Nodes) > 0 {
		bound *= math.Pow(float64(len(d.X.Modes[d.X.Nodes[0]].Labels)), 2) / d.X.Size()
	}
	sizes := make([][]float64, len(d.X.Modes))
	for k, factor := range d.pilot.Factors {
		sizes[k] = factor.RawMatrix().Data
	}
	sp.crowded, err = d.X.Heaviest(ctx, sizes, bound/d.pilot.Core[0], 4*int(d.nonzero))
	return sp, err
}

// spectral adds the given part of the mean size to each node's.
func (d *Data) spectral(added float64) *spectral {
	sp := &spectral{Data: d}
	for s, set := range d.Sets {
		weights := slices.Clone(d.pilot.Loadings(&d.Sets[s]).Data)
		for i, size := range weights {
			weights[i] = 1 / math.Sqrt(size+added/float64(set.Active))
		}
		sp.weights = append(sp.weights, weights)
	}
	return sp
}

// scaled multiplies each row of t's loadings by its weight, or if asked divides it.
func (sp *spectral) scaled(t *tucker.Fit, divide bool) *store.LowRank {
	t = t.Next(tucker.Plan{})
	for s, weights := range sp.weights {
		if divide {
			weights = inverses(weights)
		}
		t.Set(&sp.Sets[s], linalg.ScaledRows(t.Loadings(&sp.Sets[s]), weights))
	}
	return &t.LowRank
}

// Cells implements [selection.Folds].
func (sp *spectral) Cells() float64 { return sp.nonzero }

// Pilot implements [selection.Folds].
func (sp *spectral) Pilot(context.Context) *tucker.Fit {
	t := tucker.New(sp.Data.Data)
	t.Core, t.Factors = slices.Clone(sp.pilot.Core), sp.scaled(sp.pilot.Fit, false).Factors
	for s := range sp.Sets {
		u := t.Loadings(&sp.Sets[s]).Data
		length := linalg.Norm(u)
		floats.Scale(1/length, u)
		t.Core[0] *= math.Pow(length, float64(len(sp.Sets[s].Modes)))
	}
	return t
}

// Round implements [selection.Folds].
func (sp *spectral) Round(ctx context.Context, fold int, pilot, start *tucker.Fit) (train *tucker.Fit, test []float64, err error) {
	rates := sp.scaled(pilot, true)
	kept, err := sp.complete(ctx, rates, sp.split.Training(fold))
	if err != nil {
		return nil, nil, err
	}
	if train, err = kept.fit(ctx, start, len(pilot.Core) == 1); err != nil {
		return nil, nil, err
	}
	held, err := sp.complete(ctx, rates, sp.split.Testing(fold))
	if err != nil {
		return nil, nil, err
	}
	g, err := held.gradient(ctx, train)
	if err != nil {
		return nil, nil, err
	}
	return train, g.Core, nil
}

// OfCounts implements [selection.Folds].
func (*spectral) OfCounts() bool { return true }
