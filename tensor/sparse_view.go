package tensor

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/parallel"
)

// A sparseView is a view of a sparse tensor. What the view makes of an all-zero
// tensor, its background, has low rank; the stored cells add their difference from that.
type sparseView struct {
	View
	cells *sparse
	zeros bool // whether there are any, and the view moves them
}

func (s *sparse) view(v View) Passes {
	zeros := s.unlisted == Zero && float64(s.count()) < volume(s.shape) && (v.Fit != nil || v.Presence)
	if zeros && (v.Width != 0 || v.Split != nil) {
		// This background has no low rank. Estimators ask for it only of data that
		// are mostly not zero, which only a call to Sparse keeps in this storage.
		return s.asDense().view(v)
	}
	return &sparseView{View: v, cells: s, zeros: zeros}
}

func (s *sparse) asDense() *dense {
	o := &s.byMode[0]
	cells := Cells{Index: slices.Clone(o.index), Values: o.values}
	cells.Index[0] = make([]int32, len(o.values))
	o.spellOut(cells.Index[0])
	return rowMajor(cells.spread(s.shape), s.shape)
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
	o, d, loss := v.cells.byMode[k], len(v.cells.shape), v.loss()
	loss.Square = loss.Square || square
	values = slices.Grow(values[:0], len(o.values))[:len(o.values)]
	tasks := countTasks(sparseWork*len(values), 0)
	columns := slices.Concat(o.index[k+1:], o.index[:k])
	err := parallel.For(ctx, tasks, func(task int) {
		var fit *Cursor
		if v.Fit != nil {
			fit = v.Fit.Cursor(k)
		}
		from, to := parallel.Share(len(values), tasks, task)
		node, index := o.node(from), make([]int, d)
		for c := from; c < to; c++ {
			for int(o.starts[node+1]) <= c {
				node++
			}
			index[0] = node
			for m, column := range columns {
				index[m+1] = int(column[c])
			}
			fitted := 0.0
			if fit != nil {
				fitted = fit.At(index)
			}
			value := loss.Of(o.values[c] - fitted)
			if v.Split != nil {
				value *= v.Split.at(index, k, square)
			}
			if v.zeros {
				value -= loss.Of(-fitted)
			}
			values[c] = value
		}
	})
	o.values = values
	return o, err
}

// at returns the weight, or its square, of a cell whose index starts at mode k.
func (s *Split) at(index []int, k int, square bool) float64 {
	var key uint64
	for _, node := range index {
		key += s.keys[k][node]
		if k++; k == len(index) {
			k = 0
		}
	}
	if square {
		return s.weight(key) * s.weight(key)
	}
	return s.weight(key)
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
			sums = v.background().squares(k)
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
	return func(ctx context.Context, factors []*mat.Dense, k int) (y *mat.Dense, err error) {
		if o, err = v.mapped(ctx, k, false, o.values); err != nil {
			return nil, err
		}
		if y, err = o.project(ctx, factors, k); err == nil && v.zeros {
			background.AddProjection(y, factors, k)
		}
		return y, err
	}
}
