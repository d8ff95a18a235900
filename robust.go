package tenmix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/tensor"
)

// A loss is least squares or, with a width c, the smoothed absolute value. That
// softens a residual e to psi(e) = e / sqrt(1 + (e/c)^2), and fitting the pseudo-data
// fit + psi(e) / mean(psi') by least squares is a Newton step on it.
type loss struct {
	width float64
	slope float64 // mean(psi'); 0 stands for 1
}

func (l loss) steepness() float64 { return cmp.Or(l.slope, 1) }

// wild is how many typical residuals make a wild one.
const wild = 8

// A sample is some of the observed cells among active nodes.
type sample struct {
	tensor.Cells
	// mostlyZero data are counts or 0/1, whose median says nothing of their mean.
	mostlyZero bool
	// thin data are so far zero that no pass may visit their zeros.
	thin    bool
	typical float64 // the size of a cell that is fairly large
}

func (p *problem) sample() *sample {
	const size = 1 << 15
	if p.sampled != nil {
		return p.sampled
	}
	p.sampled = &sample{mostlyZero: true, thin: true}
	fullest := tensor.SparseFill(len(p.x.Modes))
	if float64(p.x.Count()) < fullest*p.observed {
		return p.sampled
	}
	all, zeros := p.x.Sample(size, p.observed, p.Seed), 0
	_ = all.Sort(context.Background(), p.x.Shape()) // a fit is quicker to find at sorted cells; only a cancelled sort fails
	s := &p.sampled.Cells
	s.Index = make([][]int32, len(all.Index))
	for c, v := range all.Values {
		if slices.ContainsFunc(p.sets, func(set nodeSet) bool {
			return slices.ContainsFunc(set.modes, func(k int) bool { return set.anchor[all.Index[k][c]] == 0 })
		}) {
			continue
		}
		for k, index := range all.Index {
			s.Index[k] = append(s.Index[k], index[c])
		}
		if s.Values = append(s.Values, v); v == 0 {
			zeros++
		}
	}
	if len(s.Values) > 0 {
		p.sampled.typical = sizeQuantile(s.Values, 0, 0.95)
	}
	fill := 1 - float64(zeros)/float64(len(s.Values))
	p.sampled.mostlyZero, p.sampled.thin = !(fill > 0.5), !(fill >= fullest)
	return p.sampled
}

// residuals returns the fit at each sampled cell, and the cell less that.
func (s *sample) residuals(t *tucker) (fit, residuals []float64) {
	fit = make([]float64, len(s.Values))
	t.Cursor(0).Fill(fit, s.Index)
	return fit, floats.SubTo(make([]float64, len(fit)), s.Values, fit)
}

// quantile returns the value that the given share of the values lie below, by
// Hoare's selection. It reorders them.
func quantile(values []float64, share float64) float64 {
	k := int(share * float64(len(values)-1))
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[k], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
	return values[k]
}

// sizeQuantile is the quantile of the values' distances from centre.
func sizeQuantile(values []float64, centre, share float64) float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v - centre)
	}
	return quantile(sizes, share)
}

// softened returns the loss of the given width, with its slope on the residuals,
// and the variance of its pseudo-data.
func softened(residuals []float64, width float64) (l loss, variance float64) {
	l.width = width
	for _, e := range residuals {
		a := 1 / (1 + (e/width)*(e/width))
		variance += e * e * a
		l.slope += a * math.Sqrt(a)
	}
	n := float64(len(residuals))
	l.slope /= n
	return l, variance / n / (l.slope * l.slope)
}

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
			return p.x.Projector()
		}
	}
	return p.pseudo(p.constant(centre).model(), l, nil)
}

// cautiousLoss returns least squares, unless wild residuals hold much of the
// variance. Then it draws those in, or a fit would lock onto a single cell.
// Wild ones are beyond 8 times the given quantile of the residuals' sizes.
func (p *problem) cautiousLoss(ctx context.Context, t *tucker, share float64) (loss, error) {
	_, residuals := p.sample().residuals(t)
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
// safe and gains over 10% on least squares.
func (p *problem) robustLoss(t *tucker) (best loss, ok bool) {
	s := p.sample()
	if s.mostlyZero || slices.Contains(t.anchored, false) {
		return loss{}, false
	}
	fit, residuals := s.residuals(t)
	typical := sizeQuantile(residuals, 0, 0.5)
	if p.isRounding(typical) || !symmetric(fit, residuals) {
		return loss{}, false
	}
	// On a fixed ladder, the width does not hang on the details of a rough fit.
	unit := math.Sqrt(p.total / p.observed)
	typical = unit * math.Exp2(math.Round(2*math.Log2(typical/unit))/2)
	// Newton steps need several of each node's cells within the width.
	narrowest := 30 * p.parameters(p.ranks) / p.observed
	least := sumOfSquares(residuals) / float64(len(residuals)) / 1.1
	for _, share := range []float64{4, 2, 1, 0.5, 0.2, 0.1, 0.05} {
		if l, variance := softened(residuals, share*typical); variance < least && share >= min(narrowest, 2) {
			best, least, ok = l, variance, true
		}
	}
	if !ok && t.loss.width != 0 && !p.seesWildCells(residuals, t.loss) {
		return t.loss, true // they are so few that the sample missed them
	}
	return best, ok
}

func (p *problem) seesWildCells(residuals []float64, l loss) bool {
	return max(slices.Max(residuals), -slices.Min(residuals)) > l.width
}

// symmetric reports whether residuals are as often up as down at every level of
// the fit. A robust loss finds their centre, which only then is their mean.
func symmetric(fit, residuals []float64) bool {
	const levels = 5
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
		var err error
		if t, err = p.solve(ctx, t, p.finalPlan(t.anchored, l)); err != nil || !spoilt {
			return t, err
		}
		_, residuals := p.sample().residuals(t)
		width := wild * sizeQuantile(residuals, 0, 0.5)
		if width > l.width/2 || p.isRounding(width) || t.sweeps >= p.MaxSweeps {
			return t, nil
		}
		l, _ = softened(residuals, width/2)
	}
}
