package tucker

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
)

// DefaultTolerance is the move of a subspace that ends the sweeps.
const DefaultTolerance = 1e-6

// An Estimator fits the data at given ranks, from the start to the end.
type Estimator struct {
	Sweeper
	Ranks     []int // by mode
	Tolerance float64
	MaxSweeps int
	Start     []kernel.Matrix // by set, loadings to begin at; nil for the method's own
	// OneScaleOnly has [Estimator.Auto] stop at its initial fit if the nodes of any set differ in scale.
	OneScaleOnly bool
}

// A Method is one of an estimator's ways to a fit.
type Method func(*Estimator, context.Context) (*Fit, error)

// A Decomposition is the finished fit that every model starts from.
type Decomposition struct {
	*Fit
	Ordered   *Fit    // the same fit as the user sees it
	Variance  float64 // of a cell's noise
	Explained float64
}

// Decompose runs a method, and measures its fit.
func (est *Estimator) Decompose(ctx context.Context, method Method) (d *Decomposition, err error) {
	d = new(Decomposition)
	if d.Fit, err = method(est, ctx); err != nil || est.OneScaleOnly && slices.Contains(d.OneScale, false) {
		return d, err
	}
	if linalg.Norm(d.Core) == 0 { // as when tied modes have edges only from one group to another
		return nil, message.DataErrorf(message.NothingExplained, "no fit of these ranks explains anything; raise {ranks}, or leave out {nodes}")
	}
	if d.Ordered, err = d.Canonical(ctx); err != nil {
		return nil, err
	}
	if d.Sweeps == 0 { // the unfoldings' singular vectors are already in their order
		d.Ordered.LowRank = d.LowRank
	}
	d.Variance, d.Explained, err = d.residual(ctx)
	return d, err
}

// Auto is the default estimator. It makes an initial fit with wild cells held in
// check, lets that fit's residuals choose the loss, and finishes under it.
func (est *Estimator) Auto(ctx context.Context) (*Fit, error) {
	start, err := est.startOr(ctx, func() (*Fit, error) { return est.marginStart(ctx, est.Ranks, StartingCells(ctx, est.Data)) })
	if err != nil {
		return nil, err
	}
	var cautious Loss
	if !est.Sample(ctx).MostlyZero {
		if cautious, err = start.CautiousLoss(ctx, 0.5); err != nil {
			return nil, err
		}
	}
	if cautious.Width != 0 {
		if hubs, err := est.hubFit(ctx, start); err != nil {
			return nil, err
		} else if hubs != nil {
			start, cautious = hubs, Loss{}
		}
	}
	t, err := est.initialFit(ctx, start, cautious)
	if err != nil || est.OneScaleOnly && slices.Contains(t.OneScale, false) {
		return t, err
	}
	if l, err := est.robustLoss(ctx, t); err != nil {
		return nil, err
	} else if l.Width != 0 {
		return est.robustFit(ctx, t, l)
	}
	if cautious.Width != 0 { // the large residuals are not noise of a kind to discount
		if t, err = est.initialFit(ctx, t, Loss{}); err != nil {
			return nil, err
		}
	}
	pl := est.finalPlan(t.OneScale, Loss{})
	pl.extrapolates = est.Missing == nil
	return est.Solve(ctx, t, pl)
}

func (est *Estimator) finalPlan(oneScale []bool, l Loss) Plan {
	return Plan{Ranks: est.Ranks, OneScale: oneScale, Loss: l, Tolerance: est.Tolerance, Sweeps: est.MaxSweeps}
}

// WithIntercepts is the method that goes on from a fit, with an intercept in each of the given sets.
func WithIntercepts(t *Fit, oneScale []bool) Method {
	return func(est *Estimator, ctx context.Context) (*Fit, error) {
		pl := est.finalPlan(oneScale, t.Loss)
		pl.Sweeps, pl.extrapolates = t.Sweeps+est.MaxSweeps, est.Missing == nil
		return est.Solve(ctx, t.Resized(ctx, est.Ranks, est.Seed), pl)
	}
}

// Paper is the estimator of Agterberg and Zhang.
func (est *Estimator) Paper(ctx context.Context) (*Fit, error) {
	start, err := est.startOr(ctx, func() (*Fit, error) { return est.hollowStart(ctx, hollowPasses, false) })
	if err != nil {
		return nil, err
	}
	pl := est.finalPlan(nil, Loss{})
	pl.literal = true
	return est.Solve(ctx, start, pl)
}
