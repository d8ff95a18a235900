package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// anchorsHold tests, for each set, whether forcing the constant vector into the
// span of its loadings costs no more fit than noise explains. Rows of memberships
// sum to 1, so it costs nothing unless the nodes differ in scale.
func (p *problem) anchorsHold(ctx context.Context, c candidate) ([]bool, error) {
	costs, err := p.anchorCosts(ctx, c)
	holds := make([]bool, len(costs))
	for s, cost := range costs {
		holds[s] = !(cost > 1)
	}
	return holds, err
}

// anchorCosts returns the fit that each set's anchor costs, over what it is allowed.
func (p *problem) anchorCosts(ctx context.Context, c candidate) ([]float64, error) {
	costs := make([]float64, len(p.sets))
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
		u := c.loadings(set)
		wanted := linalg.Subspace{Rank: u.Cols, Guess: u, Tolerance: 1e-7}
		free, err := linalg.Values(ctx, y, wanted)
		if err != nil {
			return nil, err
		}
		wanted.Anchor = anchor
		held, err := linalg.Values(ctx, y, wanted)
		if err != nil {
			return nil, err
		}
		cost := sumOfSquares(free) - sumOfSquares(held)
		costs[s] = cost / (variance*anchorAllowance(set.active-u.Cols) + 1e-12*sumOfSquares(c.Core))
	}
	return costs, nil
}

// hubFit returns a brief least-squares fit if that shows nodes that differ widely in
// scale, and otherwise nil. Hubs' residuals are large without being wild.
func (p *problem) hubFit(ctx context.Context, start *tucker) (*tucker, error) {
	const wide = 20
	if p.gaps != nil {
		return nil, nil
	}
	t, err := p.solve(ctx, start, plan{ranks: p.ranks, anchored: p.allAnchored(), tolerance: 0.01, sweeps: start.sweeps + 2, rough: true})
	if err != nil {
		return nil, err
	}
	for s := range p.sets {
		u := t.loadings(&p.sets[s])
		for i := 0; i < u.Rows && u.Rows > 4*u.Cols; i++ {
			if sumOfSquares(u.Row(i)) > 0.5 { // a wild cell may have taken a direction
				return nil, nil
			}
		}
	}
	costs, err := p.anchorCosts(ctx, candidate{t, p.plainVariance(t)})
	if err != nil || slices.Max(costs) < wide {
		return nil, err
	}
	return t, nil
}

// anchorAllowance is how many variances of fit an anchor may cost. Noise alone costs one for each constraint.
func anchorAllowance(constraints int) float64 { return float64(2*max(0, constraints) + 20) }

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
