package tensor

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/team"
)

// A distributedView makes each pass on its own share, and adds up over the team.
type distributedView struct {
	*distributed
	seen *View  // nil for the cells themselves
	own  Passes // nil if the share is empty
}

func (d *distributed) through(v *View) distributedView {
	switch {
	case d.share == nil:
		return distributedView{d, v, nil}
	case v == nil:
		return distributedView{d, v, d.share}
	}
	return distributedView{d, v, d.share.view(d.span.view(*v))}
}

func (d *distributed) view(v View) Passes            { return d.through(&v) }
func (d *distributed) Gram(squares [][]float64) Gram { return d.through(nil).Gram(squares) }
func (d *distributed) Projector() Projector          { return d.through(nil).Projector() }

func (d *distributed) Squares(ctx context.Context) ([][]float64, error) {
	return d.through(nil).Squares(ctx)
}

func (d distributedView) Squares(ctx context.Context) ([][]float64, error) {
	total := zeroSquares(d.shape)
	if d.own != nil {
		part, err := d.own.Squares(ctx)
		if err != nil {
			return nil, err
		}
		d.addSquares(total, part)
	}
	team.Sum(d.team, total...)
	return total, nil
}

func (d distributedView) Projector() Projector {
	var project Projector
	if d.own != nil {
		project = d.own.Projector()
	}
	var whole, cut *mat.Dense // a factor that stands must stay the same matrix
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		cols := 1
		for m, factor := range factors {
			if m != k {
				cols *= factor.RawMatrix().Cols
			}
		}
		y := kernel.NewMatrix(d.shape[k], cols)
		if project != nil {
			own := d.factors(factors)
			if factors[d.mode] != whole {
				whole, cut = factors[d.mode], own[d.mode]
			}
			own[d.mode] = cut
			part, err := project(ctx, own, k)
			if err != nil {
				return nil, err
			}
			from, to := d.of(k, y.Rows)
			y.Part(from, 0, to-from, cols).Dense().Copy(part)
		}
		d.team.Sum(y.Data)
		return y.Dense(), nil
	}
}

// Gram is the one pass that is not a sum over shares: the fibres of the divided
// mode run through them all.
func (d distributedView) Gram(squares [][]float64) Gram {
	if d.Axes != nil {
		return d.slabs().Gram(squares)
	}
	// A list has too many fibres to send a number for each, so a second copy of
	// its cells is divided along another mode.
	along := d.gramWithin()
	var across Gram
	return func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
		images, err := along(ctx, without(blocks, d.mode))
		if err != nil || blocks[d.mode] == nil {
			return images, err
		}
		if across == nil {
			if err := d.divideCrosswise(ctx); err != nil {
				return nil, err
			}
			across = d.crosswise.through(d.seen).gramWithin()
		}
		lone := make([]*mat.Dense, len(blocks))
		lone[d.mode] = blocks[d.mode]
		if lone, err = across(ctx, lone); err != nil {
			return nil, err
		}
		images[d.mode] = lone[d.mode]
		return images, nil
	}
}

// gramWithin serves the modes whose fibres lie within the shares.
func (d distributedView) gramWithin() Gram {
	var gram Gram
	return func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
		images, sums := zeroImages(blocks)
		if d.own != nil {
			if gram == nil {
				squares, err := d.own.Squares(ctx)
				if err != nil {
					return nil, err
				}
				gram = d.own.Gram(squares)
			}
			part, err := gram(ctx, blocks)
			if err != nil {
				return nil, err
			}
			addImages(images, part)
		}
		team.Sum(d.team, sums...)
		return images, nil
	}
}

func (d *distributed) divideCrosswise(ctx context.Context) (err error) {
	if d.crosswise != nil {
		return nil
	}
	cells := Cells{Index: make([][]int32, len(d.shape)), Absent: d.Unlisted}
	for index, v := range d.stored() {
		cells.Add(index, v)
	}
	others := slices.Clone(d.shape)
	others[d.mode] = 0
	d.crosswise, err = distributeCells(ctx, d.team, d.shape, slices.Index(others, slices.Max(others)), cells, true)
	return err
}

// slabs returns the whole array, of which this process visits its own slabs.
func (d distributedView) slabs() slabs {
	all := slabs{modes: d.Axes, team: d.team}
	for _, k := range d.Axes {
		all.sizes = append(all.sizes, d.shape[k])
	}
	all.each = func(ctx context.Context, visit func(*dense, span) error) error {
		own, ok := slabsOf(d.own)
		if !ok {
			return nil
		}
		return own.each(ctx, func(slab *dense, at span) error {
			return visit(slab, span{d.mode, d.from + at.from, d.from + at.to})
		})
	}
	return all
}

// slabsOf returns an array, or a view of one, as slabs.
func slabsOf(p Passes) (slabs, bool) {
	if array, ok := p.(interface{ asSlabs() slabs }); ok {
		return array.asSlabs(), true
	}
	return slabs{}, false
}

func (s slabs) asSlabs() slabs { return s }

func (a *dense) asSlabs() slabs {
	return slabs{sizes: a.sizes, modes: a.modes, each: func(_ context.Context, visit func(*dense, span) error) error {
		return visit(a, span{a.modes[0], 0, a.sizes[0]})
	}}
}
