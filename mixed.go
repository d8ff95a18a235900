package tenmix

import (
	"context"
	"time"

	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// Mixed estimates each node's share in each community, for every mode of x.
//
// Under [Auto] the shares, the scales and the core are themselves the fit, and
// [ModeFit.Shares] says what a share means. [Paper] and [HOSVD] write each row of the
// loadings in terms of the pure nodes' rows, and set negative weights to 0.
func Mixed(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, mixed)
}

func mixed(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	a, err := newAnalysis(ctx, x, opts, rank.Check)
	if err != nil {
		return nil, err
	}
	if err := a.chooseFamily(ctx); err != nil {
		return nil, err
	}
	if a.counts != nil {
		return a.mixedCounts(ctx)
	}
	if err := a.forShares(ctx); err != nil {
		return nil, err
	}
	return a.mixedGaussian(ctx)
}

func (a *analysis) mixedGaussian(ctx context.Context) (fit *Fit, err error) {
	fit = a.newOrthogonalFit(MixedModel)
	var sets []*membership.Shares
	var core []float64
	if a.opts.Method == Auto {
		sets, core, fit.Explained, err = membership.Constrain(ctx, a.Data, a.orthogonal)
	} else {
		sets, core, err = membership.Clip(ctx, a.Data, a.orthogonal)
	}
	if err != nil {
		return nil, err
	}
	misfit := false
	if began := time.Now(); !a.opts.NoErrors {
		a.Progress("finding standard errors")
		if misfit, err = membership.AddErrors(ctx, a.Data, a.orthogonal, sets); err != nil {
			return nil, err
		}
		fit.ErrorsTook = time.Since(began)
	}
	for s := range fit.Modes {
		if fit.Modes[s].Shares = ScaledMixture; fit.Modes[s].OneScale {
			fit.Modes[s].Shares = Mixture
		}
	}
	a.setShares(fit, sets, core, misfit)
	return fit, nil
}

func (a *analysis) mixedCounts(ctx context.Context) (*Fit, error) {
	found, err := a.fitCounts(ctx)
	if err != nil {
		return nil, err
	}
	fit := a.newCountFit(MixedModel, found)
	for s := range fit.Modes {
		if fit.Modes[s].Shares, fit.Modes[s].OneScale = PartOfCounts, found.OneScale; found.OneScale {
			fit.Modes[s].Shares = Mixture
		}
	}
	orthogonal, err := found.Orthogonal(ctx)
	if err != nil {
		return nil, err
	}
	a.setLoadings(fit, orthogonal)
	a.setShares(fit, found.Sets, found.Core, found.Misfit)
	return fit, nil
}

func (a *analysis) setShares(fit *Fit, sets []*membership.Shares, core []float64, misfit bool) {
	say := &fit.Diagnostics
	for s, shares := range sets {
		m := &fit.Modes[s]
		m.Memberships, m.Scales = shares.Dense(), shares.Scales
		if m.Rank > 1 {
			say.Add(m.Shares.note(m.Name))
		}
		for _, i := range shares.Pure {
			m.Pure = append(m.Pure, m.Labels[i])
		}
		if !a.opts.NoErrors {
			m.Errors, m.Covariances = shares.Errors.Dense(), shares.Free.Covariances.Dense()
		}
		if !a.opts.NoErrors && a.opts.Method == Auto {
			m.Weights = shares.Free.Weights.Dense()
		}
		say.WarnOfNodes(CutOffNodes, m.Name, m.Labels, shares.CutOff, "no link to any community, and so empty memberships")
		say.WarnOfNodes(OpposedNodes, m.Name, m.Labels, shares.Opposed, "no positive weight on any community, and so a scale of 0")
		say.WarnOfNodes(LoneCorner, m.Name, m.Labels, shares.Lone,
			message.Sprintf("a community with no other real member: a lone outlier, perhaps; check the data, or try {transform=log1p}"))
	}
	fit.Core = a.newCore(core, func(s int) []string { return fit.Modes[s].Pure })
	if !a.opts.NoErrors && (misfit || say.Has(RankMarked) || say.Has(RankElbow)) {
		say.Note(Misfit, "", "the residuals hold more structure, not only noise, so the standard errors are only a rough guide, and may understate the error")
	}
}
