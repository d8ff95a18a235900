package tenmix

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/counts"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/selection"
	"github.com/tenmix/tenmix/internal/tucker"
)

var tuckerMethods = map[Method]tucker.Method{Auto: (*tucker.Estimator).Auto, Paper: (*tucker.Estimator).Paper, HOSVD: (*tucker.Estimator).HOSVD}

// decompose chooses any ranks that are open, and makes the orthogonal fit.
func (a *analysis) decompose(ctx context.Context) error {
	err := a.chooseRanks(func() (*selection.Choice, error) {
		if a.opts.Method == Paper {
			return selection.ByElbow(ctx, &a.Sweeper, a.given)
		}
		return selection.ByHeldOutLoss(ctx, &a.Sweeper, selection.Squares(&a.Sweeper), a.given)
	})
	if err == nil {
		a.orthogonal, err = a.Decompose(ctx, tuckerMethods[a.opts.Method])
	}
	return err
}

// checkSupport refuses given ranks that the data do not have, and lowers chosen ones:
// as they are chosen one by one, they may not go together.
func (a *analysis) checkSupport(ctx context.Context) error {
	for {
		held, err := a.orthogonal.SupportedRanks(ctx)
		if err != nil {
			return err
		}
		lowered := false
		for s, set := range a.Sets {
			if a.isOpen(s) && held[s] < a.Ranks[set.Modes[0]] {
				for _, k := range set.Modes {
					a.Ranks[k], lowered = held[s], true
				}
			}
		}
		if !lowered {
			return a.CheckSupport(held)
		}
		if a.orthogonal, err = a.Decompose(ctx, tuckerMethods[a.opts.Method]); err != nil {
			return err
		}
	}
}

// forShares readies an orthogonal fit for memberships. Rows that lie in no cone need a simplex,
// whose intercept holds no signal: r communities then span r - 1 directions.
func (a *analysis) forShares(ctx context.Context) (err error) {
	oneScale := slices.Clone(a.orthogonal.OneScale)
	for s := range a.Sets {
		if a.opts.Method != Auto || oneScale[s] || !a.hasSignal(s) {
			continue
		}
		if inCone, err := membership.InCone(ctx, a.Data, a.orthogonal, s); err != nil {
			return err
		} else if !inCone {
			oneScale[s], a.centred = true, append(a.centred, s)
		}
	}
	// A rank that was given may be one more than the directions.
	if err := a.checkSupport(ctx); err != nil && (a.centred != nil || a.opts.Method != Auto || !a.isCentred(ctx)) {
		return err
	}
	if a.centred == nil {
		return nil
	}
	for _, s := range a.centred {
		for _, k := range a.Sets[s].Modes {
			if a.isOpen(s) {
				a.Ranks[k]++
			}
		}
	}
	a.orthogonal, err = a.Decompose(ctx, tucker.WithIntercepts(a.orthogonal.Fit, oneScale))
	return err
}

// hasSignal reports whether a set is to have more than one community, or has a direction that held-out cells bear out.
func (a *analysis) hasSignal(s int) bool {
	return a.Ranks[a.Sets[s].Modes[0]] > 1 || a.isOpen(s) && a.choice.Curves[s].Bears(0)
}

// isCentred reports whether each direction of the fit that the data do not support is an intercept.
func (a *analysis) isCentred(ctx context.Context) bool {
	held, err := a.orthogonal.SupportedRanks(ctx)
	for s := range held {
		spectrum := a.orthogonal.Spectra[s]
		if r := len(spectrum); held[s] < r {
			if !a.orthogonal.OneScale[s] || held[s] < r-1 || spectrum[0] > 1e-6*slices.Max(spectrum) {
				return false
			}
			a.centred = append(a.centred, s)
		}
	}
	return err == nil
}

// newOrthogonalFit is [analysis.newFit] for the Gaussian family.
func (a *analysis) newOrthogonalFit(model Model) *Fit {
	fit, d := a.newFit(model), a.orthogonal
	fit.Explained, fit.Sweeps, fit.Converged = d.Explained, d.Sweeps, d.Converged
	if fit.Noise = new(Noise); d.Loss.Width != 0 {
		fit.Noise.Width, fit.Noise.Slope = a.InUnits(d.Loss.Width)[0], d.Loss.Steepness()
	}
	a.setLoadings(fit, d.Ordered)
	for s := range a.Sets {
		m := &fit.Modes[s]
		if m.OneScale = d.OneScale[s]; !a.isOpen(s) {
			_, edge := a.NoiseEdges(&a.Sets[s], a.Ranks, d.Variance)
			m.NoiseEdge = a.InUnits(edge)[0]
		}
	}
	a.describe(fit)
	return fit
}

// fitCounts fits mixed memberships in the family of counts.
func (a *analysis) fitCounts(ctx context.Context) (*counts.Fit, error) {
	settings := counts.Settings{Ranks: a.Ranks, Tolerance: a.opts.Tolerance, MaxSweeps: a.opts.MaxSweeps}
	var err error
	if settings.Start, err = a.startingRows(func(m *ModeFit) *mat.Dense { return m.Memberships }); err != nil {
		return nil, err
	}
	for s, set := range a.Sets {
		if r := a.Ranks[set.Modes[0]]; r > set.Active {
			return nil, message.DataErrorf(RankTooHigh, "only %d nodes of mode %q have data, too few for rank %d; lower {ranks}", set.Active, a.Sets[s].Name, r)
		}
	}
	return a.counts.Mixed(ctx, settings)
}

// newCountFit is [analysis.newFit] for the family of counts.
func (a *analysis) newCountFit(model Model, found *counts.Fit) *Fit {
	fit := a.newFit(model)
	fit.Explained, fit.Sweeps, fit.Converged = found.Explained, found.Sweeps, found.Converged
	if !fit.Converged {
		fit.Diagnostics.Warn(NotConverged, "", "not converged: the likelihood was still rising in sweep %d; raise {max-sweeps}, or lower {ranks}", fit.Sweeps)
	}
	if found.Burst > 1.5 {
		fit.Diagnostics.Note(Bursts, "", "the counts come in bursts of about %.2g, so a large cell weighs less than as many single counts", a.InUnits(found.Burst * found.Unit)[0])
	}
	for s, shares := range found.Sets {
		fit.Modes[s].Scales, fit.Modes[s].EventScales = shares.Scales, found.EventScales[s]
	}
	fit.Noise = &Noise{Unit: a.InUnits(found.Unit)[0], Burst: found.Burst, Binary: found.Binary, Core: found.Events}
	return fit
}
