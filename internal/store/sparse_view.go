package store

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A sparseView is a view of a sparse tensor. What the view makes of an all-zero
// tensor, its background, has low rank; the stored cells add their difference from that.
type sparseView struct {
	View
	cells *sparse
	zeros bool // whether there are any, and the view moves them
}

func (s *sparse) view(ctx context.Context, v View) Passes {
	zeros := s.unlisted == Zero && float64(s.count()) < dims.Volume(s.shape) && (v.Fit != nil || v.Presence)
	if zeros && (v.Width != 0 || v.Split != nil) {
		// This background has no low rank. Estimators ask for it only of data that
		// are mostly not zero, which only a call to Sparse keeps in this storage.
		return s.asDense(ctx).view(ctx, v)
	}
	return &sparseView{View: v, cells: s, zeros: zeros}
}

func (s *sparse) asDense(ctx context.Context) *dense {
	o := &s.byMode[0]
	cells := Cells{Index: slices.Clone(o.index), Values: o.values}
	cells.Index[0] = make([]int32, len(o.values))
	o.spellOut(cells.Index[0])
	return rowMajor(cells.spread(ctx, s.shape), s.shape)
}

func (v *sparseView) background() *LowRank {
	switch {
	case v.Presence:
		return Constant(v.cells.shape, 1)
	case v.Square:
		return v.Fit.Squared()
	}
	return &LowRank{Core: floats.ScaleTo(make([]float64, len(v.Fit.Core)), -1, v.Fit.Core), Factors: v.Fit.Factors}
}

// mapped returns the ordering of mode k with the view's values, less the
// background's, each squared first if asked. It puts them in values if they fit.
func (v *sparseView) mapped(ctx context.Context, k int, square bool, values []float64) (ordering, error) {
	if err := v.cells.sortAll(ctx); err != nil {
		return ordering{}, err
	}
	const batch = cursorCells
	o, loss := v.cells.byMode[k], v.loss()
	loss.Square = loss.Square || square
	values = slices.Grow(values[:0], len(o.values))[:len(o.values)]
	type scratch struct {
		cursor cursor
		nodes  [batch]int32
		fitted [batch]float64
	}
	err := parallel.With(ctx, pieces(len(values), batch), func(s *scratch, task int) {
		from, to := task*batch, min(len(values), (task+1)*batch)
		out, fitted := values[from:to], s.fitted[:to-from]
		index := o.coordinates(k, s.nodes[:to-from], from)
		if v.Fit != nil {
			s.cursor.fill(v.Fit, k, fitted, index)
		}
		for c, x := range o.values[from:to] {
			if out[c] = loss.Of(x - fitted[c]); v.zeros {
				out[c] -= loss.Of(-fitted[c])
			}
		}
		if v.Split != nil {
			v.Split.weighCells(out, index, square)
		}
	})
	o.values = values
	return o, err
}

// coordinates returns the index in each mode of the cells from the given one on,
// as many as nodes holds. It spells out those in the ordering's own mode k there.
func (o *ordering) coordinates(k int, nodes []int32, from int) [][]int32 {
	node := o.node(from)
	for c := range nodes {
		for int(o.starts[node+1]) <= from+c {
			node++
		}
		nodes[c] = int32(node)
	}
	index := make([][]int32, len(o.index))
	for m, column := range o.index {
		if index[m] = nodes; m != k {
			index[m] = column[from:][:len(nodes)]
		}
	}
	return index
}

func (v *sparseView) Squares(ctx context.Context) ([][]float64, error) {
	byMode := make([][]float64, len(v.cells.shape))
	var o ordering
	for k, p := range v.cells.shape {
		var err error
		if o, err = v.mapped(ctx, k, true, o.values); err != nil {
			return nil, err
		}
		sums := make([]float64, p)
		if v.zeros {
			sums = v.background().squares(ctx, k)
		}
		for i, whole := range sums {
			for _, square := range o.values[o.starts[i]:o.starts[i+1]] {
				sums[i] += square
			}
			if sums[i] < 1e-13*whole { // all that is left is rounding
				sums[i] = 0
			}
		}
		byMode[k] = sums
	}
	return byMode, nil
}

func (v *sparseView) Gram(squares [][]float64) Gram {
	var gram Gram
	return func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
		if gram == nil {
			s := &sparse{shape: v.cells.shape, byMode: make([]ordering, len(blocks))}
			for k := range s.byMode {
				var err error
				if s.byMode[k], err = v.mapped(ctx, k, false, nil); err != nil {
					return nil, err
				}
			}
			gram = s.Gram(squares)
		}
		return gram(ctx, blocks)
	}
}

func (v *sparseView) Projector() Projector {
	var o ordering
	var background *LowRank
	if v.zeros {
		background = v.background()
	}
	project := v.cells.projector(func(ctx context.Context, k int) (_ ordering, err error) {
		o, err = v.mapped(ctx, k, false, o.values)
		return o, err
	})
	return func(ctx context.Context, factors []*mat.Dense, k int) (y *mat.Dense, err error) {
		if y, err = project(ctx, factors, k); err == nil && v.zeros {
			background.AddProjection(ctx, y, factors, k)
		}
		return y, err
	}
}
