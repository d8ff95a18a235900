package tucker

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// ResidualSquares makes a pass for the sum of the squared residuals, shrunk to a width.
func ResidualSquares(ctx context.Context, d *observed.Data, fit *store.LowRank, width float64) (float64, error) {
	squares, err := d.X.View(ctx, store.View{Fit: fit, Width: width, Workspace: &d.Workspace}).Squares(ctx)
	if err != nil {
		return 0, err
	}
	return linalg.Sum(squares[0]), nil
}

// rest is the sum of a fit's squared residuals, shrunk to a width. Least squares
// on all the cells needs no pass for it.
func (t *Fit) rest(ctx context.Context, width float64) (float64, error) {
	if t.data.Missing == nil && t.Loss.Width == 0 && t.without == nil {
		return max(0, t.data.Total-linalg.SumOfSquares(t.Core)), nil
	}
	if t.data.Missing == nil && width == 0 && t.data.Total-linalg.SumOfSquares(t.Core) > 1e-6*t.data.Total {
		// The rest is what lies outside the loadings, and the core's distance from least squares.
		best := t.Next(Plan{})
		err := best.FitCore(ctx, t.data.X.ProjectorIn(&t.data.Workspace))
		return max(0, t.data.Total-linalg.SumOfSquares(best.Core)) + math.Pow(floats.Distance(best.Core, t.Core, 2), 2), err
	}
	return ResidualSquares(ctx, t.data, t.Model(), width)
}

// variance estimates the noise variance of a cell, as the fit's loss sees it.
func (t *Fit) variance(ctx context.Context) (float64, error) {
	rest, err := t.rest(ctx, t.Loss.Width)
	return rest / (t.Loss.Steepness() * t.Loss.Steepness()) / t.data.Freedom(t.Ranks()), err
}

// residual returns the variance of a finished fit, and the share of the sum of
// squares that it accounts for. It brings the slope of the loss up to date.
func (t *Fit) residual(ctx context.Context) (variance, explained float64, err error) {
	rest, err := t.rest(ctx, 0)
	if variance = rest / t.data.Freedom(t.Ranks()); t.Loss.Width != 0 {
		residuals := t.Residuals(ctx)
		t.Loss, variance = PseudoHuber(residuals, t.Loss.Width)
	}
	return variance, max(0, 1-rest/t.data.Total), err
}

// IsUneven reports whether what the fit leaves of some projection is far above
// even noise of the residuals' variance, which then is no yardstick for its strength.
func (t *Fit) IsUneven(variance float64) bool {
	for s, y := range t.Projections {
		sd := t.data.Spread(&t.data.Sets[s], variance)
		if y.Rows > 0 && linalg.SumOfSquares(y.Data)-linalg.SumOfSquares(t.Spectra[s]) > 5*sd*sd*float64(len(y.Data)) {
			return true
		}
	}
	return false
}

// signalToNoise is the weakest free direction of all over the least that can be trusted.
func (t *Fit) signalToNoise(variance float64) float64 {
	least := math.Inf(1)
	for s := range t.data.Sets {
		for _, value := range t.Spectra[s][t.FirstFree(s):] {
			least = min(least, value/t.data.Trusted(&t.data.Sets[s], t.Ranks(), variance))
		}
	}
	return least
}

// InCore returns t with the core's own singular values, among which the intercept's is not set apart.
func (t *Fit) InCore(ctx context.Context) (*Fit, error) {
	core := t.Next(Plan{})
	for s := range t.data.Sets {
		if _, err := core.Axes(ctx, s, &t.data.Sets[s]); err != nil {
			return nil, err
		}
	}
	return core, nil
}

// plainVariance is the mean square that a fit leaves, without a pass. It is
// exact for least squares on all the cells.
func (t *Fit) plainVariance() float64 {
	return max(0, t.data.Total/t.data.Observed-linalg.SumOfSquares(t.Core)/t.data.Volume())
}
