package tenmix

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A plan says what to fit, and how closely.
type plan struct {
	ranks     []int  // by mode
	anchored  []bool // by set: is the constant vector its first column? nil for none
	loss      loss
	tolerance float64
	// slack, if set, holds for each set a distance from the answer that is too small to matter.
	slack  []float64
	sweeps int // at most
	// literal waits for a sweep that moves by less than the tolerance. Otherwise
	// it is enough that the next one plainly would.
	literal bool
	// margins looks only at the sums over all but two modes.
	margins bool
	// rough sweeps are followed by others, so they use up their last pass.
	rough bool
	// leaps lets slow sweeps skip ahead.
	leaps bool
	// enough, if set, may end the sweeps early.
	enough func(*tucker) bool
}

// A source gives the projector of the data to fit, which may depend on the fit so far.
type source func(fit *tensor.LowRank, l loss) tensor.Projector

// solve fits the data from a start.
func (p *problem) solve(ctx context.Context, start *tucker, pl plan) (*tucker, error) {
	switch {
	case p.gaps == nil && pl.loss.width == 0:
		return p.hooi(ctx, start, pl, fixed(p.x.ProjectorIn(&p.room)))
	case p.gaps != nil && p.affordsPairs(pl.ranks):
		return p.alternate(ctx, start, pl)
	}
	return p.hooi(ctx, start, pl, func(fit *tensor.LowRank, l loss) tensor.Projector { return p.pseudo(fit, l, nil) })
}

func fixed(project tensor.Projector) source {
	return func(*tensor.LowRank, loss) tensor.Projector { return project }
}

// hooi is higher-order orthogonal iteration: in turn, each set's loadings become
// the leading left singular vectors of the data contracted with all the others.
func (p *problem) hooi(ctx context.Context, start *tucker, pl plan, data source) (*tucker, error) {
	t, watch := start.next(pl), newWatch(pl, len(p.sets))
	watch.carryOn(start)
	var project tensor.Projector
	keeper, from := p.resume(t, watch)
	for step := from.Step; ; step++ {
		keeper.offer(position{Step: step})
		s := (start.due + step) % len(p.sets)
		if !watch.goesOn(t, step) {
			t.due, t.moves = s, watch.moves()
			return t, nil
		}
		set := &p.sets[s]
		p.Progress(fmt.Sprintf("sweep %d", t.sweeps))
		if beginsPass(step, len(p.sets)) {
			if err := p.leap(ctx, t, watch); err != nil {
				return nil, err
			}
			project = data(t.model(), watch.damped(pl.loss))
		}
		ys, err := projectEach(ctx, project, t.Factors, set.modes)
		if err != nil {
			return nil, err
		}
		y, old := linalg.Beside(ys...), t.loadings(set)
		t.projections[s] = y
		if pl.margins {
			y = marginColumns(ys, pl.ranks, set.modes)
		}
		if len(set.modes) > 1 && watch.damping > 1 {
			// Tied loadings can swing between senders and receivers; their old span holds them back.
			weight := slices.Min(t.values[s]) * math.Sqrt(watch.damping-1)
			y = linalg.Beside(y, scaleRows(old, slices.Repeat([]float64{weight}, old.Rows)))
		}
		wanted := linalg.Subspace{Rank: pl.ranks[set.modes[0]], Anchor: t.anchor(s, set), Guess: old, Tolerance: pl.tolerance / 100}
		u, values, err := linalg.Leading(ctx, y, wanted)
		if err != nil {
			return nil, err
		}
		t.values[s] = values
		t.Factors[set.modes[0]] = u.Dense()
		t.Fold(set.modes[0], linalg.MulT(u, ys[0]).Dense())
		if len(set.modes) > 1 {
			t.turn(set, u)
		}
		// Directions that the data do not support are arbitrary, and never settle.
		watch.record(s, u.Part(0, 0, u.Rows, max(1, p.supported(values))), old)
	}
}

// beginsPass reports whether a step reads the cells anew. One pass serves all of a sweep's updates but one.
func beginsPass(step, sets int) bool { return step%max(1, sets-1) == 0 }

func projectEach(ctx context.Context, project tensor.Projector, factors []*mat.Dense, modes []int) ([]kernel.Matrix, error) {
	ys := make([]kernel.Matrix, len(modes))
	for i, k := range modes {
		y, err := project(ctx, factors, k)
		if err != nil {
			return nil, err
		}
		ys[i] = kernel.From(y)
	}
	return ys, nil
}
