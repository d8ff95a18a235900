package tucker

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/store"
)

// alternate is least squares on the observed cells alone. In turn it solves
// for each node's row given the rest, and for the core given all rows.
func (sw *Sweeper) alternate(ctx context.Context, start *Fit, pl Plan) (*Fit, error) {
	t, conv := start.Next(pl), newConvergence(pl, len(sw.Sets))
	for s := range sw.Sets {
		if err := t.replaceRows(ctx, s, linalg.Mul(ctx, t.Loadings(&sw.Sets[s]), t.UnfoldSet(&sw.Sets[s]))); err != nil {
			return nil, err
		}
	}
	presence := PairProjector(sw.X.View(ctx, store.View{Presence: true, Split: pl.Without}))
	keeper, from := sw.resume(t, conv)
	variance := from.Variance
	for step := from.Step; ; step++ {
		keeper.offer(position{step, variance})
		s, goesOn := step%len(sw.Sets), conv.goesOn(t, step)
		sw.Progress(fmt.Sprintf("sweep %d", t.Sweeps))
		var err error
		if s == 0 || !goesOn {
			if err := t.solveCore(ctx, presence, variance); err != nil {
				return nil, err
			}
			if variance, err = t.variance(ctx); err != nil {
				return nil, err
			}
		}
		if !goesOn {
			break
		}
		old := t.Loadings(&sw.Sets[s])
		if err := t.solveRows(ctx, s, presence, variance, conv.damping); err != nil {
			return nil, err
		}
		conv.record(ctx, s, t.Loadings(&sw.Sets[s]), old)
	}
	for s := range sw.Sets {
		core, free := t.UnfoldSet(&sw.Sets[s]), t.FirstFree(s)
		t.Spectra[s] = slices.Repeat([]float64{linalg.Norm(core.Row(0))}, free)
		if free < core.Rows {
			values, err := linalg.Values(ctx, core.Part(free, 0, core.Rows-free, core.Cols), linalg.Subspace{Rank: core.Rows - free})
			if err != nil {
				return nil, err
			}
			t.Spectra[s] = append(t.Spectra[s], values...)
		}
	}
	return t, nil
}

// residualProjector projects the residuals of the observed cells as the loss sees them.
func (t *Fit) residualProjector(ctx context.Context) store.Projector {
	return t.data.X.View(ctx, store.View{Fit: t.Model(), Width: t.Loss.Width, Split: t.without, Workspace: &t.data.Workspace}).Projector()
}

// Ridge is the weight of a prior on a set's rows. An entry of orthonormal loadings
// has a mean square of 1/p; taking that as its prior keeps a node with few cells
// from straying, and costs the others next to nothing.
func Ridge(d *observed.Data, set *observed.NodeSet, variance float64) float64 {
	return max(variance*float64(set.Active)*d.Copies(set), 1e-15*d.Total)
}

// solveRows moves each of a set's rows to its own least squares.
func (t *Fit) solveRows(ctx context.Context, s int, presence store.Projector, variance, damping float64) error {
	set, free := &t.data.Sets[s], t.FirstFree(s)
	ys, err := t.residualProjector(ctx).Each(ctx, t.Factors, set.Modes)
	if err != nil {
		return err
	}
	normal, err := NodeMatrices(ctx, presence, t, s, set)
	if err != nil {
		return err
	}
	steps, ridge := linalg.Dots(ctx, linalg.Beside(ys...), t.UnfoldSet(set)), Ridge(t.data, set, variance)
	rows := kernel.From(mat.DenseCopyOf(t.Loadings(set).Dense()))
	for i := range rows.Rows {
		row, step, h := rows.Row(i)[free:], steps.Row(i)[free:], linalg.Packed(normal.Row(i))
		if set.Intercept[i] == 0 {
			clear(row)
			continue
		}
		floats.Scale(1/t.Loss.Steepness(), step)
		floats.AddScaled(step, -ridge, row)
		h.Factor(len(step), ridge)
		h.Solve(step)
		floats.AddScaled(row, 1/damping, step)
	}
	t.Set(set, rows)
	return t.replaceRows(ctx, s, rows)
}

// solveCore moves the core to its least squares, by conjugate gradients. A faint
// prior holds the parts of it that no observed cell bears on.
func (t *Fit) solveCore(ctx context.Context, presence store.Projector, variance float64) error {
	gradient := t.Next(Plan{})
	if err := gradient.FitCore(ctx, t.residualProjector(ctx)); err != nil {
		return err
	}
	y, err := presence(ctx, t.Factors, 0)
	if err != nil {
		return err
	}
	curvature := linalg.MulT(ctx, kernel.From(pairing.Products(t.Factors[0])), kernel.From(y)).Data
	ranks, ridge := t.Ranks(), t.data.Observed/t.data.Volume()*(variance/t.data.Total+1e-14)

	rest := floats.ScaleTo(gradient.Core, 1/t.Loss.Steepness(), gradient.Core)
	floats.AddScaled(rest, -ridge, t.Core)
	t.Core = slices.Clone(t.Core)
	direction, image := slices.Clone(rest), make([]float64, len(rest))
	size := linalg.SumOfSquares(rest)
	for step, goal := 0, 1e-8*size; step < 50 && size > goal; step++ {
		floats.ScaleTo(image, ridge, direction)
		pairing.Each(ranks, func(a, b, pair int) { image[a] += curvature[pair] * direction[b] })
		length := size / floats.Dot(direction, image)
		if !(length > 0) {
			break
		}
		floats.AddScaled(t.Core, length, direction)
		floats.AddScaled(rest, -length, image)
		before := size
		size = linalg.SumOfSquares(rest)
		floats.AddScaledTo(direction, rest, size/before, direction)
	}
	return ctx.Err()
}
