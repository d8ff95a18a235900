package tenmix

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/tensor"
)

// alternate is least squares on the observed cells alone. In turn it solves
// for each node's row given the rest, and for the core given all rows.
func (p *problem) alternate(ctx context.Context, start *tucker, pl plan) (*tucker, error) {
	t, watch := start.next(pl), newWatch(pl, len(p.sets))
	for s := range p.sets {
		if err := p.replaceRows(ctx, t, s, linalg.Mul(t.loadings(&p.sets[s]), t.unfold(&p.sets[s]))); err != nil {
			return nil, err
		}
	}
	presence := pairProjector(p.x.View(tensor.View{Presence: true}))
	keeper, from := p.resume(t, watch)
	variance := from.Variance
	for step := from.Step; ; step++ {
		keeper.offer(position{step, variance})
		s, goesOn := step%len(p.sets), watch.goesOn(t, step)
		p.Progress(fmt.Sprintf("sweep %d", t.sweeps))
		var err error
		if s == 0 || !goesOn {
			if err := p.solveCore(ctx, t, presence, variance); err != nil {
				return nil, err
			}
			if variance, err = p.variance(ctx, t); err != nil {
				return nil, err
			}
		}
		if !goesOn {
			break
		}
		old := t.loadings(&p.sets[s])
		if err := p.solveRows(ctx, t, s, presence, variance, watch.damping); err != nil {
			return nil, err
		}
		watch.record(s, t.loadings(&p.sets[s]), old)
	}
	for s := range p.sets {
		core, free := t.unfold(&p.sets[s]), t.firstFree(s)
		t.values[s] = slices.Repeat([]float64{linalg.Norm(core.Row(0))}, free)
		if free < core.Rows {
			values, err := linalg.Values(ctx, core.Part(free, 0, core.Rows-free, core.Cols), linalg.Subspace{Rank: core.Rows - free})
			if err != nil {
				return nil, err
			}
			t.values[s] = append(t.values[s], values...)
		}
	}
	return t, nil
}

// replaceRows makes a set's loadings an orthonormal basis for the columns of
// span, anchored if they should be.
func (p *problem) replaceRows(ctx context.Context, t *tucker, s int, span kernel.Matrix) error {
	set := &p.sets[s]
	u, _, err := linalg.Leading(ctx, span, linalg.Subspace{Rank: t.loadings(set).Cols, Anchor: t.anchor(s, set)})
	if err == nil {
		t.turn(set, u)
	}
	return err
}

// residualProjector projects the residuals of the observed cells as the loss sees them.
func (p *problem) residualProjector(t *tucker) tensor.Projector {
	return p.x.View(tensor.View{Fit: t.model(), Width: t.loss.width, Room: &p.room}).Projector()
}

// ridge is the weight of a prior on a set's rows. An entry of orthonormal loadings
// has a mean square of 1/p; taking that as its prior keeps a node with few cells
// from straying, and costs the others next to nothing.
func (p *problem) ridge(set *nodeSet, variance float64) float64 {
	return max(variance*float64(set.active)*p.copies(set), 1e-15*p.total)
}

// solveRows moves each of a set's rows to its own least squares.
func (p *problem) solveRows(ctx context.Context, t *tucker, s int, presence tensor.Projector, variance, damping float64) error {
	set, free := &p.sets[s], t.firstFree(s)
	ys, err := projectEach(ctx, p.residualProjector(t), t.Factors, set.modes)
	if err != nil {
		return err
	}
	normal, err := nodeMatrices(ctx, presence, t, s, set)
	if err != nil {
		return err
	}
	steps, ridge := linalg.Dots(linalg.Beside(ys...), t.unfold(set)), p.ridge(set, variance)
	rows := kernel.From(mat.DenseCopyOf(t.loadings(set).Dense()))
	for i := range rows.Rows {
		row, step, h := rows.Row(i)[free:], steps.Row(i)[free:], linalg.Packed(normal.Row(i))
		if set.anchor[i] == 0 {
			clear(row)
			continue
		}
		floats.Scale(1/t.loss.steepness(), step)
		floats.AddScaled(step, -ridge, row)
		h.Factor(len(step), ridge)
		h.Solve(step)
		floats.AddScaled(row, 1/damping, step)
	}
	t.set(set, rows)
	return p.replaceRows(ctx, t, s, rows)
}

// solveCore moves the core to its least squares, by conjugate gradients. A faint
// prior holds the parts of it that no observed cell bears on.
func (p *problem) solveCore(ctx context.Context, t *tucker, presence tensor.Projector, variance float64) error {
	gradient := t.next(plan{})
	if err := gradient.fitCore(ctx, p.residualProjector(t)); err != nil {
		return err
	}
	y, err := presence(ctx, t.Factors, 0)
	if err != nil {
		return err
	}
	curvature := linalg.MulT(kernel.From(pairing.Products(t.Factors[0])), kernel.From(y)).Data
	ranks, ridge := t.Ranks(), p.gaps.rate*(variance/p.total+1e-14)

	rest := floats.ScaleTo(gradient.Core, 1/t.loss.steepness(), gradient.Core)
	floats.AddScaled(rest, -ridge, t.Core)
	t.Core = slices.Clone(t.Core)
	direction, image := slices.Clone(rest), make([]float64, len(rest))
	size := sumOfSquares(rest)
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
		size = sumOfSquares(rest)
		floats.AddScaledTo(direction, rest, size/before, direction)
	}
	return ctx.Err()
}
