package blockmodel

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// settle finds the block means and each node's confidence. If it may move nodes,
// it takes Lloyd steps until none moves: sum each node's slice over the other
// modes' blocks, and give the node the nearest block means.
func (b *Model) settle(ctx context.Context) error {
	t := tucker.New(b.Data)
	for s, blocks := range b.Blocks {
		t.Set(&b.Sets[s], partition.Indicators(blocks.Labels, blocks.Count))
	}
	sums, counts := b.Filled.Projector(), b.counter(ctx)
	if b.loss.Width != 0 && b.Missing == nil { // the first means too must be kept from wild cells
		sums = tucker.StartingCells(ctx, b.Data)
	}
	for step, still := 0, 0; !b.Settled && step/len(b.Sets) < b.MaxSweeps; step++ {
		s := step % len(b.Sets)
		if s == 0 {
			b.Rounds++
			b.Progress(fmt.Sprintf("moving nodes, round %d", b.Rounds))
		}
		set := &b.Sets[s]
		y, n, err := b.sumBlocks(ctx, t, set, sums, counts)
		if err != nil {
			return err
		}
		if still++; b.Blocks[s].Assign(scores(ctx, y, n, t.UnfoldSet(set)), b.noise(ctx, t, set, y, n), b.Refines) {
			t.Set(set, partition.Indicators(b.Blocks[s].Labels, b.Blocks[s].Count))
			still = 0
		}
		b.Settled = still == len(b.Sets)
	}
	if !b.Settled { // the means lag behind the last move
		if _, _, err := b.sumBlocks(ctx, t, &b.Sets[0], sums, counts); err != nil {
			return err
		}
	}
	b.means = t.Model()
	return nil
}

// counter projects the cells' presence, which without missing cells takes no pass.
func (b *Model) counter(ctx context.Context) store.Projector {
	if b.Missing != nil {
		return b.X.View(ctx, store.View{Presence: true}).Projector()
	}
	ones := tucker.Constant(b.Data, 1)
	return func(_ context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		ranks := (&store.LowRank{Factors: factors}).Ranks()
		y := mat.NewDense(len(b.X.Modes[k].Labels), rank.Others(ranks, k), nil)
		ones.AddProjection(ctx, y, factors, k)
		return y, nil
	}
}

// sumBlocks returns the sum and the number of each node's cells in each block of
// the other modes, and sets t's core to the block means.
func (b *Model) sumBlocks(ctx context.Context, t *tucker.Fit, set *observed.NodeSet, sums, counts store.Projector) (y, n kernel.Matrix, err error) {
	ns, err := counts.Each(ctx, t.Factors, set.Modes)
	if err != nil {
		return y, n, err
	}
	// Under a robust loss the sums are those of the pseudo-data around the last means.
	robust := b.loss.Width != 0 && t.Core != nil
	if robust {
		sums = b.X.View(ctx, store.View{Fit: t.Model(), Width: b.loss.Width}).Projector()
	}
	ys, err := sums.Each(ctx, t.Factors, set.Modes)
	if err != nil {
		return y, n, err
	}
	z := t.Loadings(set)
	for side := 0; robust && side < len(ys); side++ {
		fit := linalg.Mul(ctx, z, kernel.From(t.Unfold(set.Modes[side])))
		floats.Mul(fit.Data, ns[side].Data)
		floats.AddScaledTo(ys[side].Data, fit.Data, 1/b.loss.Steepness(), ys[side].Data)
	}
	means, cells := linalg.MulT(ctx, z, ys[0]), linalg.MulT(ctx, z, ns[0])
	b.fitted = 0
	for c, n := range cells.Data {
		if means.Data[c] /= max(n, 1); n < 0.5 {
			means.Data[c] = 0
		}
		b.fitted += n * means.Data[c] * means.Data[c]
	}
	t.Fold(set.Modes[0], means.Dense())
	return linalg.Beside(ys...), linalg.Beside(ns...), nil
}

// noise estimates a cell's variance from how the nodes' averages scatter about their block means.
func (b *Model) noise(ctx context.Context, t *tucker.Fit, set *observed.NodeSet, y, n kernel.Matrix) float64 {
	fit, scatter, terms := linalg.Mul(ctx, t.Loadings(set), t.UnfoldSet(set)), 0.0, 0.0
	for c, cells := range n.Data {
		if cells >= 0.5 {
			e := y.Data[c] - cells*fit.Data[c]
			scatter, terms = scatter+e*e/cells, terms+1
		}
	}
	floor := b.Rounding() * b.Rounding() * b.Total / b.Observed
	// Tied modes of symmetric slices list each average twice.
	return max(floor, scatter/max(1, terms-float64(len(t.Core)))) * min(b.Copies(set), float64(len(set.Modes)))
}

// scores returns each node's log-likelihood in each block, up to a constant and times the variance: y . mean - n . mean^2 / 2.
func scores(ctx context.Context, y, n, means kernel.Matrix) kernel.Matrix {
	squares := kernel.NewMatrix(means.Rows, means.Cols)
	floats.MulTo(squares.Data, means.Data, means.Data)
	scores := linalg.Dots(ctx, y, means)
	floats.AddScaled(scores.Data, -0.5, linalg.Dots(ctx, n, squares).Data)
	return scores
}
