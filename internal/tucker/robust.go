package tucker

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// StartingCells projects the data for the start. If cells far outside the range of the
// rest hold much of the variance, they are drawn in, or the start would find only them.
func StartingCells(ctx context.Context, d *observed.Data) store.Projector {
	s := d.Sample(ctx)
	if s.MostlyZero {
		return Pseudo(ctx, d, nil, Loss{}, nil)
	}
	centre := linalg.Quantile(slices.Clone(s.Values), 0.5)
	l, bounded := Loss{Width: boundingWidth(s.Values, centre)}, 0.0
	for _, v := range s.Values {
		v = centre + kernel.Loss{Width: l.Width}.Of(v-centre)
		bounded += v * v / float64(len(s.Values))
	}
	if d.Total/d.Observed < 1.25*bounded {
		if l = (Loss{}); d.Missing == nil {
			return d.X.ProjectorIn(&d.Workspace)
		}
	}
	return Pseudo(ctx, d, Constant(d, centre).Model(), l, nil)
}

// CautiousLoss returns least squares, unless wild residuals hold much of the
// variance. Then it draws those in, or a fit would lock onto a single cell.
// Wild ones are beyond 8 times the given quantile of the residuals' sizes.
func (t *Fit) CautiousLoss(ctx context.Context, share float64) (Loss, error) {
	residuals := t.Residuals(ctx)
	width := wild * linalg.SizeQuantile(residuals, 0, share)
	if t.data.IsRounding(ctx, width) {
		return Loss{}, nil
	}
	l, bounded := PseudoHuber(residuals, width)
	variance, err := t.variance(ctx)
	if variance < 1.5*bounded {
		return Loss{}, err
	}
	return l, err
}

// robustLoss returns the loss of least variance on the fit's residuals, if it is
// safe and gains over 10%, and otherwise least squares.
func (est *Estimator) robustLoss(ctx context.Context, t *Fit) (Loss, error) {
	s := est.Sample(ctx)
	if s.MostlyZero || slices.Contains(t.OneScale, false) {
		return Loss{}, nil
	}
	residuals := t.Residuals(ctx)
	typical := linalg.SizeQuantile(residuals, 0, 0.5)
	if est.IsRounding(ctx, typical) || !symmetric(s.Values, residuals) {
		return Loss{}, nil
	}
	// On a fixed ladder, the width does not hang on the details of an initial fit.
	unit := math.Sqrt(est.Total / est.Observed)
	typical = unit * math.Exp2(math.Round(2*math.Log2(typical/unit))/2)
	choose := func(narrowest float64) (best Loss) {
		least := linalg.SumOfSquares(residuals) / float64(len(residuals)) / 1.1
		for _, share := range []float64{0.05, 0.1, 0.2, 0.5, 1, 2, 4, 8, 16, 32, 64} {
			if share < narrowest || share > max(4, 2*narrowest) {
				continue
			}
			if l, variance := PseudoHuber(residuals, share*typical); variance < least {
				best, least = l, variance
			}
		}
		return best
	}
	// Newton steps need several of each node's cells within the width.
	narrowest := min(2, 30*est.Parameters(est.Ranks)/est.Observed)
	best := choose(narrowest)
	if best.Width != 0 {
		noisiest, err := t.noisiestNode(ctx, typical)
		if err != nil {
			return Loss{}, err
		}
		if noisiest*typical > best.Width {
			best = choose(noisiest)
		}
	}
	if best.Width == 0 && max(slices.Max(residuals), -slices.Min(residuals)) < t.Loss.Width {
		return t.Loss, nil // the wild cells are so few that the sample missed them
	}
	return best, nil
}

// noisiestNode returns 0 if all nodes have about the same noise. Otherwise it
// returns about how many typical residuals make one of the noisiest node's. A
// narrower loss would take all that node's cells for outliers, and fit it worse.
func (t *Fit) noisiestNode(ctx context.Context, typical float64) (noisiest float64, err error) {
	nearness, err := t.Nearness(ctx, 2*typical)
	if err != nil {
		return 0, err
	}
	for s := range t.data.Sets {
		set := &t.data.Sets[s]
		k, low, high := set.Modes[0], 1.0, 0.0
		for i, near := range nearness[k] {
			if set.Intercept[i] != 0 {
				chance := 1.5 / math.Sqrt(max(1, t.data.CellsOf(set, k, i))) // about 5 sds
				low, high = min(low, near+chance), max(high, near-chance)
			}
		}
		if high > 1.4*low {
			noisiest = max(noisiest, 1.5/low) // for Gaussian noise, nearness is about 1.7 over that ratio
		}
	}
	return noisiest, nil
}

