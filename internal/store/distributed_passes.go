package store

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A distributedView makes each pass on its own share, and adds up over the processes.
type distributedView struct {
	*distributed
	seen *View  // nil for the cells themselves
	own  Passes // nil if the share is empty
}

func (d *distributed) through(ctx context.Context, v *View) distributedView {
	if d.share == nil {
		return distributedView{d, v, nil}
	}
	if v == nil {
		return distributedView{d, v, d.share}
	}
	return distributedView{d, v, d.share.view(ctx, d.span.view(*v))}
}

// plain is through for the cells themselves.
func (d *distributed) plain() distributedView { return d.through(parallel.Serial, nil) }

func (d *distributed) view(ctx context.Context, v View) Passes { return d.through(ctx, &v) }
func (d *distributed) Gram(squares [][]float64) Gram           { return d.plain().Gram(squares) }
func (d *distributed) Projector() Projector                    { return d.plain().Projector() }

func (d *distributed) Squares(ctx context.Context) ([][]float64, error) {
	return d.plain().Squares(ctx)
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
	comm.Sum(d.comm, total...)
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
		d.comm.Sum(y.Data)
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
			across = d.crosswise.through(ctx, d.seen).gramWithin()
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
		comm.Sum(d.comm, sums...)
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
	d.crosswise, err = distributeCells(ctx, d.comm, d.shape, slices.Index(others, slices.Max(others)), cells, true)
	return err
}

// slabs returns the whole array, of which this process visits its own slabs.
func (d distributedView) slabs() slabs {
	all := slabs{modes: d.Axes, comm: d.comm}
	for _, k := range d.Axes {
		all.sizes = append(all.sizes, d.shape[k])
	}
	all.each = func(ctx context.Context, visit func(*dense, span) error) error {
		if d.share == nil {
			return nil
		}
		own := *d.share.asSlabs()
		if d.seen != nil {
			own = own.view(d.span.view(*d.seen))
		}
		return own.each(ctx, func(slab *dense, at span) error {
			return visit(slab, span{d.mode, d.from + at.from, d.from + at.to})
		})
	}
	return all
}
