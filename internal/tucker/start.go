package tucker

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// startOr returns the start that was given, or else the method's own.
func (est *Estimator) startOr(ctx context.Context, own func() (*Fit, error)) (*Fit, error) {
	if est.Start == nil {
		return own()
	}
	t := New(est.Data)
	for s, given := range est.Start {
		set := &est.Sets[s]
		r := est.Ranks[set.Modes[0]]
		if given.Cols != r {
			return nil, message.OptionErrorf("{start} has rank %d in mode %q, not %d", given.Cols, set.Name, r)
		}
		u, _, err := linalg.Leading(ctx, given, linalg.Subspace{Rank: r})
		if err != nil {
			return nil, err
		}
		t.Set(set, u)
	}
	return t, t.FitCore(ctx, Pseudo(ctx, est.Data, nil, Loss{}, nil))
}

// StartTolerance is that of a start, which need only come near.
const StartTolerance = 0.05

// hollowPasses is the most that the paper's start makes.
const hollowPasses = 20

// hollowStart is the paper's start: the leading eigenvectors of each M M' with
// its diagonal set to 0, which removes the bias of unequal noise. The sweeps
// finish the job, so it need only be approximate.
func (est *Estimator) hollowStart(ctx context.Context, maxPasses int, needsCore bool) (*Fit, error) {
	solvers := est.NewSolvers(ctx, est.Ranks, StartTolerance, maxPasses)
	needsCore = needsCore || est.Missing != nil
	if !needsCore && len(est.Sets[0].Modes) == 1 {
		solvers[0] = nil // the first update would overwrite it unread
	}
	t, err := est.SolveGrams(ctx, est.Filled.Gram(est.Squares), solvers, false)
	if err != nil || !needsCore {
		return t, err
	}
	if est.Missing != nil {
		if err := t.undoRates(ctx); err != nil {
			return nil, err
		}
	}
	return t, t.FitCore(ctx, Pseudo(ctx, est.Data, nil, Loss{}, nil))
}

// HOSVD returns the leading singular vectors of each unfolding, and their core.
func (est *Estimator) HOSVD(ctx context.Context) (*Fit, error) {
	if est.Missing != nil {
		return nil, message.DataErrorf(message.NeedsAllCells, "some cells are missing, and {method=hosvd} needs them all; choose auto or paper")
	}
	// A residual bounds an angle only once it is divided by the spectrum's gap.
	t, err := est.SolveGrams(ctx, est.Filled.Gram(est.Squares), est.NewSolvers(ctx, est.Ranks, est.Tolerance/100, 2*est.MaxSweeps), true)
	if err != nil {
		return nil, err
	}
	return t, t.FitCore(ctx, est.X.ProjectorIn(&est.Workspace))
}

// marginStart finds loadings with intercepts from the sums of the data over all but two
// modes, which carry signal well below the threshold of the paper's start.
//
// Such a sum is a contraction with intercepts, so the margins are never formed:
// sweeps from random loadings, kept to the columns of each projection that have
// an intercept in all but one mode, are the power method on them.
func (est *Estimator) marginStart(ctx context.Context, ranks []int, project store.Projector) (*Fit, error) {
	const maxSweeps = 8
	pl := Plan{Ranks: ranks, OneScale: AllIntercepts(est.Data), Tolerance: StartTolerance, Sweeps: maxSweeps, Margins: true, initial: true}
	pl.enough = func(t *Fit) bool {
		core, err := t.InCore(ctx) // which draws on all the columns
		return err != nil || max(t.signalToNoise(t.plainVariance()), core.signalToNoise(t.plainVariance())) >= 1
	}
	t, err := est.HOOI(ctx, Constant(est.Data, 0).Resized(ctx, ranks, est.Seed), pl, Fixed(project))
	if err == nil {
		t.Sweeps, t.weakStart = 0, !pl.enough(t)
	}
	return t, err
}

// AllIntercepts gives every set an intercept, for a [Plan].
func AllIntercepts(d *observed.Data) []bool { return slices.Repeat([]bool{true}, len(d.Sets)) }

// marginColumns keeps the columns of each projection that are the intercept in all
// other modes but at most one.
func marginColumns(ys []kernel.Matrix, ranks, modes []int) kernel.Matrix {
	var columns []kernel.Matrix
	for i, y := range ys {
		columns = append(columns, y.Part(0, 0, y.Rows, 1))
		step := 1
		for m, r := range slices.Backward(ranks) {
			if m != modes[i] {
				for j := 1; j < r; j++ {
					columns = append(columns, y.Part(0, j*step, y.Rows, 1))
				}
				step *= r
			}
		}
	}
	return linalg.Beside(columns...)
}
