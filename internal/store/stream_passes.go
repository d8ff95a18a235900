package store

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// slabs is an array that is seen a few slices at a time, in the order of its first axis.
type slabs struct {
	sizes, modes []int // by axis, of the whole array
	each         func(ctx context.Context, visit func(slab *dense, at span) error) error
	// comm, if set, has the slabs that each leaves out. Only the Gram operator asks it.
	comm comm.Communicator
}

func (s slabs) shape() []int {
	shape := make([]int, len(s.sizes))
	for axis, k := range s.modes {
		shape[k] = s.sizes[axis]
	}
	return shape
}

func (s slabs) view(v View) slabs {
	each := s.each
	s.each = func(ctx context.Context, visit func(*dense, span) error) error {
		return each(ctx, func(slab *dense, at span) error { return visit(slab.mappedBy(ctx, at.view(v)), at) })
	}
	return s
}

func (s slabs) Squares(ctx context.Context) ([][]float64, error) {
	total := zeroSquares(s.shape())
	return total, s.each(ctx, func(slab *dense, at span) error {
		part, err := slab.Squares(ctx)
		if err == nil {
			at.addSquares(total, part)
		}
		return err
	})
}

// Projector makes as few passes as that of an array in memory: the slabs' first
// contractions are put together, and kept.
func (s slabs) Projector() Projector {
	var memory kernel.Matrix
	return keeping(func(ctx context.Context, factors []*mat.Dense, k int) (partial, error) {
		whole := partial{&dense{sizes: s.sizes, modes: s.modes}, make([]*mat.Dense, len(factors))}
		r := whole.plan(factors, k, true)
		if whole.leavesMuch(r, factors) {
			r = whole.plan(factors, k, false)
		}
		var all partial
		var scratch kernel.Matrix
		err := s.each(ctx, func(slab *dense, at span) error {
			part, err := partial{slab, whole.applied}.contract(ctx, r, at.factors(factors), &scratch)
			if err != nil {
				return err
			}
			axis, sideBySide := slices.Index(part.modes, at.mode), r.first > 0
			if all.dense == nil {
				all = partial{&dense{sizes: slices.Clone(part.sizes), modes: part.modes}, part.applied}
				if sideBySide {
					all.sizes[axis] = s.sizes[0]
				} else {
					all.applied[at.mode] = factors[at.mode]
				}
				memory.Reset(1, product(all.sizes))
				all.values.F64 = memory.Row(0)
			}
			if !sideBySide {
				at.from = 0
			}
			all.addAt(axis, at.from, part.dense)
			return nil
		})
		return all, err
	})
}

// addAt adds an array that is shorter in one axis, from the given node of that axis on.
func (a *dense) addAt(axis, node int, part *dense) {
	across := product(a.sizes[axis+1:])
	long, short := a.sizes[axis]*across, part.sizes[axis]*across
	for batch := range product(a.sizes[:axis]) {
		floats.Add(a.values.F64[batch*long+node*across:][:short], part.values.F64[batch*short:][:short])
	}
}

func (s slabs) Gram(squares [][]float64) Gram { return hollow(s.fullGram, squares) }

// fullGram sums the slabs' own Gram matrices, but for the first axis. Its fibres
// run through all the slabs, so one pass takes z = block M, and a second z M'.
func (s slabs) fullGram(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
	images, sums := zeroImages(blocks)
	k := s.modes[0]
	var z, part kernel.Matrix
	if blocks[k] != nil {
		z = kernel.NewMatrix(blocks[k].RawMatrix().Rows, product(s.sizes[1:]))
	}
	err := s.each(ctx, func(slab *dense, at span) error {
		if blocks[k] != nil {
			u := slab.unfold(0, 1)
			if err := u.contract(ctx, at.columns(kernel.From(blocks[k])).Transposed(), &part); err != nil {
				return err
			}
			floats.Add(z.Data, part.Row(0))
		}
		others, err := slab.fullGram(ctx, without(blocks, k))
		if err == nil {
			addImages(images, others)
		}
		return err
	})
	if err == nil && blocks[k] != nil {
		if s.comm != nil {
			s.comm.Sum(z.Data)
		}
		err = s.each(ctx, func(slab *dense, at span) error { return slab.spreadFirst(ctx, at.columns(kernel.From(images[k])), z) })
	}
	if err != nil {
		return nil, err
	}
	comm.Sum(s.comm, sums...)
	return images, nil
}

// spreadFirst sets image to z M', where M is the unfolding along the first axis.
func (a *dense) spreadFirst(ctx context.Context, image, z kernel.Matrix) error {
	u, sums := a.unfold(0, 1), kernel.NewMatrix(image.Rows, image.Cols)
	tasks := countTasks(product(a.sizes), len(sums.Data))
	err := sumTasks(ctx, sums.Data, tasks, func(scratch *kernel.Matrix, partial []float64, task int) {
		for i, end := parallel.Share(u.strips(), tasks, task); i < end && ctx.Err() == nil; i++ {
			s := u.strip(i, scratch)
			s.spread(kernel.Over(partial, sums.Rows, sums.Cols), z.Part(0, s.first, z.Rows, s.count))
		}
	})
	image.Dense().Copy(sums.Dense())
	return err
}
