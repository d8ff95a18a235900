package tenmix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/tensor"
)

// Blocks fits the tensor blockmodel: one community for each node of every mode.
//
// [Paper] and [HOSVD] run k-means on the rows of their loadings. [Auto] runs it
// on the rows of the fit itself, and then moves nodes to their nearest block
// means until none moves.
func Blocks(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	p, err := newProblem(ctx, x, opts, (*problem).checkSizes)
	if err != nil {
		return nil, err
	}
	// A mode can have more blocks than the tensor has rank in it.
	asked := slices.Clone(p.ranks)
	for k, r := range feasible(p.highestRanks(), x.Shape()) {
		p.ranks[k] = min(p.ranks[k], r)
	}
	choice, err := p.chooseOpenRanks(ctx)
	if err != nil {
		return nil, err
	}
	d, err := p.estimateForBlocks(ctx, choice)
	if err != nil {
		return nil, err
	}
	b := &blockmodel{problem: p, loss: d.loss}
	for s := range p.sets {
		k := p.sets[s].modes[0]
		if err := b.cluster(ctx, d.ordered, s, cmp.Or(asked[k], p.ranks[k])); err != nil {
			return nil, err
		}
	}
	if err := b.settle(ctx, p.Method == Auto); err != nil {
		return nil, err
	}
	return b.describe(ctx, d)
}

// estimateForBlocks fits the loadings. Under [Auto] they are only a start, and may be
// rough, unless missing cells make the sweeps slow.
func (p *problem) estimateForBlocks(ctx context.Context, choice *choice) (*decomposition, error) {
	const tolerance, maxSweeps = 0.01, 25
	if p.Method == Auto && p.gaps == nil {
		defer func(asked Options) { p.Options = asked }(p.Options)
		p.Tolerance, p.MaxSweeps = max(p.Tolerance, tolerance), min(p.MaxSweeps, maxSweeps)
	}
	return p.estimate(ctx, choice)
}

// cluster gives a set its first communities.
func (b *blockmodel) cluster(ctx context.Context, t *tucker, s, count int) error {
	set := &b.sets[s]
	b.Progress("clustering " + set.Name)
	u, columns := t.loadings(set), b.supported(t.values[s])
	if u = u.Part(0, 0, u.Rows, columns); b.Method == Auto {
		// At their true strengths, the noise is the same in all directions.
		u = scaleRows(u.Transposed(), t.values[s][:columns]).Transposed()
	}
	points, nodes := kernel.NewMatrix(set.active, u.Cols), make([]int, 0, set.active)
	for i, weight := range set.anchor {
		if weight != 0 {
			copy(points.Row(len(nodes)), u.Row(i))
			nodes = append(nodes, i)
		}
	}
	if distinct := distinctRows(points, count, 10*b.rounding()); distinct < count {
		return fmt.Errorf("the data support only rank %d in mode %q, not %d: it has no more kinds of node; lower --ranks", distinct, set.Name, count)
	}
	clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: count, Seed: b.Seed, Rough: b.Method == Auto})
	if err != nil {
		return err
	}
	labels := slices.Repeat([]int{-1}, len(set.Labels))
	for point, i := range nodes {
		labels[i] = clusters.Labels[point]
	}
	b.blocks = append(b.blocks, blocks{count: count, labels: labels})
	return nil
}

// distinctRows counts, up to most, the rows that differ by more than the given
// share of their lengths.
func distinctRows(points kernel.Matrix, most int, share float64) int {
	var seen [][]float64
	for i := 0; i < points.Rows && len(seen) < most; i++ {
		row := points.Row(i)
		if !slices.ContainsFunc(seen, func(other []float64) bool { return floats.Distance(row, other, 2) <= share*linalg.Norm(row) }) {
			seen = append(seen, row)
		}
	}
	return len(seen)
}

// describe numbers the communities by falling size.
func (b *blockmodel) describe(ctx context.Context, d *decomposition) (*Fit, error) {
	if b.Method == Auto {
		d.sweeps, d.converged, d.moved = d.sweeps+b.rounds, b.settled, math.NaN()
	}
	fit := b.newFit(BlocksModel, d)
	means := &tensor.LowRank{Core: b.means.Core, Factors: make([]*mat.Dense, len(b.ranks))}
	for s, blocks := range b.blocks {
		m, order := &fit.Modes[s], partition.NumberBySize(blocks.labels, blocks.count)
		m.Rank, m.Loadings, m.Confidence, m.Communities = blocks.count, nil, blocks.confidence, blocks.labels
		for _, k := range b.sets[s].modes {
			means.Factors[k] = indicators(order, blocks.count).Dense()
		}
	}
	fit.Core = b.newCore(means.Values(), func(s int) []string { return tensor.Numbered("", b.blocks[s].count, 1).Labels })
	rest, err := b.total-b.fitted, error(nil)
	if b.loss.width != 0 { // the means are not those of least squares
		rest, err = b.residualSquares(ctx, b.means, 0)
	}
	fit.Explained = min(1, max(0, 1-rest/b.total))
	return fit, err
}
