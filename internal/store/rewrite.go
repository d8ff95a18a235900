package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Rewrite returns a tensor with f applied to every cell: in memory, unless x is
// streamed. f is told the cell's node in mode k, and must keep NaN as NaN.
// A zero that is not stored stays 0.
func (x *Tensor) Rewrite(ctx context.Context, k int, f func(node int, v float64) float64) (*Tensor, error) {
	cells, err := x.cells.rewrite(ctx, k, f)
	if err = cmp.Or(x.Err(), err); err != nil {
		return nil, err
	}
	return &Tensor{Modes: x.Modes, Nodes: x.Nodes, Directed: x.Directed, cells: cells, journal: x.journal}, nil
}

// WithDiagonal returns a copy of an array in memory in which each cell that has
// the same node in the modes k and m is v.
func (x *Tensor) WithDiagonal(ctx context.Context, k, m int, v float64) (*Tensor, error) {
	if k == m || len(x.Modes[k].Labels) != len(x.Modes[m].Labels) {
		return nil, errors.New("only two modes of one size have a diagonal to replace")
	}
	cells, err := x.cells.withDiagonal(ctx, k, m, v)
	if err = cmp.Or(x.Err(), err); err != nil {
		return nil, err
	}
	return &Tensor{Modes: x.Modes, Nodes: x.Nodes, Directed: x.Directed, cells: cells}, nil
}

func (a *dense) withDiagonal(ctx context.Context, k, m int, v float64) (storage, error) {
	out, outer, inner := &dense{sizes: a.sizes, modes: a.modes}, slices.Index(a.modes, k), slices.Index(a.modes, m)
	if outer > inner {
		outer, inner = inner, outer
	}
	if a.values.F32 != nil {
		out.values.F32 = withDiagonal(ctx, a.values.F32[:a.count()], a.sizes, outer, inner, float32(v))
	} else {
		out.values.F64 = withDiagonal(ctx, a.values.F64[:a.count()], a.sizes, outer, inner, v)
	}
	return out, nil
}

// withDiagonal works on blocks that span the inner axis, each of which has one node on the outer.
func withDiagonal[T Float](ctx context.Context, values []T, sizes []int, outer, inner int, v T) []T {
	out, nodes := memory.Make[T](len(values)), sizes[inner]
	run, between := product(sizes[inner+1:]), product(sizes[outer+1:inner])
	parallel.Shares(ctx, len(values)/nodes/run, shares(ctx, len(values)), func(_, from, to int) {
		for b := from; b < to; b++ {
			block := out[b*nodes*run:][:nodes*run]
			copy(block, values[b*nodes*run:])
			diagonal := block[b/between%nodes*run:][:run]
			for c := range diagonal {
				diagonal[c] = v
			}
		}
	})
	return out
}

func (a *dense) rewrite(ctx context.Context, k int, f func(int, float64) float64) (storage, error) {
	axis, n := slices.Index(a.modes, k), product(a.sizes)
	out := &dense{sizes: a.sizes, modes: a.modes}
	var err error
	if across := product(a.sizes[axis+1:]); a.values.F32 != nil {
		out.values.F32, err = rewriteArray(ctx, a.values.F32[:n], a.sizes[axis], across, f)
	} else {
		out.values.F64, err = rewriteArray(ctx, a.values.F64[:n], a.sizes[axis], across, f)
	}
	return out, err
}

func rewriteArray[T Float](ctx context.Context, values []T, nodes, across int, f func(int, float64) float64) ([]T, error) {
	out := memory.Make[T](len(values))
	return out, rewriteInto(ctx, out, values, 0, nodes, across, f)
}

// rewriteInto rewrites the values that an array has from the given offset on.
func rewriteInto[T Float](ctx context.Context, out, values []T, offset, nodes, across int, f func(int, float64) float64) error {
	return parallel.For(ctx, pieces(len(values), taskCells), func(task int) {
		first := task * taskCells
		node, within := (offset+first)/across%nodes, (offset+first)%across
		for c, v := range values[first:min(first+taskCells, len(values))] {
			out[first+c] = T(f(node, float64(v)))
			if within++; within == across {
				node, within = (node+1)%nodes, 0
			}
		}
	})
}

// rewrite leaves the orderings that are yet to be made for the new tensor to make.
func (s *sparse) rewrite(ctx context.Context, k int, f func(int, float64) float64) (storage, error) {
	s.sorting.Lock()
	out := &sparse{shape: s.shape, byMode: make([]ordering, len(s.shape)), bundle: s.bundle, unlisted: s.unlisted}
	if out.byMode[0] = s.byMode[0]; s.byMode[1].starts != nil {
		copy(out.byMode, s.byMode)
	}
	s.sorting.Unlock()
	for m := 0; m < len(s.shape) && out.byMode[m].starts != nil && ctx.Err() == nil; m++ {
		o := &out.byMode[m]
		values, nodes := memory.Make[float64](len(o.values)), o.index[k]
		if m == k {
			nodes = memory.Make[int32](len(values))
			o.spellOut(nodes)
		}
		parallel.Shares(ctx, len(values), shares(ctx, len(values)), func(_, from, to int) {
			for c := from; c < to; c++ {
				values[c] = f(int(nodes[c]), o.values[c])
			}
		})
		o.values = values
	}
	return out, ctx.Err()
}

// Rounding returns the relative error with which the cells are stored.
func (x *Tensor) Rounding() float64 { return x.cells.rounding() }

func (s *sparse) rounding() float64 { return 0x1p-53 }

func (a *dense) rounding() float64 {
	if a.values.F32 != nil {
		return 0x1p-24
	}
	return 0x1p-53
}
