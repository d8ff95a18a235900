package store

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A List is some of a tensor's cells, such as those that are not 0, laid out for
// passes that take a low-rank tensor at each. They cost nothing for the other cells.
//
// The modes are taken from the shortest to the longest. All but the last two
// index a layer, within which the low-rank tensor is the product of two factors and a
// small matrix; the last runs along a fibre, within which it is one factor and a vector.
type List struct {
	x     *Tensor
	modes []int
	// each visits the cells in memory, or reads a stream once and visits its pieces.
	each func(ctx context.Context, visit func(*batches) error) error
	held *batches // nil for a stream
}

// BatchCells is the most cells in a batch, whose rows then stay in the first level of the cache.
const BatchCells = 512

// batches are sorted cells, cut where the layer changes.
type batches struct {
	cuts    []cut     // at the start of each batch, and then the end
	layers  [][]int32 // by mode and batch
	rows    []int32   // by fibre: its node in the last mode but one
	fibres  []int32   // by cell: its fibre, counted within the batch
	columns []int32   // by cell: its node in the last mode
	values  []float64
}

type cut struct{ fibre, cell int }

// listedBytes is the memory that a cell takes, for each mode, in a list and the few that a fit holds beside it.
const listedBytes = 32

// List returns the stored cells that pick chooses, with the values that it gives them.
// They are at most the given number. Where those would not fit in memory, every pass picks them anew, a piece at a time.
func (x *Tensor) List(ctx context.Context, most int, pick func(v float64) (value float64, chosen bool)) (*List, error) {
	return x.list(ctx, most, func(yield func([]int, float64) bool) {
		for at, v := range x.Stored() {
			if v, chosen := pick(v); chosen && !yield(at, v) {
				return
			}
		}
	})
}

func (x *Tensor) list(ctx context.Context, most int, cells iter.Seq2[[]int, float64]) (*List, error) {
	shape := x.Shape()
	l := &List{x: x, modes: AxesOf(RowMajor, len(shape))}
	slices.SortStableFunc(l.modes, func(a, b int) int { return shape[a] - shape[b] })
	holders, _ := x.Division()
	from, to := comm.Share(holders, most)
	most, piece := to-from, math.MaxInt32
	if memory.Budget(0).Check(listedBytes*float64(len(shape))*float64(most), "") != nil || most >= piece {
		piece = slabBytes / 8
	}
	l.each = func(ctx context.Context, visit func(*batches) error) error {
		return l.read(ctx, min(most, piece), piece, cells, visit)
	}
	if piece < math.MaxInt32 {
		return l, nil
	}
	return l, l.read(ctx, most, piece, cells, func(b *batches) error {
		l.hold(b)
		return nil
	})
}

func (l *List) hold(b *batches) {
	l.held, l.each = b, func(_ context.Context, visit func(*batches) error) error { return visit(b) }
}

// read cuts the chosen cells into pieces.
func (l *List) read(ctx context.Context, expected, piece int, source iter.Seq2[[]int, float64], visit func(*batches) error) error {
	cells, shape := Cells{Values: memory.Make[float64](expected)[:0]}, make([]int, len(l.modes))
	for place, k := range l.modes {
		cells.Index, shape[place] = append(cells.Index, memory.Make[int32](expected)[:0]), len(l.x.Modes[k].Labels)
	}
	flush := func() error {
		if err := cmp.Or(l.x.Err(), cells.Sort(ctx, shape)); err != nil {
			return err
		}
		err := visit(newBatches(cells))
		for k := range cells.Index {
			cells.Index[k] = cells.Index[k][:0]
		}
		cells.Values = cells.Values[:0]
		return err
	}
	for at, v := range source {
		for place, k := range l.modes {
			cells.Index[place] = append(cells.Index[place], int32(at[k]))
		}
		if cells.Values = append(cells.Values, v); len(cells.Values) == piece {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// newBatches takes over the memory of sorted cells.
func newBatches(cells Cells) *batches {
	leading := len(cells.Index) - 2
	b := &batches{layers: make([][]int32, leading), fibres: cells.Index[leading], columns: cells.Index[leading+1], values: cells.Values}
	entersLayer := func(c int) bool {
		return slices.ContainsFunc(cells.Index[:leading], func(index []int32) bool { return index[c] != index[c-1] })
	}
	var last cut
	for from, to := 0, 0; from < len(b.values); from = to {
		if from == 0 || from-last.cell == BatchCells || entersLayer(from) {
			last = cut{len(b.rows), from}
			b.cuts = append(b.cuts, last)
			for k := range b.layers {
				b.layers[k] = append(b.layers[k], cells.Index[k][from])
			}
		}
		row, first := b.fibres[from], len(b.rows)-last.fibre
		for to = from + 1; to < min(len(b.values), last.cell+BatchCells) && b.fibres[to] == row && !entersLayer(to); {
			to++
		}
		// A long fibre is dealt out among several, so that a cell's sum need not wait for that of the last.
		const mostLanes, leastCells = 4, 12
		lanes := min(mostLanes, max(1, (to-from)/leastCells))
		for range lanes {
			b.rows = append(b.rows, row)
		}
		for c, lane := from, 0; c < to; c++ {
			if b.fibres[c], lane = int32(first+lane), lane+1; lane == lanes {
				lane = 0
			}
		}
	}
	b.cuts = append(b.cuts, cut{len(b.rows), len(b.values)})
	return b
}

// A batch is cells of one layer.
type batch struct {
	layer                 []int32
	rows, fibres, columns []int32
	values                []float64
	first                 int // of its cells, among all
}

func (b *batches) get(into *batch, i int) {
	from, to := b.cuts[i], b.cuts[i+1]
	into.layer = into.layer[:0]
	for _, nodes := range b.layers {
		into.layer = append(into.layer, nodes[i])
	}
	into.rows, into.first = b.rows[from.fibre:to.fibre], from.cell
	into.fibres, into.columns, into.values = b.fibres[from.cell:to.cell], b.columns[from.cell:to.cell], b.values[from.cell:to.cell]
}

// share returns the batches of one task, which has about as many cells as any other.
func (b *batches) share(tasks, task int) (from, to int) {
	find := func(cell int) int {
		i, _ := slices.BinarySearchFunc(b.cuts, cell, func(c cut, cell int) int { return c.cell - cell })
		return i
	}
	from, to = parallel.Share(len(b.values), tasks, task)
	return find(from), find(to)
}

// node returns a cell's node in the mode at the given place.
func (b *batch) node(place, cell int) int32 {
	switch place - len(b.layer) {
	case 0:
		return b.rows[b.fibres[cell]]
	case 1:
		return b.columns[cell]
	}
	return b.layer[place]
}
