package tucker

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// A convergence follows how far the loadings move, and says when to stop.
type convergence struct {
	Plan
	moved, before []float64       // by set, in the last two sweeps
	older         []kernel.Matrix // the loadings before last
	damping       float64
	first         int       // the step at which the sweeps may stop
	extrapolated  int       // the length of the history at the last extrapolation
	history       []float64 // the largest move of each sweep
}

func newConvergence(pl Plan, sets int) *convergence {
	return &convergence{
		Plan: pl, damping: 1, first: sets, older: make([]kernel.Matrix, sets),
		moved: slices.Repeat([]float64{1}, sets), before: make([]float64, sets),
	}
}

// carryOn takes over the moves of a start that was on its way to the same answer.
func (w *convergence) carryOn(start *Fit) {
	oneScale := make([]bool, len(w.moved))
	if copy(oneScale, w.OneScale); start.moves != nil && start.Loss == w.Loss && slices.Equal(start.OneScale, oneScale) {
		w.first = 1
		copy(w.moved, start.moves)
	}
}

// moves returns what [convergence.carryOn] takes over.
func (w *convergence) moves() []float64 {
	if w.Margins || w.damping > 1 {
		return nil
	}
	return w.moved
}

// record notes a set's move from old to u. Loadings that come back towards where
// they were two sweeps ago are overshooting, and call for shorter steps.
func (w *convergence) record(ctx context.Context, s int, u, old kernel.Matrix) {
	if old.Rows == 0 {
		return
	}
	if w.older[s].Rows > 0 || w.first < len(w.moved) {
		w.before[s] = w.moved[s]
	}
	w.moved[s] = linalg.Sines(ctx, u, old)
	if w.older[s].Rows > 0 && w.moved[s] > max(w.Tolerance, w.before[s]/2) && linalg.Sines(ctx, u, w.older[s]) < w.moved[s]/2 {
		w.damping = min(1.3*w.damping, 20)
	}
	w.older[s] = old
}

func (w *convergence) damped(l Loss) Loss {
	l.slope = l.Steepness() * w.damping
	return l
}

// goesOn reports whether to take the given step, and keeps t's status.
func (w *convergence) goesOn(t *Fit, step int) bool {
	sets := len(w.moved)
	t.Moved = slices.Max(w.moved)
	mayStop := step >= w.first && (!w.initial || beginsPass(step, sets))
	t.Converged = mayStop && (w.isStill() || !w.literal && w.extrapolated == 0 && w.isClose())
	if t.Converged || mayStop && w.enough != nil && w.enough(t) || step >= sets && step%sets == 0 && t.Sweeps >= w.Sweeps {
		return false
	}
	if step%sets == 0 {
		t.Sweeps++
		// Newton steps on a narrow loss can also circle, in cycles of any length.
		if n := len(w.history); w.Loss.Width != 0 && n > 2 && t.Moved > 0.8*w.history[n-2] && w.damping*w.Loss.Steepness() < 1 {
			w.damping *= 1.2
		}
		w.history = append(w.history, t.Moved)
	}
	return true
}

func (w *convergence) isStill() bool { return slices.Max(w.moved) <= w.Tolerance || w.isWithinSlack(1) }

// isWithinSlack reports whether so many times each set's last move would not matter.
func (w *convergence) isWithinSlack(times float64) bool {
	for s, slack := range w.slack {
		if w.moved[s] > w.Tolerance && times*w.moved[s] > slack {
			return false
		}
	}
	return w.slack != nil
}

// isClose reports whether moves shrink so fast that the next would be within the
// tolerance, or all that are to come within the slack.
func (w *convergence) isClose() bool {
	rate := 0.0
	for s, moved := range w.moved {
		if moved > w.Tolerance {
			rate = max(rate, moved/w.before[s])
		}
	}
	return rate < 0.1 && 2*max(rate, 0.005)*slices.Max(w.moved) <= w.Tolerance || rate < 0.5 && w.isWithinSlack(rate/(1-rate))
}