// symmetric reports whether residuals are as often up as down at every level of
// the fit. A robust loss finds their centre, which only then is their mean.
func symmetric(cells, residuals []float64) bool {
	const levels = 5
	fit := floats.SubTo(make([]float64, len(cells)), cells, residuals)
	var bounds [levels - 1]float64
	sorted := slices.Clone(fit)
	for i := range bounds {
		bounds[i] = linalg.Quantile(sorted, float64(i+1)/levels)
	}
	var balance, count [levels]float64
	for c, v := range fit {
		level, _ := slices.BinarySearch(bounds[:], v)
		balance[level] += math.Copysign(1, residuals[c])
		count[level]++
	}
	for level, n := range count {
		if math.Abs(balance[level]) > 0.03*n+4*math.Sqrt(n) {
			return false
		}
	}
	return true
}

// robustFit finishes the fit under the loss. Where wild cells had spoilt the initial
// fit, its residuals overstated the noise, and the loss is chosen again.
func (est *Estimator) robustFit(ctx context.Context, t *Fit, l Loss) (*Fit, error) {
	for {
		spoilt := t.Loss.Width != 0
		pl := est.finalPlan(t.OneScale, l)
		pl.slack = est.slack(ctx, t, l)
		var err error
		if t, err = est.Solve(ctx, t, pl); err != nil || !spoilt {
			return t, err
		}
		residuals := t.Residuals(ctx)
		width := wild * linalg.SizeQuantile(residuals, 0, 0.5)
		if width > l.Width/2 || est.IsRounding(ctx, width) || t.Sweeps >= est.MaxSweeps {
			return t, nil
		}
		l, _ = PseudoHuber(residuals, width/2)
	}
}

// slack lets the robust sweeps of a large tensor stop within a tenth of the
// Loadings' standard error. They are slow to settle, and gain nothing after that.
// A tolerance below the default is taken at its word.
func (est *Estimator) slack(ctx context.Context, t *Fit, l Loss) []float64 {
	const large, share = 1 << 22, 0.1
	if est.Observed < large || est.Tolerance < DefaultTolerance {
		return nil
	}
	residuals := t.Residuals(ctx)
	_, variance := PseudoHuber(residuals, l.Width)
	slack := make([]float64, len(est.Sets))
	for s := range est.Sets {
		inverses := 0.0
		for _, v := range t.Spectra[s][t.FirstFree(s):] {
			inverses += 1 / (v * v)
		}
		slack[s] = share * est.Spread(&est.Sets[s], variance) * math.Sqrt(float64(est.Sets[s].Active)*inverses)
	}
	return slack
}

// BoundedLoss draws in the residuals that are far outside the range of the rest, and hardly touches any other.
func (t *Fit) BoundedLoss(ctx context.Context) (l Loss) {
	residuals := t.Residuals(ctx)
	// Hubs' residuals are large until they are fitted, and to draw those in would bend the signal.
	fit := floats.SubTo(make([]float64, len(residuals)), t.data.Sample(ctx).Values, residuals)
	large, atHubs := linalg.SizeQuantile(fit, 0, 0.995), []float64{}
	for c, v := range fit {
		if math.Abs(v) >= large {
			atHubs = append(atHubs, residuals[c])
		}
	}
	if width := max(boundingWidth(residuals, 0), 4*linalg.SizeQuantile(atHubs, 0, 0.9)); !t.data.IsRounding(ctx, width) {
		l, _ = PseudoHuber(residuals, width)
	}
	return l
}

// boundingWidth is about ten sds of Gaussian noise, and stays so with up to 2% of outliers.
func boundingWidth(values []float64, centre float64) float64 {
	return 4 * linalg.SizeQuantile(values, centre, 0.98)
}
