package tenmix

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/tensor"
)

// variance estimates the noise variance of a cell, as the fit's loss sees it.
func (p *problem) variance(ctx context.Context, t *tucker) (float64, error) {
	rest := p.total - sumOfSquares(t.Core)
	if p.gaps != nil || t.loss.width != 0 {
		squares, err := p.x.View(tensor.View{Fit: t.model(), Width: t.loss.width}).Squares(ctx)
		if err != nil {
			return 0, err
		}
		rest = sum(squares[0]) / (t.loss.steepness() * t.loss.steepness())
	}
	return max(0, rest) / p.freedom(t.Ranks()), nil
}

// residual returns the variance of a finished fit, and the share of the sum of
// squares that it accounts for.
func (p *problem) residual(ctx context.Context, t *tucker) (variance, explained float64, err error) {
	rest := p.total - sumOfSquares(t.Core)
	if p.gaps != nil || t.loss.width != 0 {
		squares, err := p.x.View(tensor.View{Fit: t.model()}).Squares(ctx)
		if err != nil {
			return 0, 0, err
		}
		rest = sum(squares[0])
	}
	if variance = max(0, rest) / p.freedom(p.ranks); t.loss.width != 0 {
		_, residuals := p.sample().residuals(t)
		_, variance = softened(residuals, t.loss.width)
	}
	return variance, min(1, max(0, 1-rest/p.total)), nil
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

// strength is a set's weakest direction over the least that can be trusted:
// 3 times the noise of its rows, and clear of anything a fit finds in noise alone.
func (p *problem) strength(t *tucker, s int, variance float64) float64 {
	values := t.values[s][t.firstFree(s):]
	if len(values) == 0 {
		return math.Inf(1)
	}
	held, adapted := p.noiseEdges(&p.sets[s], t.Ranks(), variance)
	return slices.Min(values) / max(3*held, 1.25*adapted)
}

func (p *problem) isStrong(t *tucker, variance float64) bool {
	for s := range p.sets {
		if p.strength(t, s, variance) < 1 {
			return false
		}
	}
	return true
}
