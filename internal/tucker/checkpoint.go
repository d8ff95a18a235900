package tucker

import (
	"fmt"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// A position is how far a run of sweeps has come.
type position struct {
	Step     int
	Variance float64 // of the residuals, if the sweeps carry it along
}

// A checkpoint is all that the sweeps need to go on as they would have. It leaves
// out the projections, which are far larger than the loadings.
type checkpoint struct {
	At                   position
	Loadings, Older      []kernel.Matrix
	Core                 []float64
	Values               [][]float64
	Sweeps, Extrapolated int

	Moved, Before, History []float64
	Damping                float64
}

// A keeper records checkpoints of one run of sweeps, now and then.
type keeper struct {
	data        *observed.Data
	t           *Fit
	convergence *convergence
	stage       store.Stage[checkpoint]

	record func() // the checkpoint in waiting
	since  int    // its step
}

// resume brings t and its convergence to where an earlier run of the fit left these sweeps, if anywhere.
func (sw *Sweeper) resume(t *Fit, w *convergence) (*keeper, position) {
	name := fmt.Sprint("sweeps", w.Ranks, w.OneScale, w.Loss)
	k := &keeper{data: sw.Data, t: t, convergence: w, stage: store.Begin[checkpoint](sw.X.Stages(), name, slices.Clone(t.Factors)...)}
	c, ok := k.stage.Recall()
	if ok {
		for s, u := range c.Loadings {
			t.Set(&sw.Sets[s], u)
		}
		t.Core, t.Spectra, t.Sweeps, w.extrapolated = c.Core, c.Values, c.Sweeps, c.Extrapolated
		w.older, w.moved, w.before, w.history, w.damping = c.Older, c.Moved, c.Before, c.History, c.Damping
	}
	k.since = c.At.Step
	return k, c.At
}

// offer is told of each position. A checkpoint is taken where no pass is half used,
// and waits a whole sweep to be recorded, so that a run that goes on from
// it is sure to make every set's projection again.
func (k *keeper) offer(at position) {
	if !beginsPass(at.Step, len(k.data.Sets)) || at.Step < k.since+len(k.data.Sets) {
		return
	}
	if k.record != nil && k.data.X.Stages().Due() {
		k.record()
	}
	t, w := k.t, k.convergence
	c := checkpoint{
		At: at, Core: t.Core, Values: slices.Clone(t.Spectra), Sweeps: t.Sweeps, Extrapolated: w.extrapolated,
		Older: slices.Clone(w.older), Moved: slices.Clone(w.moved), Before: slices.Clone(w.before), History: w.history, Damping: w.damping,
	}
	for s := range k.data.Sets {
		c.Loadings = append(c.Loadings, t.Loadings(&k.data.Sets[s]))
	}
	k.record, k.since = k.stage.Mark(c), at.Step
}
