package tenmix

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// residualSquares makes a pass for the sum of the squared residuals, softened to a width.
func (p *problem) residualSquares(ctx context.Context, fit *tensor.LowRank, width float64) (float64, error) {
	squares, err := p.x.View(tensor.View{Fit: fit, Width: width, Room: &p.room}).Squares(ctx)
	if err != nil {
		return 0, err
	}
	return linalg.Sum(squares[0]), nil
}

// rest is the sum of a fit's squared residuals, softened to a width. Least squares
// on all the cells needs no pass for it.
func (p *problem) rest(ctx context.Context, t *tucker, width float64) (float64, error) {
	if p.gaps == nil && t.loss.width == 0 {
		return max(0, p.total-sumOfSquares(t.Core)), nil
	}
	if p.gaps == nil && width == 0 && p.total-sumOfSquares(t.Core) > 1e-6*p.total {
		// The rest is what lies outside the loadings, and the core's distance from least squares.
		best := t.next(plan{})
		err := best.fitCore(ctx, p.x.ProjectorIn(&p.room))
		return max(0, p.total-sumOfSquares(best.Core)) + math.Pow(floats.Distance(best.Core, t.Core, 2), 2), err
	}
	return p.residualSquares(ctx, t.model(), width)
}

// variance estimates the noise variance of a cell, as the fit's loss sees it.
func (p *problem) variance(ctx context.Context, t *tucker) (float64, error) {
	rest, err := p.rest(ctx, t, t.loss.width)
	return rest / (t.loss.steepness() * t.loss.steepness()) / p.freedom(t.Ranks()), err
}

// residual returns the variance of a finished fit, and the share of the sum of
// squares that it accounts for. It brings the slope of the loss up to date.
func (p *problem) residual(ctx context.Context, t *tucker) (variance, explained float64, err error) {
	rest, err := p.rest(ctx, t, 0)
	if variance = rest / p.freedom(p.ranks); t.loss.width != 0 {
		residuals := p.sample().residuals(t)
		t.loss, variance = softened(residuals, t.loss.width)
	}
	return variance, max(0, 1-rest/p.total), err
}

// freedom is the residuals' degrees of freedom.
func (p *problem) freedom(ranks []int) float64 { return max(1, p.observed-p.parameters(ranks)) }

// spread is the sd of an entry of a set's projection, given the variance of a cell.
func (p *problem) spread(set *nodeSet, variance float64) float64 {
	return math.Sqrt(variance * p.copies(set) * volume(p.sets) / p.observed)
}

// noiseEdges returns the largest singular value that noise gives a set's
// projection: with the other loadings held, and when they too adapt to the noise.
func (p *problem) noiseEdges(set *nodeSet, ranks []int, variance float64) (held, adapted float64) {
	held = math.Sqrt(float64(set.active)) + math.Sqrt(float64(len(set.modes)*productOfOthers(ranks, set.modes[0])))
	for _, other := range p.sets {
		adapted += float64(len(other.modes)) * math.Sqrt(float64(other.active))
	}
	sd := p.spread(set, variance)
	return sd * held, sd * max(held, adapted)
}

// trusted is the least singular value that can be trusted in a set:
// 3 times the noise of its rows, and clear of anything a fit finds in noise alone.
func (p *problem) trusted(set *nodeSet, ranks []int, variance float64) float64 {
	held, adapted := p.noiseEdges(set, ranks, variance)
	return max(3*held, 1.25*adapted)
}

// isUneven reports whether what the fit leaves of some projection is far above
// even noise of the residuals' variance, which then is no yardstick for its strength.
func (p *problem) isUneven(t *tucker, variance float64) bool {
	for s, y := range t.projections {
		sd := p.spread(&p.sets[s], variance)
		if y.Rows > 0 && sumOfSquares(y.Data)-sumOfSquares(t.values[s]) > 5*sd*sd*float64(len(y.Data)) {
			return true
		}
	}
	return false
}

// clearness is the weakest free direction of all over the least that can be trusted.
func (p *problem) clearness(t *tucker, variance float64) float64 {
	least := math.Inf(1)
	for s := range p.sets {
		for _, value := range t.values[s][t.firstFree(s):] {
			least = min(least, value/p.trusted(&p.sets[s], t.Ranks(), variance))
		}
	}
	return least
}

// inCore returns t with the core's own singular values, among which the anchor's is not set apart.
func (p *problem) inCore(ctx context.Context, t *tucker) (*tucker, error) {
	core := t.next(plan{})
	for s := range p.sets {
		if _, err := core.axes(ctx, s, &p.sets[s]); err != nil {
			return nil, err
		}
	}
	return core, nil
}

// plainVariance is the mean square that a fit leaves, without a pass. It is
// exact for least squares on all the cells.
func (p *problem) plainVariance(t *tucker) float64 {
	return max(0, p.total/p.observed-sumOfSquares(t.Core)/volume(p.sets))
}
