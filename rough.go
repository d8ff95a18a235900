package tenmix

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/linalg"
)

// A candidate is a rough fit, and the variance of its residuals.
type candidate struct {
	*tucker
	variance float64
}

// or returns the better of two. Fits that tie have found the same answer, and c stands.
func (c candidate) or(other candidate) candidate {
	if other.variance < c.variance*(1-1e-9) {
		return other
	}
	return c
}

// roughFit anchors the sets that allow it.
func (p *problem) roughFit(ctx context.Context, start *tucker, l loss) (*tucker, error) {
	first, err := p.candidate(ctx, start, p.allAnchored(), l)
	if err != nil {
		return nil, err
	}
	// Weak margins were enough after all, if the fit has kept their directions.
	first.doubtful = first.doubtful && (l.width != 0 || p.distance(first.tucker, start) > 0.7)
	holds, err := p.anchorsHold(ctx, first)
	if err != nil || !slices.Contains(holds, false) && p.isClear(ctx, first) {
		return first.tucker, err
	}
	free, err := p.freeCandidate(ctx, first.tucker, l)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(holds, false) && p.gainIsNoise(first, free) {
		free.variance = math.Inf(1) // its directions may be noise, and so cannot fail an anchor
	}
	// Without all the anchors no robust loss is used, so a cautious fit is only a start for least squares.
	if holds, err = p.anchorsHold(ctx, free); err != nil || !slices.Contains(holds, true) || l.width != 0 && slices.Contains(holds, false) {
		return free.tucker, err
	}
	if slices.Contains(holds, false) {
		if first, err = p.candidate(ctx, first.tucker, holds, l); err != nil {
			return nil, err
		}
	}
	last, err := p.candidate(ctx, free.tucker, holds, l)
	return first.or(last).tucker, err
}

// distance is the largest, over the sets that a has loadings for, between the spans of two fits' loadings.
func (p *problem) distance(a, b *tucker) (largest float64) {
	for s := range p.sets {
		if u := a.loadings(&p.sets[s]); u.Rows > 0 {
			largest = max(largest, linalg.Sines(u, b.loadings(&p.sets[s])))
		}
	}
	return largest
}

// isClear reports whether all of a fit's directions are surely the signal's. Among few
// cells none are: what a wrong fit leaves would itself pass for noise.
func (p *problem) isClear(ctx context.Context, c candidate) bool {
	const few = 30_000
	allowed := 0.0
	for _, set := range p.sets {
		allowed += anchorAllowance(set.active)
	}
	if c.doubtful || !(p.freedom(p.ranks) > max(few, 10*allowed) && p.clearness(c.tucker, c.variance) >= 1) {
		return false
	}
	// A fit can spend a free direction on the degrees, beside an anchor that then holds nothing.
	core, err := p.inCore(ctx, c.tucker)
	for s := range p.sets {
		if _, edge := p.noiseEdges(&p.sets[s], p.ranks, c.variance); err != nil || slices.Min(core.values[s]) < edge {
			return false
		}
	}
	return true
}

// freeCandidate fits without anchors. The margins may have misled the start, so the paper's competes.
func (p *problem) freeCandidate(ctx context.Context, start *tucker, l loss) (candidate, error) {
	free, err := p.candidate(ctx, start, nil, l)
	if err != nil {
		return free, err
	}
	passes, isClear := hollowPasses, p.gaps == nil && l.width == 0 && p.isClear(ctx, free)
	if isClear {
		passes = 8 // only a stronger direction could win, and those are found first
	}
	hollow, err := p.hollowStart(ctx, passes, l.width != 0)
	if err != nil || isClear && p.distance(hollow, free.tucker) < 0.3 { // it would lead to the same fit
		return free, err
	}
	other, err := p.candidate(ctx, hollow, nil, l)
	return other.or(free), err
}

// candidate makes a rough fit from a start.
func (p *problem) candidate(ctx context.Context, start *tucker, anchored []bool, l loss) (c candidate, err error) {
	const tolerance, maxSweeps = 0.01, 25
	pl := p.finalPlan(anchored, l)
	if anchored != nil || start.sweeps > 0 { // the paper's start gets all the sweeps it has there
		pl.sweeps = min(pl.sweeps, start.sweeps+maxSweeps)
	}
	if p.gaps == nil { // with gaps, what is left to converge would pass for a failing anchor
		pl.tolerance, pl.rough = max(pl.tolerance, tolerance), true
	}
	if p.gaps == nil && l.width == 0 {
		// A sweep shrinks the next move by about the noise over the signal.
		pl.enough = func(t *tucker) bool {
			return t.moved < 0.5 && p.clearness(t, p.plainVariance(t)) > max(1, t.moved/(5*tolerance))
		}
	}
	if c.tucker, err = p.solve(ctx, start, pl); err == nil {
		c.variance, err = p.variance(ctx, c.tucker)
	}
	return c, err
}

// gainIsNoise reports whether a fit is better by no more than a direction of pure noise would make it.
func (p *problem) gainIsNoise(first, better candidate) bool {
	_, edge := p.noiseEdges(&p.sets[0], p.ranks, better.variance)
	return (first.variance-better.variance)*volume(p.sets) < edge*edge
}
