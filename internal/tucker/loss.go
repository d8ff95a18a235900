package tucker

import (
	"cmp"
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/store"
)

// A Loss is least squares or, with a width c, the pseudo-Huber loss. Its score for
// a residual e is psi(e) = e / sqrt(1 + (e/c)^2), and fitting the pseudo-data
// fit + psi(e) / mean(psi') by least squares is a Newton step on it.
type Loss struct {
	Width float64
	slope float64 // mean(psi'); 0 stands for 1
}

// Steepness is the mean slope of the score.
func (l Loss) Steepness() float64 { return cmp.Or(l.slope, 1) }

// wild is how many typical residuals make a wild one.
const wild = 8

// PseudoHuber returns the loss of the given width, with its slope on the residuals,
// and the variance of its pseudo-data.
func PseudoHuber(residuals []float64, width float64) (l Loss, variance float64) {
	l.Width = width
	for _, e := range residuals {
		a := 1 / (1 + (e/width)*(e/width))
		variance += e * e * a
		l.slope += a * math.Sqrt(a)
	}
	n := float64(len(residuals))
	l.slope /= n
	return l, variance / n / (l.slope * l.slope)
}

// Nearness returns, by mode and node, the mean of 1 / (1 + (e/width)^2) over the
// node's residuals e. It falls as the node's noise rises.
func (t *Fit) Nearness(ctx context.Context, width float64) ([][]float64, error) {
	squares, err := t.data.X.View(ctx, store.View{Fit: t.Model(), Width: width, Workspace: &t.data.Workspace}).Squares(ctx)
	if err != nil {
		return nil, err
	}
	for s := range t.data.Sets {
		for _, k := range t.data.Sets[s].Modes {
			for i, square := range squares[k] {
				squares[k][i] = max(1e-6, 1-square/(width*width*max(1, t.data.CellsOf(&t.data.Sets[s], k, i))))
			}
		}
	}
	return squares, nil
}
