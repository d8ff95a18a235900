package tenmix

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/tensor"
)

// A blockmodel is a community for each node, and the mean of each block.
type blockmodel struct {
	*problem
	loss    loss
	blocks  []blocks        // by set
	means   *tensor.LowRank // its factors are the communities' indicators
	fitted  float64         // the sum of its squares over the observed cells
	rounds  int
	settled bool
}

// blocks are the communities of one set. A node without data has the label -1.
type blocks struct {
	count      int
	labels     []int
	confidence []float64
}

// indicators has a row for each label, with a 1 in that label's column.
func indicators(labels []int, count int) kernel.Matrix {
	z := kernel.NewMatrix(len(labels), count)
	for i, label := range labels {
		if label >= 0 {
			z.Row(i)[label] = 1
		}
	}
	return z
}

// settle finds the block means and each node's confidence. If it may move nodes,
// it takes Lloyd steps until none moves: sum each node's slice over the other
// modes' blocks, and give the node the nearest block means.
func (b *blockmodel) settle(ctx context.Context, move bool) error {
	t := b.newTucker()
	for s, blocks := range b.blocks {
		t.set(&b.sets[s], indicators(blocks.labels, blocks.count))
	}
	sums, counts := b.filled.Projector(), b.counter()
	for step, still := 0, 0; !b.settled && step/len(b.sets) < b.MaxSweeps; step++ {
		s := step % len(b.sets)
		if s == 0 {
			b.rounds++
			b.Progress(fmt.Sprintf("moving nodes, round %d", b.rounds))
		}
		set := &b.sets[s]
		y, n, err := b.sumBlocks(ctx, t, set, sums, counts)
		if err != nil {
			return err
		}
		if still++; b.blocks[s].assign(y, n, t.unfold(set), b.noise(t, set, y, n), move) {
			t.set(set, indicators(b.blocks[s].labels, b.blocks[s].count))
			still = 0
		}
		b.settled = still == len(b.sets)
	}
	if !b.settled { // the means lag behind the last move
		if _, _, err := b.sumBlocks(ctx, t, &b.sets[0], sums, counts); err != nil {
			return err
		}
	}
	b.means = t.model()
	return nil
}

// counter projects the cells' presence, which without gaps takes no pass.
func (b *blockmodel) counter() tensor.Projector {
	if b.gaps != nil {
		return b.x.View(tensor.View{Presence: true}).Projector()
	}
	ones := b.constant(1)
	return func(_ context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		ranks := (&tensor.LowRank{Factors: factors}).Ranks()
		y := mat.NewDense(len(b.x.Modes[k].Labels), productOfOthers(ranks, k), nil)
		ones.AddProjection(y, factors, k)
		return y, nil
	}
}

// sumBlocks returns the sum and the number of each node's cells in each block of
// the other modes, and sets t's core to the block means.
func (b *blockmodel) sumBlocks(ctx context.Context, t *tucker, set *nodeSet, sums, counts tensor.Projector) (y, n kernel.Matrix, err error) {
	ns, err := projectEach(ctx, counts, t.Factors, set.modes)
	if err != nil {
		return y, n, err
	}
	// Under a robust loss the sums are those of the pseudo-data around the last means.
	robust := b.loss.width != 0 && t.Core != nil
	if robust {
		sums = b.x.View(tensor.View{Fit: t.model(), Width: b.loss.width}).Projector()
	}
	ys, err := projectEach(ctx, sums, t.Factors, set.modes)
	if err != nil {
		return y, n, err
	}
	z := t.loadings(set)
	for side := 0; robust && side < len(ys); side++ {
		fit := linalg.Mul(z, kernel.From(t.Unfold(set.modes[side])))
		floats.Mul(fit.Data, ns[side].Data)
		floats.AddScaledTo(ys[side].Data, fit.Data, 1/b.loss.steepness(), ys[side].Data)
	}
	means, cells := linalg.MulT(z, ys[0]), linalg.MulT(z, ns[0])
	b.fitted = 0
	for c, n := range cells.Data {
		if means.Data[c] /= max(n, 1); n < 0.5 {
			means.Data[c] = 0
		}
		b.fitted += n * means.Data[c] * means.Data[c]
	}
	t.Fold(set.modes[0], means.Dense())
	return linalg.Beside(ys...), linalg.Beside(ns...), nil
}

// noise estimates a cell's variance from how the nodes' averages scatter about their block means.
func (b *blockmodel) noise(t *tucker, set *nodeSet, y, n kernel.Matrix) float64 {
	fit, scatter, terms := linalg.Mul(t.loadings(set), t.unfold(set)), 0.0, 0.0
	for c, cells := range n.Data {
		if cells >= 0.5 {
			e := y.Data[c] - cells*fit.Data[c]
			scatter, terms = scatter+e*e/cells, terms+1
		}
	}
	floor := b.rounding() * b.rounding() * b.total / b.observed
	// Tied modes of symmetric slices list each average twice.
	return max(floor, scatter/max(1, terms-float64(len(t.Core)))) * min(b.copies(set), float64(len(set.modes)))
}

// assign sets each node's confidence, and if it may, moves the node to its most
// likely community. It reports whether any moved. No community is left empty.
func (b *blocks) assign(y, n, means kernel.Matrix, variance float64, move bool) (moved bool) {
	squares := kernel.NewMatrix(means.Rows, means.Cols)
	floats.MulTo(squares.Data, means.Data, means.Data)
	// Up to a constant, a community's log-likelihood is (y . mean - n . mean^2 / 2) / variance.
	scores, sizes := linalg.Dots(y, means), partition.Sizes(b.labels, b.count)
	floats.AddScaled(scores.Data, -0.5, linalg.Dots(n, squares).Data)
	b.confidence = slices.Repeat([]float64{math.NaN()}, len(b.labels))
	for i, label := range b.labels {
		if label < 0 {
			continue
		}
		row := scores.Row(i)
		best := floats.MaxIdx(row)
		if move && sizes[label] > 1 && row[best]-row[label] > 1e-12*math.Abs(row[best]) {
			sizes[label], sizes[best] = sizes[label]-1, sizes[best]+1
			b.labels[i], moved = best, true
		}
		floats.AddConst(-row[best], row)
		floats.Scale(1/variance, row)
		partition.Softmax(row)
		b.confidence[i] = row[b.labels[i]]
	}
	return moved
}
