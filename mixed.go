package tenmix

import (
	"context"
	"time"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
	"github.com/tenmix/tenmix/tensor"
)

// Mixed estimates each node's share in each community, for every mode of x.
//
// The rows of a mode's loadings lie in a simplex whose corners are its pure
// nodes, so a node's shares are its row in terms of the corners' rows.
func Mixed(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, mixed)
}

func mixed(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	d, err := decompose(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	fit, shares := d.newFit(MixedModel, opts.Method), make([]*membership.Shares, len(d.data.Sets))
	means := d.Next(tucker.Plan{}) // a community mean is the fit at a cell of pure nodes
	for s := range shares {
		set := &d.data.Sets[s]
		if shares[s], err = membership.Find(ctx, d.Decomposition, s, set); err != nil {
			return nil, err
		}
		means.Set(set, shares[s].Corners)
		fit.setShares(&fit.Modes[s], shares[s])
	}
	fit.Core = newCore(d.data, means.Values(ctx), func(s int) []string { return fit.Modes[s].Pure })
	if opts.NoErrors {
		return fit, nil
	}

	opts.Progress("finding standard errors")
	began := time.Now()
	misfit, err := membership.AddErrors(ctx, d.data, d.Decomposition, shares)
	if err != nil {
		return nil, err
	}
	for s, found := range shares {
		fit.Modes[s].Errors, fit.Modes[s].Covariances = found.Errors.Dense(), found.Covariances.Dense()
	}
	if misfit || fit.Diagnostics.Has(RankElbow) {
		fit.Diagnostics.Note(Misfit, "", "the residuals hold more structure, not only noise, so the standard errors are only a rough guide, and may understate the error")
	}
	fit.ErrorsTook = time.Since(began)
	return fit, nil
}

func (f *Fit) setShares(m *ModeFit, shares *membership.Shares) {
	m.Memberships, m.Scales = shares.Dense(), shares.Scales
	var lone []int // pure nodes that have a direction of the loadings nearly to themselves
	for j, i := range shares.Pure {
		if m.Pure = append(m.Pure, m.Labels[i]); len(m.Labels) >= 4*m.Rank && linalg.SumOfSquares(shares.Corners.Row(j)) >= 0.9 {
			lone = append(lone, i)
		}
	}
	f.Diagnostics.WarnOfNodes(CutOffNodes, m.Name, m.Labels, shares.CutOff, "no link to any community, and so empty memberships")
	f.Diagnostics.WarnOfNodes(OpposedNodes, m.Name, m.Labels, shares.Opposed, "no positive weight on any pure node, and so the nearest shares that sum to 1")
	f.Diagnostics.WarnOfNodes(LoneCorner, m.Name, m.Labels, lone,
		message.Sprintf("a community with no other real member: a lone outlier, perhaps; check the data, or try {transform=log1p}"))
}
