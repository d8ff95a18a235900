package tucker

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
)

// Where a rank cuts through close singular values, as is usual in real data, each
// sweep moves the loadings the same way as the last, by a steady share of it. All
// the moves to come are then a geometric series, and an extrapolation takes them at once.

// extrapolation returns the sum of that series in units of the last move, or 0 if there is none.
func (w *convergence) extrapolation() float64 {
	const slow, farthest = 0.4, 0.3
	n := len(w.history)
	if !w.extrapolates || w.damping > 1 || n < w.extrapolated+4 {
		return 0
	}
	rate, before := w.history[n-1]/w.history[n-2], w.history[n-2]/w.history[n-3]
	length := rate / (1 - rate)
	if !(rate > slow && math.Abs(rate-before) < (1-rate)/10 && length*w.history[n-1] < farthest) {
		return 0
	}
	return length
}

// extrapolate extends each set's last move, if the sweeps are slow and steady.
func (w *convergence) extrapolate(ctx context.Context, t *Fit) error {
	length := w.extrapolation()
	if length == 0 {
		return nil
	}
	w.extrapolated = len(w.history)
	for s := range t.data.Sets {
		u, old := t.Loadings(&t.data.Sets[s]), w.older[s]
		far := linalg.Mul(ctx, old, linalg.MulT(ctx, old, u)) // u, before its move
		floats.Scale(-length, far.Data)
		floats.AddScaled(far.Data, 1+length, u.Data)
		if err := t.replaceRows(ctx, s, far); err != nil {
			return err
		}
	}
	return nil
}
