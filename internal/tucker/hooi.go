package tucker

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// A Sweeper improves fits of the data by sweeps over their modes.
type Sweeper struct {
	*observed.Data
	Progress func(doing string)
}

// A Plan says what to fit, and how closely.
type Plan struct {
	Ranks     []int  // by mode
	OneScale  []bool // by set: is the constant vector its first column? nil for none
	Loss      Loss
	Tolerance float64
	// slack, if set, holds for each set a distance from the answer that is too small to matter.
	slack  []float64
	Sweeps int // at most
	// literal waits for a sweep that moves by less than the tolerance. Otherwise
	// it is enough that the next one plainly would.
	literal bool
	// Without, if set, gives no weight to some cells. The ranks must then pass [AffordsPairs].
	Without *store.Split
	// Margins looks only at the sums over all but two modes.
	Margins bool
	// initial sweeps are followed by others, so they use up their last pass.
	initial bool
	// extrapolates lets slow sweeps skip ahead.
	extrapolates bool
	// enough, if set, may end the sweeps early.
	enough func(*Fit) bool
}

// A Source gives the projector of the data to fit, which may depend on the fit so far.
type Source func(fit *store.LowRank, l Loss) store.Projector

// Solve fits the data from a start.
func (sw *Sweeper) Solve(ctx context.Context, start *Fit, pl Plan) (*Fit, error) {
	switch {
	case pl.Without != nil:
		return sw.alternate(ctx, start, pl)
	case sw.Missing == nil && pl.Loss.Width == 0:
		return sw.HOOI(ctx, start, pl, Fixed(sw.X.ProjectorIn(&sw.Workspace)))
	case sw.Missing != nil && AffordsPairs(sw.Data, pl.Ranks):
		return sw.alternate(ctx, start, pl)
	}
	return sw.HOOI(ctx, start, pl, func(fit *store.LowRank, l Loss) store.Projector { return Pseudo(ctx, sw.Data, fit, l, nil) })
}

// Fixed is the source of data that do not depend on the fit.
func Fixed(project store.Projector) Source {
	return func(*store.LowRank, Loss) store.Projector { return project }
}

// HOOI is higher-order orthogonal iteration: in turn, each set's loadings become
// the leading left singular vectors of the data contracted with all the others.
func (sw *Sweeper) HOOI(ctx context.Context, start *Fit, pl Plan, data Source) (*Fit, error) {
	t, conv := start.Next(pl), newConvergence(pl, len(sw.Sets))
	conv.carryOn(start)
	var project store.Projector
	keeper, from := sw.resume(t, conv)
	for step := from.Step; ; step++ {
		keeper.offer(position{Step: step})
		s := (start.due + step) % len(sw.Sets)
		if !conv.goesOn(t, step) {
			t.due, t.moves = s, conv.moves()
			return t, nil
		}
		set := &sw.Sets[s]
		sw.Progress(fmt.Sprintf("sweep %d", t.Sweeps))
		if beginsPass(step, len(sw.Sets)) {
			if err := conv.extrapolate(ctx, t); err != nil {
				return nil, err
			}
			project = data(t.Model(), conv.damped(pl.Loss))
		}
		ys, err := project.Each(ctx, t.Factors, set.Modes)
		if err != nil {
			return nil, err
		}
		y, old := linalg.Beside(ys...), t.Loadings(set)
		t.Projections[s] = y
		if pl.Margins {
			y = marginColumns(ys, pl.Ranks, set.Modes)
		}
		if len(set.Modes) > 1 && conv.damping > 1 {
			// Tied loadings can swing between senders and receivers; their old span holds them back.
			weight := slices.Min(t.Spectra[s]) * math.Sqrt(conv.damping-1)
			y = linalg.Beside(y, linalg.ScaledRows(old, slices.Repeat([]float64{weight}, old.Rows)))
		}
		wanted := linalg.Subspace{Rank: pl.Ranks[set.Modes[0]], Intercept: t.intercept(s, set), Guess: old, Tolerance: pl.Tolerance / 100}
		u, values, err := linalg.Leading(ctx, y, wanted)
		if err != nil {
			return nil, err
		}
		t.Spectra[s] = values
		t.Factors[set.Modes[0]] = u.Dense()
		t.Fold(set.Modes[0], linalg.MulT(ctx, u, ys[0]).Dense())
		if len(set.Modes) > 1 {
			t.Turn(ctx, set, u)
		}
		// Directions that the data do not support are arbitrary, and never settle.
		conv.record(ctx, s, u.Part(0, 0, u.Rows, max(1, sw.Supported(values))), old)
	}
}

// beginsPass reports whether a step reads the cells anew. One pass serves all of a sweep's updates but one.
func beginsPass(step, sets int) bool { return step%max(1, sets-1) == 0 }
