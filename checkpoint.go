package tenmix

import (
	"fmt"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/tensor"
)

// A position is how far a run of sweeps has come.
type position struct {
	Step     int
	Variance float64 // of the residuals, if the sweeps carry it along
}

// A checkpoint is all that the sweeps need to go on as they would have. It leaves
// out the projections, which are far larger than the loadings.
type checkpoint struct {
	At              position
	Loadings, Older []kernel.Matrix
	Core            []float64
	Values          [][]float64
	Sweeps, Leapt   int

	Moved, Before, History []float64
	Damping                float64
}

// A keeper records checkpoints of one run of sweeps, now and then.
type keeper struct {
	*problem
	t     *tucker
	watch *watch
	stage tensor.Stage[checkpoint]

	record func() // the checkpoint in waiting
	since  int    // its step
}

// resume brings t and its watch to where an earlier run of the fit left these sweeps, if anywhere.
func (p *problem) resume(t *tucker, w *watch) (*keeper, position) {
	name := fmt.Sprint("sweeps", w.ranks, w.anchored, w.loss)
	k := &keeper{problem: p, t: t, watch: w, stage: tensor.Begin[checkpoint](p.x.Stages(), name, slices.Clone(t.Factors)...)}
	c, ok := k.stage.Recall()
	if ok {
		for s, u := range c.Loadings {
			t.set(&p.sets[s], u)
		}
		t.Core, t.values, t.sweeps, w.leapt = c.Core, c.Values, c.Sweeps, c.Leapt
		w.older, w.moved, w.before, w.history, w.damping = c.Older, c.Moved, c.Before, c.History, c.Damping
	}
	k.since = c.At.Step
	return k, c.At
}

// offer is told of each position. A checkpoint is taken where no pass is half used,
// and waits a whole sweep to be recorded, so that a run that goes on from
// it is sure to make every set's projection again.
func (k *keeper) offer(at position) {
	if !beginsPass(at.Step, len(k.sets)) || at.Step < k.since+len(k.sets) {
		return
	}
	if k.record != nil && k.x.Stages().Due() {
		k.record()
	}
	t, w := k.t, k.watch
	c := checkpoint{
		At: at, Core: t.Core, Values: slices.Clone(t.values), Sweeps: t.sweeps, Leapt: w.leapt,
		Older: slices.Clone(w.older), Moved: slices.Clone(w.moved), Before: slices.Clone(w.before), History: w.history, Damping: w.damping,
	}
	for s := range k.sets {
		c.Loadings = append(c.Loadings, t.loadings(&k.sets[s]))
	}
	k.record, k.since = k.stage.Mark(c), at.Step
}
