package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// auto is the default estimator. It makes a rough fit with wild cells held in
// check, lets that fit's residuals choose the loss, and finishes under it.
func (p *problem) auto(ctx context.Context) (*tucker, error) {
	start, err := p.startOr(ctx, func() (*tucker, error) { return p.marginStart(ctx, p.ranks, p.tamed()) })
	if err != nil {
		return nil, err
	}
	var cautious loss
	if !p.sample().mostlyZero {
		if cautious, err = p.cautiousLoss(ctx, start, 0.5); err != nil {
			return nil, err
		}
	}
	t, err := p.roughFit(ctx, start, cautious)
	if err != nil {
		return nil, err
	}
	if l, err := p.robustLoss(ctx, t); err != nil {
		return nil, err
	} else if l.width != 0 {
		return p.robustFit(ctx, t, l)
	}
	if cautious.width != 0 { // the large residuals are not noise of a kind to discount
		if t, err = p.roughFit(ctx, t, loss{}); err != nil {
			return nil, err
		}
	}
	return p.solve(ctx, t, p.finalPlan(t.anchored, loss{}))
}

func (p *problem) finalPlan(anchored []bool, l loss) plan {
	return plan{ranks: p.ranks, anchored: anchored, loss: l, tolerance: p.Tolerance, sweeps: p.MaxSweeps}
}

// A candidate is a rough fit, and the variance of its residuals.
type candidate struct {
	*tucker
	variance float64
}

// roughFit anchors the sets that allow it. Where the anchored fit is weak or an
// anchor fails, the margins may have misled it, so the paper's start competes.
func (p *problem) roughFit(ctx context.Context, start *tucker, l loss) (*tucker, error) {
	best := func(anchored []bool, starts ...*tucker) (candidate, error) {
		const tolerance, maxSweeps = 0.01, 25
		var best candidate
		for _, start := range starts {
			pl := p.finalPlan(anchored, l)
			if anchored != nil || start.sweeps > 0 { // the paper's start gets all the sweeps it has there
				pl.sweeps = min(pl.sweeps, start.sweeps+maxSweeps)
			}
			if p.gaps == nil { // with gaps, what is left to converge would pass for a failing anchor
				pl.tolerance = max(pl.tolerance, tolerance)
			}
			if p.gaps == nil && l.width == 0 {
				// A sweep shrinks the next move by about the noise over the signal.
				pl.enough = func(t *tucker) bool {
					return t.moved < 0.5 && p.leastStrength(t, p.plainVariance(t)) > max(1, t.moved/(5*tolerance))
				}
			}
			t, err := p.solve(ctx, start, pl)
			if err != nil {
				return best, err
			}
			variance, err := p.variance(ctx, t)
			if err != nil {
				return best, err
			}
			// Fits that tie have found the same answer, and the first stands.
			if best.tucker == nil || variance < best.variance*(1-1e-9) {
				best = candidate{t, variance}
			}
		}
		return best, nil
	}

	first, err := best(p.allAnchored(), start)
	if err != nil {
		return nil, err
	}
	holds, err := p.anchorsHold(ctx, first)
	// Among few cells, what a wrong anchor leaves would itself pass for noise.
	plenty := p.observed > 20*p.parameters(p.ranks)+500
	if err != nil || plenty && !slices.Contains(holds, false) && p.leastStrength(first.tucker, first.variance) >= 1 {
		return first.tucker, err
	}
	hollow, err := p.hollowStart(ctx, p.ranks, l.width != 0)
	if err != nil {
		return nil, err
	}
	free, err := best(nil, hollow, first.tucker)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(holds, false) && p.gainIsNoise(first, free) {
		free.variance = math.Inf(1) // its directions may be noise, and so cannot fail an anchor
	}
	if holds, err = p.anchorsHold(ctx, free); err != nil || !slices.Contains(holds, true) {
		return free.tucker, err
	}
	last, err := best(holds, first.tucker, free.tucker)
	return last.tucker, err
}

// gainIsNoise reports whether a fit is better by no more than a direction of pure noise would make it.
func (p *problem) gainIsNoise(first, better candidate) bool {
	_, edge := p.noiseEdges(&p.sets[0], p.ranks, better.variance)
	return (first.variance-better.variance)*volume(p.sets) < edge*edge
}

// anchorsHold tests, for each set, whether forcing the constant vector into the
// span of its loadings costs no more fit than noise explains. Rows of memberships
// sum to 1, so it costs nothing unless the nodes differ in scale.
func (p *problem) anchorsHold(ctx context.Context, c candidate) ([]bool, error) {
	holds := make([]bool, len(p.sets))
	for s := range p.sets {
		set := &p.sets[s]
		y, anchor, variance := c.projections[s], set.anchor, c.variance*p.copies(set)
		if p.gaps != nil {
			var err error
			if y, anchor, err = p.evenProjection(ctx, c.tucker, set); err != nil {
				return nil, err
			}
			variance *= p.gaps.inflation(set)
		}
		r, cost := c.loadings(set).Cols, 0.0
		for i, anchor := range [][]float64{nil, anchor} {
			_, values, err := linalg.Leading(ctx, y, linalg.Subspace{Rank: r, Anchor: anchor})
			if err != nil {
				return nil, err
			}
			cost += sumOfSquares(values) * float64(1-2*i)
		}
		// Noise alone costs a variance for each of the constraints.
		holds[s] = cost <= variance*float64(2*max(0, set.active-r)+20)+1e-12*sumOfSquares(c.Core)
	}
	return holds, nil
}

// evenProjection returns a set's projection and anchor with their rows scaled
// so that all have the same noise, whatever their share of missing cells.
func (p *problem) evenProjection(ctx context.Context, t *tucker, set *nodeSet) (kernel.Matrix, []float64, error) {
	ys, err := projectEach(ctx, p.pseudo(t.model(), t.loss, nil), t.Factors, set.modes)
	if err != nil {
		return kernel.Matrix{}, nil, err
	}
	y, anchor := linalg.Beside(ys...), slices.Clone(set.anchor)
	for i, weight := range p.gaps.weights[set.modes[0]] {
		if weight > 0 {
			floats.Scale(1/math.Sqrt(weight), y.Row(i))
			anchor[i] /= math.Sqrt(weight)
		}
	}
	floats.Scale(1/linalg.Norm(anchor), anchor)
	return y, anchor, nil
}
