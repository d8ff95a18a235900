package tucker

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// undoRates corrects loadings that were found with 0 in the missing cells, and so have
// each row shrunk by its node's rate.
func (t *Fit) undoRates(ctx context.Context) error {
	for s := range t.data.Sets {
		set := &t.data.Sets[s]
		u := t.Loadings(set)
		u, _, err := linalg.Leading(ctx, linalg.ScaledRows(u, t.data.Missing.Weights[set.Modes[0]]), linalg.Subspace{Rank: u.Cols})
		if err != nil {
			return err
		}
		t.Set(set, u)
	}
	return nil
}

// Pseudo projects the fit plus its residuals, shrunk by the loss, weighted by
// the split, and scaled up to make good those that are missing. A nil fit is 0.
// It takes over the memory of the last such projector.
func Pseudo(ctx context.Context, d *observed.Data, fit *store.LowRank, l Loss, split *store.Split) store.Projector {
	if fit == nil && l.Width == 0 && split == nil && d.Missing == nil {
		return d.X.ProjectorIn(&d.Workspace)
	}
	project := d.X.View(ctx, store.View{Fit: fit, Width: l.Width, Split: split, Workspace: &d.Workspace}).Projector()
	scale := 1 / l.Steepness()
	if d.Missing != nil {
		scale /= d.Missing.Rate
	}
	// In a fold of few cells, those of rarely seen nodes would stand out as spikes.
	byNode := d.Missing != nil && split == nil
	if byNode {
		project = mapFactors(project, func(u *mat.Dense, k int) *mat.Dense {
			return linalg.ScaledRows(kernel.From(u), d.Missing.Weights[k]).Dense()
		})
	}
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		y, err := project(ctx, factors, k)
		if err != nil {
			return nil, err
		}
		if byNode {
			y = linalg.ScaledRows(kernel.From(y), d.Missing.Weights[k]).Dense()
		}
		if floats.Scale(scale, kernel.From(y).Data); fit != nil {
			fit.AddProjection(ctx, y, factors, k)
		}
		return y, nil
	}
}

// mapFactors projects on a function of the factors. It maps each only once, so
// that passes are still shared.
func mapFactors(project store.Projector, f func(u *mat.Dense, k int) *mat.Dense) store.Projector {
	var from, to [store.MaxOrder]*mat.Dense
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		for m, u := range factors {
			if m != k && u != from[m] {
				from[m], to[m] = u, f(u, m)
			}
		}
		return project(ctx, to[:len(factors)], k)
	}
}
