package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/tensor"
)

// tamed projects the data for the start. If cells far outside the range of the
// rest hold much of the variance, they are drawn in, or the start would find only them.
func (p *problem) tamed() tensor.Projector {
	s := p.sample()
	if s.mostlyZero {
		return p.pseudo(nil, loss{}, nil)
	}
	centre := quantile(slices.Clone(s.Values), 0.5)
	l, tame := loss{width: 4 * sizeQuantile(s.Values, centre, 0.98)}, 0.0
	for _, v := range s.Values {
		v = centre + kernel.Loss{Width: l.width}.Of(v-centre)
		tame += v * v / float64(len(s.Values))
	}
	if p.total/p.observed < 1.25*tame {
		if l = (loss{}); p.gaps == nil {
			return p.x.ProjectorIn(&p.room)
		}
	}
	return p.pseudo(p.constant(centre).model(), l, nil)
}

// cautiousLoss returns least squares, unless wild residuals hold much of the
// variance. Then it draws those in, or a fit would lock onto a single cell.
// Wild ones are beyond 8 times the given quantile of the residuals' sizes.
func (p *problem) cautiousLoss(ctx context.Context, t *tucker, share float64) (loss, error) {
	residuals := p.sample().residuals(t)
	width := wild * sizeQuantile(residuals, 0, share)
	if p.isRounding(width) {
		return loss{}, nil
	}
	l, tame := softened(residuals, width)
	variance, err := p.variance(ctx, t)
	if variance < 1.5*tame {
		return loss{}, err
	}
	return l, err
}

// isRounding reports whether a residual of this size says nothing about noise.
func (p *problem) isRounding(size float64) bool {
	return size <= 10*p.rounding()*p.sample().typical
}

// robustLoss returns the loss of least variance on the fit's residuals, if it is
// safe and gains over 10%, and otherwise least squares.
func (p *problem) robustLoss(ctx context.Context, t *tucker) (loss, error) {
	s := p.sample()
	if s.mostlyZero || slices.Contains(t.anchored, false) {
		return loss{}, nil
	}
	residuals := s.residuals(t)
	typical := sizeQuantile(residuals, 0, 0.5)
	if p.isRounding(typical) || !symmetric(s.Values, residuals) {
		return loss{}, nil
	}
	// On a fixed ladder, the width does not hang on the details of a rough fit.
	unit := math.Sqrt(p.total / p.observed)
	typical = unit * math.Exp2(math.Round(2*math.Log2(typical/unit))/2)
	choose := func(narrowest float64) (best loss) {
		least := sumOfSquares(residuals) / float64(len(residuals)) / 1.1
		for _, share := range []float64{0.05, 0.1, 0.2, 0.5, 1, 2, 4, 8, 16, 32, 64} {
			if share < narrowest || share > max(4, 2*narrowest) {
				continue
			}
			if l, variance := softened(residuals, share*typical); variance < least {
				best, least = l, variance
			}
		}
		return best
	}
	// Newton steps need several of each node's cells within the width.
	narrowest := min(2, 30*p.parameters(p.ranks)/p.observed)
	best := choose(narrowest)
	if best.width != 0 {
		noisiest, err := p.noisiestNode(ctx, t, typical)
		if err != nil {
			return loss{}, err
		}
		if noisiest*typical > best.width {
			best = choose(noisiest)
		}
	}
	if best.width == 0 && max(slices.Max(residuals), -slices.Min(residuals)) < t.loss.width {
		return t.loss, nil // the wild cells are so few that the sample missed them
	}
	return best, nil
}

// noisiestNode returns 0 if all nodes have about the same noise. Otherwise it
// returns about how many typical residuals make one of the noisiest node's. A
// narrower loss would take all that node's cells for outliers, and fit it worse.
func (p *problem) noisiestNode(ctx context.Context, t *tucker, typical float64) (noisiest float64, err error) {
	nearness, err := p.nearness(ctx, t, 2*typical)
	if err != nil {
		return 0, err
	}
	for s := range p.sets {
		set := &p.sets[s]
		k, low, high := set.modes[0], 1.0, 0.0
		for i, near := range nearness[k] {
			if set.anchor[i] != 0 {
				chance := 1.5 / math.Sqrt(max(1, p.cellsOf(set, k, i))) // about 5 sds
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
		bounds[i] = quantile(sorted, float64(i+1)/levels)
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

// robustFit finishes the fit under the loss. Where wild cells had spoilt the rough
// fit, its residuals overstated the noise, and the loss is chosen again.
func (p *problem) robustFit(ctx context.Context, t *tucker, l loss) (*tucker, error) {
	for {
		spoilt := t.loss.width != 0
		pl := p.finalPlan(t.anchored, l)
		pl.slack = p.slack(t, l)
		var err error
		if t, err = p.solve(ctx, t, pl); err != nil || !spoilt {
			return t, err
		}
		residuals := p.sample().residuals(t)
		width := wild * sizeQuantile(residuals, 0, 0.5)
		if width > l.width/2 || p.isRounding(width) || t.sweeps >= p.MaxSweeps {
			return t, nil
		}
		l, _ = softened(residuals, width/2)
	}
}

// slack lets the robust sweeps of a large tensor stop within a tenth of the
// loadings' standard error. They are slow to settle, and gain nothing after that.
// A tolerance below the default is taken at its word.
func (p *problem) slack(t *tucker, l loss) []float64 {
	const large, share = 1 << 22, 0.1
	if p.observed < large || p.Tolerance < DefaultTolerance {
		return nil
	}
	residuals := p.sample().residuals(t)
	_, variance := softened(residuals, l.width)
	slack := make([]float64, len(p.sets))
	for s := range p.sets {
		inverses := 0.0
		for _, v := range t.values[s][t.firstFree(s):] {
			inverses += 1 / (v * v)
		}
		slack[s] = share * p.spread(&p.sets[s], variance) * math.Sqrt(float64(p.sets[s].active)*inverses)
	}
	return slack
}
