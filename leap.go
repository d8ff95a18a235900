package tenmix

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
)

// Where a rank cuts through close singular values, as is usual in real data, each
// sweep moves the loadings the same way as the last, by a steady share of it. All
// the moves to come are then a geometric series, and a leap takes them at once.

// leapLength returns the sum of that series in units of the last move, or 0 if there is none.
func (w *watch) leapLength() float64 {
	const slow, farthest = 0.4, 0.3
	n := len(w.history)
	if !w.leaps || w.damping > 1 || n < w.leapt+4 {
		return 0
	}
	rate, before := w.history[n-1]/w.history[n-2], w.history[n-2]/w.history[n-3]
	length := rate / (1 - rate)
	if !(rate > slow && math.Abs(rate-before) < (1-rate)/10 && length*w.history[n-1] < farthest) {
		return 0
	}
	return length
}

// leap extends each set's last move, if the sweeps are slow and steady.
func (p *problem) leap(ctx context.Context, t *tucker, w *watch) error {
	length := w.leapLength()
	if length == 0 {
		return nil
	}
	w.leapt = len(w.history)
	for s := range p.sets {
		u, old := t.loadings(&p.sets[s]), w.older[s]
		far := linalg.Mul(old, linalg.MulT(old, u)) // u, before its move
		floats.Scale(-length, far.Data)
		floats.AddScaled(far.Data, 1+length, u.Data)
		if err := p.replaceRows(ctx, t, s, far); err != nil {
			return err
		}
	}
	return nil
}
