package tenmix

import (
	"context"
	"math"
	"slices"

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
