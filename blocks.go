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
// means until none moves.
func Blocks(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, blocks)
}

func blocks(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	est, err := newEstimator(ctx, x, opts, rank.CheckSizes)
	if err != nil {
		return nil, err
	}
	// A mode can have more blocks than the tensor has rank in it.
	counts := slices.Clone(est.Ranks)
	for k, r := range rank.Feasible(rank.Highest(x, counts), x.Shape()) {
		est.Ranks[k] = min(counts[k], r)
	}
	d := &decomposition{data: est.Data}
	if d.choice, err = chooseOpenRanks(ctx, est); err != nil {
		return nil, err
	}
	for k, r := range est.Ranks {
		counts[k] = cmp.Or(counts[k], r)
	}
	refines := opts.Method == Auto
	if refines && est.Missing == nil { // the loadings are only a start, but missing cells make their sweeps slow
		est.Tolerance, est.MaxSweeps = max(est.Tolerance, 0.01), min(est.MaxSweeps, 25)
	}
	if d.Decomposition, err = est.Decompose(ctx, tuckerMethods[opts.Method]); err != nil {
		return nil, err
	}
	b, err := blockmodel.Fit(ctx, d.data, d.Decomposition, counts, blockmodel.Settings{Refines: refines, MaxSweeps: opts.MaxSweeps, Progress: opts.Progress})
	if err != nil {
		return nil, err
	}
	if d.Explained = b.Explained; refines {
		d.Sweeps, d.Converged, d.Moved = d.Sweeps+b.Rounds, b.Settled, math.NaN()
	}
	fit := d.newFit(BlocksModel, opts.Method)
	for s, found := range b.Blocks {
		m := &fit.Modes[s]
		m.Rank, m.Loadings, m.Confidence, m.Communities = found.Count, nil, found.Confidence, found.Labels
	}
	fit.Core = newCore(d.data, b.Means, func(s int) []string { return tensor.Numbered("", b.Blocks[s].Count, 1).Labels })
	return fit, nil
}
