package tucker

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/linalg"
)

// A candidate is an initial fit, and the variance of its residuals.
type candidate struct {
	*Fit
	variance float64
}

// or returns the better of two. Fits that tie have found the same answer, and c stands.
func (c candidate) or(other candidate) candidate {
	if other.variance < c.variance*(1-1e-9) {
		return other
	}
	return c
}

// initialFit gives an intercept to the sets that allow it.
func (est *Estimator) initialFit(ctx context.Context, start *Fit, l Loss) (*Fit, error) {
	first, err := est.candidate(ctx, start, AllIntercepts(est.Data), l)
	if err != nil {
		return nil, err
	}
	// Weak margins were enough after all, if the fit has kept their directions.
	first.weakStart = first.weakStart && (l.Width != 0 || est.distance(ctx, first.Fit, start) > 0.7)
	holds, err := est.interceptsHold(ctx, first)
	if err != nil || !slices.Contains(holds, false) && est.isWellSeparated(ctx, first) {
		return first.Fit, err
	}
	free, err := est.freeCandidate(ctx, first.Fit, l)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(holds, false) && est.gainIsNoise(first, free) {
		free.variance = math.Inf(1) // its directions may be noise, and so cannot fail an intercept
	}
	// Without all the intercepts no robust loss is used, so a cautious fit is only a start for least squares.
	if holds, err = est.interceptsHold(ctx, free); err != nil || !slices.Contains(holds, true) || l.Width != 0 && slices.Contains(holds, false) {
		return free.Fit, err
	}
	if slices.Contains(holds, false) {
		if first, err = est.candidate(ctx, first.Fit, holds, l); err != nil {
			return nil, err
		}
	}
	last, err := est.candidate(ctx, free.Fit, holds, l)
	return first.or(last).Fit, err
}

// distance is the largest, over the sets that a has loadings for, between the spans of two fits' loadings.
func (est *Estimator) distance(ctx context.Context, a, b *Fit) (largest float64) {
	for s := range est.Sets {
		if u := a.Loadings(&est.Sets[s]); u.Rows > 0 {
			largest = max(largest, linalg.Sines(ctx, u, b.Loadings(&est.Sets[s])))
		}
	}
	return largest
}

// isWellSeparated reports whether all of a fit's directions are surely the signal's. Among few
// cells none are: what a wrong fit leaves would itself pass for noise.
func (est *Estimator) isWellSeparated(ctx context.Context, c candidate) bool {
	const few = 30_000
	allowed := 0.0
	for _, set := range est.Sets {
		allowed += InterceptAllowance(set.Active)
	}
	if c.weakStart || !(est.Freedom(est.Ranks) > max(few, 10*allowed) && c.signalToNoise(c.variance) >= 1) {
		return false
	}
	// A fit can spend a free direction on the degrees, beside an intercept that then holds nothing.
	core, err := c.InCore(ctx)
	for s := range est.Sets {
		if _, edge := est.NoiseEdges(&est.Sets[s], est.Ranks, c.variance); err != nil || slices.Min(core.Spectra[s]) < edge {
			return false
		}
	}
	return true
}

// freeCandidate fits without intercepts. The margins may have misled the start, so the paper's competes.
func (est *Estimator) freeCandidate(ctx context.Context, start *Fit, l Loss) (candidate, error) {
	free, err := est.candidate(ctx, start, nil, l)
	if err != nil {
		return free, err
	}
	passes, isWellSeparated := hollowPasses, est.Missing == nil && l.Width == 0 && est.isWellSeparated(ctx, free)
	if isWellSeparated {
		passes = 8 // only a stronger direction could win, and those are found first
	}
	hollow, err := est.hollowStart(ctx, passes, l.Width != 0)
	if err != nil || isWellSeparated && est.distance(ctx, hollow, free.Fit) < 0.3 { // it would lead to the same fit
		return free, err
	}
	other, err := est.candidate(ctx, hollow, nil, l)
	return other.or(free), err
}

// candidate makes an initial fit from a start.
func (est *Estimator) candidate(ctx context.Context, start *Fit, oneScale []bool, l Loss) (c candidate, err error) {
	const tolerance, maxSweeps = 0.01, 25
	pl := est.finalPlan(oneScale, l)
	if oneScale != nil || start.Sweeps > 0 { // the paper's start gets all the sweeps it has there
		pl.Sweeps = min(pl.Sweeps, start.Sweeps+maxSweeps)
	}
	if est.Missing == nil { // with missing cells, what is left to converge would pass for a failing intercept
		pl.Tolerance, pl.initial = max(pl.Tolerance, tolerance), true
	}
	if est.Missing == nil && l.Width == 0 {
		// A sweep shrinks the next move by about the noise over the signal.
		pl.enough = func(t *Fit) bool {
			return t.Moved < 0.5 && t.signalToNoise(t.plainVariance()) > max(1, t.Moved/(5*tolerance))
		}
	}
	if c.Fit, err = est.Solve(ctx, start, pl); err == nil {
		c.variance, err = c.Fit.variance(ctx)
	}
	return c, err
}

// gainIsNoise reports whether a fit is better by no more than a direction of pure noise would make it.
func (est *Estimator) gainIsNoise(first, better candidate) bool {
	_, edge := est.NoiseEdges(&est.Sets[0], est.Ranks, better.variance)
	return (first.variance-better.variance)*est.Volume() < edge*edge
}
