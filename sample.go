package tenmix

import (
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
	inactive := make([]bool, len(s.Values))
	for _, set := range p.sets {
		for _, k := range set.modes {
			for c, node := range s.Index[k] {
				inactive[c] = inactive[c] || set.anchor[node] == 0
			}
		}
	}
	s.Drop(inactive)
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
