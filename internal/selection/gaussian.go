package selection

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// squares are the folds of data whose loss is the squared error.
type squares struct {
	*tucker.Sweeper
	split store.Split
}

// Squares returns the folds for the Gaussian family. A cell and its mirror stay together.
func Squares(sw *tucker.Sweeper) Folds {
	return &squares{sw, store.NewSplit(sw.X.Shape(), sw.Mirrored, Seed)}
}

func (f *squares) Cells() float64 { return min(f.Observed, float64(f.X.Count())) }

func (f *squares) Pilot(ctx context.Context) *tucker.Fit {
	if sample := f.Sample(ctx); !sample.Thin {
		return tucker.Constant(f.Data, linalg.Quantile(slices.Clone(sample.Values), 0.5))
	}
	return tucker.Constant(f.Data, 0)
}

func (f *squares) Round(ctx context.Context, fold int, pilot, start *tucker.Fit) (train *tucker.Fit, test []float64, err error) {
	var standIn *store.LowRank
	var loss tucker.Loss
	if !f.Sample(ctx).Thin { // no pass visits the zeros of thin data, so only the other cells are split
		if pilot, err = f.settle(ctx, fold, pilot); err != nil {
			return nil, nil, err
		}
		standIn, loss = pilot.Model(), pilot.BoundedLoss(ctx)
	}
	if train, err = f.train(ctx, start, len(pilot.Core) == 1, store.View{Fit: standIn, Width: loss.Width, Split: f.split.Training(fold)}, loss); err != nil {
		return nil, nil, err
	}
	held := train.Next(tucker.Plan{})
	err = held.FitCore(ctx, tucker.Pseudo(ctx, f.Data, standIn, loss, f.split.Testing(fold)))
	return train, held.Core, err
}

// settle solves for each node's row on its own cells, where those are few or uneven.
// Elsewhere all nodes lose about a fifth, and the rounds' even steps serve.
func (f *squares) settle(ctx context.Context, fold int, pilot *tucker.Fit) (*tucker.Fit, error) {
	const cellsForEven, sweeps = 20, 4 // the first for each parameter
	const trifle = 1 << 15             // pairs of the core's entries; more may not outnumber the cells
	ranks, pairs := pilot.Ranks(), len(pilot.Core)*len(pilot.Core)
	if pairs == 1 || float64(pairs) > max(f.Observed, trifle) || !tucker.AffordsPairs(f.Data, ranks) || f.Missing == nil && f.Observed > cellsForEven*f.Parameters(ranks) {
		return pilot, nil
	}
	return f.Solve(ctx, pilot, tucker.Plan{Ranks: ranks, Loss: pilot.BoundedLoss(ctx), Tolerance: tucker.DefaultTolerance, Sweeps: pilot.Sweeps + sweeps, Without: f.split.Without(fold)})
}

// train sweeps only briefly, as later rounds carry on. With no direction to begin
// from it takes the margins' and, as they may be flat, the paper's start as well.
func (f *squares) train(ctx context.Context, start *tucker.Fit, blind bool, view store.View, loss tucker.Loss) (t *tucker.Fit, err error) {
	data, ranks := tucker.Fixed(tucker.Pseudo(ctx, f.Data, view.Fit, loss, view.Split)), start.Ranks()
	sweep := func(t *tucker.Fit, margins bool) (*tucker.Fit, error) {
		pl := tucker.Plan{Ranks: ranks, Tolerance: tucker.StartTolerance, Sweeps: t.Sweeps + 2, Margins: margins}
		if blind {
			pl.OneScale = tucker.AllIntercepts(f.Data)
		}
		return f.HOOI(ctx, t, pl, data)
	}
	if !blind {
		return sweep(start, false)
	}
	if t, err = sweep(start, true); err != nil {
		return nil, err
	}
	// Signal sets the singular values apart, where noise keeps them level.
	if t, err = sweep(t, false); err != nil || slices.ContainsFunc(t.Spectra, func(v []float64) bool { return len(v) < 3 || v[1]*v[1] > 4*v[len(v)-1]*v[len(v)-1] }) {
		return t, err
	}
	cells := f.X.View(ctx, view)
	squares, err := cells.Squares(ctx)
	if err != nil {
		return nil, err
	}
	const passes = 6
	other, err := f.SolveGrams(ctx, cells.Gram(squares), f.NewSolvers(ctx, ranks, tucker.StartTolerance, passes), false)
	if err != nil {
		return nil, err
	}
	if other, err = sweep(other, false); err != nil || linalg.SumOfSquares(other.Core) < linalg.SumOfSquares(t.Core) {
		return t, err
	}
	return other, nil
}

func (*squares) OfCounts() bool { return false }
