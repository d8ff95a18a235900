package tenmix

import (
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// A watch follows how far the loadings move, and says when to stop.
type watch struct {
	plan
	moved, before []float64       // by set, in the last two sweeps
	older         []kernel.Matrix // the loadings before last
	damping       float64
	first         int       // the step at which the sweeps may stop
	leapt         int       // the length of the history at the last leap
	history       []float64 // the largest move of each sweep
}

func newWatch(pl plan, sets int) *watch {
	return &watch{
		plan: pl, damping: 1, first: sets, older: make([]kernel.Matrix, sets),
		moved: slices.Repeat([]float64{1}, sets), before: make([]float64, sets),
	}
}

// carryOn takes over the moves of a start that was on its way to the same answer.
func (w *watch) carryOn(start *tucker) {
	anchored := make([]bool, len(w.moved))
	if copy(anchored, w.anchored); start.moves != nil && start.loss == w.loss && slices.Equal(start.anchored, anchored) {
		w.first = 1
		copy(w.moved, start.moves)
	}
}

// moves returns what [watch.carryOn] takes over.
func (w *watch) moves() []float64 {
	if w.margins || w.damping > 1 {
		return nil
	}
	return w.moved
}

// record notes a set's move from old to u. Loadings that come back towards where
// they were two sweeps ago are overshooting, and call for shorter steps.
func (w *watch) record(s int, u, old kernel.Matrix) {
	if old.Rows == 0 {
		return
	}
	if w.older[s].Rows > 0 || w.first < len(w.moved) {
		w.before[s] = w.moved[s]
	}
	w.moved[s] = linalg.Sines(u, old)
	if w.older[s].Rows > 0 && w.moved[s] > max(w.tolerance, w.before[s]/2) && linalg.Sines(u, w.older[s]) < w.moved[s]/2 {
		w.damping = min(1.3*w.damping, 20)
	}
	w.older[s] = old
}

func (w *watch) damped(l loss) loss {
	l.slope = l.steepness() * w.damping
	return l
}

// goesOn reports whether to take the given step, and keeps t's status.
func (w *watch) goesOn(t *tucker, step int) bool {
	sets := len(w.moved)
	t.moved = slices.Max(w.moved)
	mayStop := step >= w.first && (!w.rough || beginsPass(step, sets))
	t.converged = mayStop && (w.isStill() || !w.literal && w.leapt == 0 && w.isClose())
	if t.converged || mayStop && w.enough != nil && w.enough(t) || step >= sets && step%sets == 0 && t.sweeps >= w.sweeps {
		return false
	}
	if step%sets == 0 {
		t.sweeps++
		// Newton steps on a narrow loss can also circle, in cycles of any length.
		if n := len(w.history); w.loss.width != 0 && n > 2 && t.moved > 0.8*w.history[n-2] && w.damping*w.loss.steepness() < 1 {
			w.damping *= 1.2
		}
		w.history = append(w.history, t.moved)
	}
	return true
}

func (w *watch) isStill() bool { return slices.Max(w.moved) <= w.tolerance || w.isWithinSlack(1) }

// isWithinSlack reports whether so many times each set's last move would not matter.
func (w *watch) isWithinSlack(times float64) bool {
	for s, slack := range w.slack {
		if w.moved[s] > w.tolerance && times*w.moved[s] > slack {
			return false
		}
	}
	return w.slack != nil
}

// isClose reports whether moves shrink so fast that the next would be within the
// tolerance, or all that are to come within the slack.
func (w *watch) isClose() bool {
	rate := 0.0
	for s, moved := range w.moved {
		if moved > w.tolerance {
			rate = max(rate, moved/w.before[s])
		}
	}
	return rate < 0.1 && 2*max(rate, 0.005)*slices.Max(w.moved) <= w.tolerance || rate < 0.5 && w.isWithinSlack(rate/(1-rate))
}
