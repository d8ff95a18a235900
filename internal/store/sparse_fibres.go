package store

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// longFibre is the mean number of cells at which fibres are worth contracting first.
const longFibre = 8

// A bundle is the fibres along a sparse tensor's last mode, where they are long:
// the months of a route, say. Contracting them serves all the other modes, which
// then sum over fibres and not over cells.
type bundle struct {
	starts []int32 // of each fibre in the first ordering, and then its end
	// outline has a cell of value 1 for each fibre, whose node in the last mode is the fibre's number.
	outline *sparse
}

// newBundle returns nil if the fibres are short.
func (s *sparse) newBundle(ctx context.Context) (*bundle, error) {
	o, last, b := &s.byMode[0], len(s.shape)-1, &bundle{}
	if last < 2 || s.shape[last] < longFibre {
		return nil, nil
	}
	cells := Cells{Index: make([][]int32, last+1)}
	for node := range s.shape[0] {
		for c := o.starts[node]; c < o.starts[node+1]; c++ {
			begins := c == o.starts[node]
			for _, index := range o.index[1:last] {
				begins = begins || index[c] != index[c-1]
			}
			if !begins {
				continue
			}
			if longFibre*len(b.starts) > len(o.values) {
				return nil, nil
			}
			cells.Index[0], cells.Index[last] = append(cells.Index[0], int32(node)), append(cells.Index[last], int32(len(b.starts)))
			for m := 1; m < last; m++ {
				cells.Index[m] = append(cells.Index[m], o.index[m][c])
			}
			b.starts, cells.Values = append(b.starts, c), append(cells.Values, 1)
		}
	}
	if len(b.starts) == 0 {
		return nil, nil
	}
	b.starts = append(b.starts, int32(len(o.values)))
	var err error
	if b.outline, err = newSparse(ctx, append(slices.Clone(s.shape[:last]), len(cells.Values)), cells); err != nil {
		return nil, err
	}
	return b, b.outline.sortAll(ctx)
}

// projector projects the orderings that ordered returns, which have the cells of
// s and perhaps other values.
func (s *sparse) projector(ordered func(ctx context.Context, k int) (ordering, error)) Projector {
	var factor, contracted *mat.Dense // the last mode's, and the fibres times that
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		if err := s.sortAll(ctx); err != nil {
			return nil, err
		}
		last := len(factors) - 1
		if s.bundle == nil || k == last {
			o, err := ordered(ctx, k)
			if err != nil {
				return nil, err
			}
			return o.project(ctx, factors, k)
		}
		if factor != factors[last] {
			o, err := ordered(ctx, 0)
			if err != nil {
				return nil, err
			}
			fibres := ordering{starts: s.bundle.starts, index: [][]int32{nil, o.index[last]}, values: o.values}
			if contracted, err = fibres.project(ctx, []*mat.Dense{nil, factors[last]}, 0); err != nil {
				return nil, err
			}
			factor = factors[last]
		}
		return s.bundle.outline.byMode[k].project(ctx, append(slices.Clone(factors[:last]), contracted), k)
	}
}
