package tenmix

import (
	"cmp"
	"context"
	"math"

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

// nearness returns, by mode and node, the mean of 1 / (1 + (e/width)^2) over the
// node's residuals e. It falls as the node's noise rises.
func (p *problem) nearness(ctx context.Context, t *tucker, width float64) ([][]float64, error) {
	squares, err := p.x.View(tensor.View{Fit: t.model(), Width: width, Room: &p.room}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	for s := range p.sets {
		for _, k := range p.sets[s].modes {
			for i, square := range squares[k] {
				squares[k][i] = max(1e-6, 1-square/(width*width*max(1, p.cellsOf(&p.sets[s], k, i))))
			}
		}
	}
	return squares, nil
}
