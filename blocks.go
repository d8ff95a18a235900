package tenmix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/blockmodel"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// Blocks fits the tensor blockmodel: one community for each node of every mode.
//
// [Paper] and [HOSVD] run k-means on the rows of their loadings. [Auto] runs it
// on the rows of the fit itself, and then moves nodes to their nearest block
// means until none moves. For counts each node keeps a scale of its own.
func Blocks(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, blocks)
}

func blocks(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	a, err := newAnalysis(ctx, x, opts, rank.CheckSizes)
	if err != nil {
		return nil, err
	}
	// A mode can have more blocks than the tensor has rank in it.
	asked := slices.Clone(a.given)
	for k, r := range rank.Feasible(rank.Highest(x, asked), x.Shape()) {
		a.given[k] = min(asked[k], r)
	}
	if opts.Method == Auto && a.Missing == nil { // the loadings are only a start, but missing cells make their sweeps slow
		a.Tolerance, a.MaxSweeps = max(a.Tolerance, 0.01), min(a.MaxSweeps, 25)
	}
	if err := a.chooseFamily(ctx); err != nil {
		return nil, err
	}
	if a.counts != nil {
		return a.blocksOfCounts(ctx, asked)
	}
	refines, d := opts.Method == Auto, a.orthogonal
	if !refines {
		for k, r := range a.Ranks {
			asked[k] = cmp.Or(asked[k], r)
		}
	}
	b, err := blockmodel.Fit(ctx, a.Data, d, asked, blockmodel.Settings{Refines: refines, MaxSweeps: opts.MaxSweeps, Progress: opts.Progress})
	if err != nil {
		return nil, err
	}
	if d.Explained = b.Explained; refines {
		d.Sweeps, d.Converged, d.Moved = d.Sweeps+b.Rounds, b.Settled, math.NaN()
	}
	return a.setBlocks(a.newOrthogonalFit(BlocksModel), b.Blocks, b.Means), nil
}

// blocksOfCounts starts from clusters of the nodes' shares.
func (a *analysis) blocksOfCounts(ctx context.Context, asked []int) (*Fit, error) {
	found, err := a.fitCounts(ctx)
	if err != nil {
		return nil, err
	}
	blocks := make([]blockmodel.Blocks, len(a.Sets))
	for s, shares := range found.Sets {
		clustering := blockmodel.Clustering{Count: asked[a.Sets[s].Modes[0]], Noise: shares.TypicalError(), Initial: true}
		if blocks[s], err = blockmodel.Cluster(ctx, a.Data, s, shares.Matrix, clustering); err != nil {
			return nil, err
		}
	}
	if found, err = a.counts.Blocks(ctx, blocks, a.opts.MaxSweeps); err != nil {
		return nil, err
	}
	return a.setBlocks(a.newCountFit(BlocksModel, found), blocks, found.Core), nil
}

func (a *analysis) setBlocks(fit *Fit, blocks []blockmodel.Blocks, means []float64) *Fit {
	for s, found := range blocks {
		m := &fit.Modes[s]
		m.Rank, m.Loadings, m.Confidence, m.Communities = found.Count, nil, found.Confidence, found.Labels
		spread := math.Sqrt(found.Dispersion)
		if a.counts == nil {
			spread = a.InUnits(spread)[0]
		}
		fit.Noise.Spreads = append(fit.Noise.Spreads, spread)
	}
	fit.Core = a.newCore(means, func(s int) []string { return tensor.Numbered("", blocks[s].Count, 1).Labels })
	return fit
}
