package tenmix

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/tensor"
)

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
	s := &p.sampled.Cells
	*s = p.x.Sample(size, p.observed, p.Seed)
	for _, set := range p.sets {
		for _, k := range set.modes {
			if set.active < len(set.Labels) {
				s.Keep(func(c int) bool { return set.anchor[s.Index[k][c]] != 0 })
			}
		}
	}
	zeros := floats.Count(func(v float64) bool { return v == 0 }, s.Values)
	if len(s.Values) > 0 {
		p.sampled.typical = sizeQuantile(s.Values, 0, 0.95)
	}
	fill := 1 - float64(zeros)/float64(len(s.Values))
	p.sampled.mostlyZero, p.sampled.thin = !(fill > 0.5), !(fill >= fullest)
	return p.sampled
}

// residuals returns each sampled cell less the fit.
func (s *sample) residuals(t *tucker) []float64 {
	fit := make([]float64, len(s.Values))
	t.Fill(fit, s.Index)
	return floats.SubTo(fit, s.Values, fit)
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
