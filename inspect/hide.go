package inspect

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// A hider fits a tensor again with some of its cells hidden. A cell and its mirror are hidden together.
type hider struct {
	x        *store.Tensor
	fit      *tenmix.Fit
	opts     tenmix.Options
	mirrored []int
	// thins says that the zeros are too many to list, so a hidden cell becomes 0 as they are. Among so many, that adds no noise.
	thins bool
}

func newHider(ctx context.Context, x *tensor.Tensor, fit *tenmix.Fit, opts tenmix.Options) (*hider, error) {
	if err := check(x, fit); err != nil {
		return nil, err
	}
	h := &hider{x: (*store.Tensor)(x), fit: fit, opts: opts, mirrored: x.Nodes}
	if holders, _ := h.x.Division(); holders != nil && holders.Size() > 1 {
		return nil, errors.New("cells can be hidden only by a single process")
	}
	const sparsest, cellBytes = 20, 64 // cells for each that is stored; and bytes for each, in the lists and the copy
	h.thins = x.Absent() == tensor.Zero && x.Size() > sparsest*float64(x.Count())
	if err := memory.Budget(0).Check(cellBytes*float64(x.Count()), "hiding cells"); err != nil {
		return nil, err
	}
	h.opts.Method, h.opts.Family, h.opts.Start, h.opts.NoErrors, h.opts.Progress, h.opts.Ranks = fit.Method, fit.Family, nil, true, nil, nil
	for _, m := range fit.Modes {
		h.opts.Ranks = append(h.opts.Ranks, m.Rank)
	}
	if len(x.Nodes) > 0 {
		return h, nil
	}
	data, err := observed.Measure(ctx, h.x, opts.Seed)
	if err == nil {
		h.mirrored = data.Mirrored
	}
	return h, err
}

// hide returns the tensor without a share of its cells, and those of them that it stores.
func (h *hider) hide(ctx context.Context, share float64, seed uint64) (train *tensor.Tensor, test tensor.Cells, err error) {
	shape := h.x.Shape()
	split, kept := store.NewSplit(shape, h.mirrored, seed), tensor.Cells{Index: make([][]int32, len(h.x.Modes)), Absent: h.x.Absent()}
	test.Index = make([][]int32, len(h.x.Modes))
	masks := !h.thins && kept.Absent == tensor.Zero
	for at, v := range h.x.Stored() {
		switch {
		case !split.Holds(at, share):
			kept.Add(at, v)
		case !math.IsNaN(v):
			test.Add(at, v)
		case !masks:
			kept.Add(at, v)
		}
	}
	for at, more := make([]int, len(shape)), masks; more; more = dims.Advance(at, shape) {
		if split.Holds(at, share) {
			kept.Add(at, math.NaN())
		}
	}
	if train, err = tensor.FromCells(ctx, h.x.Modes, kept); err == nil {
		train.Nodes, train.Directed = h.x.Nodes, h.x.Directed || h.fit.Network != nil && h.fit.Network.In != nil
	}
	return train, test, cmp.Or(h.x.Err(), err)
}

// zeros draws hidden cells that the tensor does not store, and returns how many each stands for.
func (h *hider) zeros(into *tensor.Cells, share float64, seed uint64) (weight float64) {
	unstored := h.x.Size() - float64(h.x.Count())
	if unstored == 0 || h.x.Absent() == store.Missing {
		return 1
	}
	split, random, at := store.NewSplit(h.x.Shape(), h.mirrored, seed), rand.New(rand.NewPCG(seed, 2)), make([]int, len(h.x.Modes))
	const least = 100_000
	drawn := 0
	for range int(float64(max(least, 4*len(into.Values))) / share) {
		for k, mode := range h.x.Modes {
			at[k] = random.IntN(len(mode.Labels))
		}
		if split.Holds(at, share) && h.x.At(at...) == 0 {
			into.Add(at, 0)
			drawn++
		}
	}
	return share * unstored / float64(max(1, drawn))
}

var estimators = map[tenmix.Model]func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error){
	tenmix.MixedModel: tenmix.Mixed, tenmix.BlocksModel: tenmix.Blocks, tenmix.TuckerModel: tenmix.Tucker,
	tenmix.CommunitiesModel: tenmix.Communities, tenmix.ChangesModel: tenmix.Changes,
}
