package store

import (
	"context"
	"iter"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
)

// distributed is a tensor of which this process holds a span. All processes must make
// the same calls on it in the same order, and all get the same results.
// Only [Tensor.Stored] and [Tensor.At] keep to a process's own share.
type distributed struct {
	defaults
	comm  comm.Communicator
	shape []int
	span
	share storage // nil if the span is empty
	facts
	// crosswise is the same cells divided along another mode, once a pass has needed that.
	crosswise *distributed
}

// facts are what the processes agree on about the whole.
type facts struct {
	Count    int
	Unlisted Absent
	Axes     []int // of an array; nil for sparse cells
	Rounding float64
}

// Distribute returns the tensor of which each process holds its even share of
// the slices of mode k. The share is nil if it has none; an array's slowest
// axis must be mode k.
func Distribute(t comm.Communicator, modes []Mode, k int, share *Tensor) *Tensor {
	if share == nil {
		return &Tensor{Modes: modes, cells: newDistributed(t, shapeOf(modes), k, nil)}
	}
	return &Tensor{Modes: modes, Backing: share.Backing, cells: newDistributed(t, shapeOf(modes), k, share.cells)}
}

func newDistributed(t comm.Communicator, shape []int, k int, share storage) *distributed {
	d := &distributed{comm: t, shape: shape, span: shareOf(t, shape, k), share: share}
	var own facts
	if share != nil {
		own = facts{Count: share.count(), Unlisted: share.absent(), Rounding: share.rounding()}
		if array := share.asSlabs(); array != nil {
			own.Axes = array.modes
		}
	}
	all := comm.Gather(t, own)
	d.facts = all[len(all)-1] // the last share is never empty
	d.Count = comm.Total(t, own.Count)
	return d
}

func shareOf(t comm.Communicator, shape []int, k int) span {
	from, to := comm.Share(t, shape[k])
	return span{k, from, to}
}

// DistributeCells is [FromCells] for a list of which each process has some part.
// It sends each cell to the process that is to hold its slice of mode k.
func DistributeCells(ctx context.Context, t comm.Communicator, modes []Mode, k int, cells Cells) (*Tensor, error) {
	if err := cells.Check(ctx, modes); err != nil {
		return nil, err
	}
	shape := shapeOf(modes)
	d, err := distributeCells(ctx, t, shape, k, cells, staysSparse(shape, comm.Total(t, len(cells.Values))))
	if err != nil {
		return nil, err
	}
	return &Tensor{Modes: modes, cells: d}, nil
}

func distributeCells(ctx context.Context, t comm.Communicator, shape []int, k int, cells Cells, sparse bool) (*distributed, error) {
	cells.Route(t, func(cell int) int { return comm.Owner(t, shape[k], int(cells.Index[k][cell])) })
	own, sizes := shareOf(t, shape, k), slices.Clone(shape)
	sizes[k] = own.size()
	for cell := range cells.Values {
		cells.Index[k][cell] -= int32(own.from)
	}
	var share storage
	switch {
	case own.size() == 0:
	case sparse:
		var err error
		if share, err = newSparse(ctx, sizes, cells); err != nil {
			return nil, err
		}
	default:
		array := rowMajor(nil, toFront(sizes, k))
		cells.Index = toFront(cells.Index, k)
		array.values.F64, array.modes = cells.spread(ctx, array.sizes), toFront(array.modes, k)
		share = array
	}
	return newDistributed(t, shape, k, share), nil
}

func toFront[T int | []int32](s []T, k int) []T { return slices.Concat(s[k:k+1], s[:k], s[k+1:]) }

// Route sends each cell to the process that owner names. Cells arrive by their
// sender's rank, and then in the order in which it listed them.
func (c *Cells) Route(t comm.Communicator, owner func(cell int) int) {
	owners, leaves := make([]int32, len(c.Values)), false
	for cell := range owners {
		owners[cell] = int32(owner(cell))
		leaves = leaves || int(owners[cell]) != t.Rank()
	}
	if !comm.Any(t, leaves) {
		return
	}
	for k, index := range c.Index {
		c.Index[k] = comm.Route(t, index, owners)
	}
	c.Values = comm.Route(t, c.Values, owners)
}

func (d *distributed) absent() Absent    { return d.Unlisted }
func (d *distributed) count() int        { return d.Count }
func (d *distributed) rounding() float64 { return d.Rounding }

func (d *distributed) extents() []int { return d.shape }

func (d *distributed) division() (comm.Communicator, int) { return d.comm, d.mode }

func (d *distributed) projectorIn(*Workspace) Projector { return d.Projector() }

func (d *distributed) held() int {
	if d.share == nil {
		return 0
	}
	return d.share.held()
}

func (d *distributed) err() error {
	if d.share == nil {
		return nil
	}
	return d.share.err()
}

// at gives 0 for the cells of others, so that the sum over the processes is the cell.
func (d *distributed) at(index []int) float64 {
	if i := index[d.mode]; i < d.from || i >= d.to {
		return 0
	}
	own := slices.Clone(index)
	own[d.mode] -= d.from
	return d.share.at(own)
}

func (d *distributed) stored() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		if d.share != nil {
			d.yieldStored(d.share, yield)
		}
	}
}

func (d *distributed) rewrite(ctx context.Context, k int, f func(int, float64) float64) (_ storage, err error) {
	out := *d
	if out.crosswise = nil; d.share != nil {
		from, _ := d.of(k, 0)
		out.share, err = d.share.rewrite(ctx, k, func(node int, v float64) float64 { return f(from+node, v) })
	}
	return &out, err
}

// pooledCensus adds up the processes' counts of their own cells.
func pooledCensus(t comm.Communicator, own Census) (all Census) {
	for _, c := range comm.Gather(t, own) {
		all.Nonzero, all.Missing, all.Sum = all.Nonzero+c.Nonzero, all.Missing+c.Missing, all.Sum+c.Sum
		all.Least = leastOf(all.Least, c.Least)
		if all.Largest = max(all.Largest, c.Largest); c.Infinite != nil {
			all.Infinite = c.Infinite
		}
	}
	return all
}
