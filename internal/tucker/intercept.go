package tucker

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
)

// interceptsHold tests, for each set, whether forcing the constant vector into the
// span of its loadings costs no more fit than noise explains. Rows of memberships
// sum to 1, so it costs nothing unless the nodes differ in scale.
func (est *Estimator) interceptsHold(ctx context.Context, c candidate) ([]bool, error) {
	costs, err := est.interceptCosts(ctx, c)
	holds := make([]bool, len(costs))
	for s, cost := range costs {
		holds[s] = !(cost > 1)
	}
	return holds, err
}

// interceptCosts returns the fit that each set's intercept costs, over what it is allowed.
func (est *Estimator) interceptCosts(ctx context.Context, c candidate) ([]float64, error) {
	costs := make([]float64, len(est.Sets))
	for s := range est.Sets {
		set := &est.Sets[s]
		y, intercept, variance := c.Projections[s], set.Intercept, c.variance*est.Copies(set)
		if est.Missing != nil {
			var err error
			if y, intercept, err = c.evenProjection(ctx, set); err != nil {
				return nil, err
			}
			variance *= est.Missing.Inflation(set)
		}
		u := c.Loadings(set)
		wanted := linalg.Subspace{Rank: u.Cols, Guess: u, Tolerance: 1e-7}
		free, err := linalg.Values(ctx, y, wanted)
		if err != nil {
			return nil, err
		}
		wanted.Intercept = intercept
		held, err := linalg.Values(ctx, y, wanted)
		if err != nil {
			return nil, err
		}
		cost := linalg.SumOfSquares(free) - linalg.SumOfSquares(held)
		costs[s] = cost / (variance*InterceptAllowance(set.Active-u.Cols) + 1e-12*linalg.SumOfSquares(c.Core))
	}
	return costs, nil
}

// hubFit returns a brief least-squares fit if that shows nodes that differ widely in
// scale, and otherwise nil. Hubs' residuals are large without being wild.
func (est *Estimator) hubFit(ctx context.Context, start *Fit) (*Fit, error) {
	const wide = 20
	if est.Missing != nil {
		return nil, nil
	}
	t, err := est.Solve(ctx, start, Plan{Ranks: est.Ranks, OneScale: AllIntercepts(est.Data), Tolerance: 0.01, Sweeps: start.Sweeps + 2, initial: true})
	if err != nil {
		return nil, err
	}
	for s := range est.Sets {
		u := t.Loadings(&est.Sets[s])
		for i := 0; i < u.Rows && u.Rows > 4*u.Cols; i++ {
			if linalg.SumOfSquares(u.Row(i)) > 0.5 { // a wild cell may have taken a direction
				return nil, nil
			}
		}
	}
	costs, err := est.interceptCosts(ctx, candidate{t, t.plainVariance()})
	if err != nil || slices.Max(costs) < wide {
		return nil, err
	}
	return t, nil
}

// InterceptAllowance is how many variances of fit an intercept may cost. Noise alone costs one for each constraint.
func InterceptAllowance(constraints int) float64 { return float64(2*max(0, constraints) + 20) }

// evenProjection returns a set's projection and intercept with their rows scaled
// so that all have the same noise, whatever their share of missing cells.
func (t *Fit) evenProjection(ctx context.Context, set *observed.NodeSet) (kernel.Matrix, []float64, error) {
	ys, err := Pseudo(ctx, t.data, t.Model(), t.Loss, nil).Each(ctx, t.Factors, set.Modes)
	if err != nil {
		return kernel.Matrix{}, nil, err
	}
	y, intercept := linalg.Beside(ys...), slices.Clone(set.Intercept)
	for i, weight := range t.data.Missing.Weights[set.Modes[0]] {
		if weight > 0 {
			floats.Scale(1/math.Sqrt(weight), y.Row(i))
			intercept[i] /= math.Sqrt(weight)
		}
	}
	floats.Scale(1/linalg.Norm(intercept), intercept)
	return y, intercept, nil
}
