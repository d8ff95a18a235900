package tensorio

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// build turns a listing into a tensor.
func (r *reader) build(ctx context.Context, l *listing) (*store.Tensor, error) {
	l.comm = r.Communicator
	if err := r.settleModes(ctx, l); err != nil {
		return nil, err
	}
	r.Value, r.columns = l.value, l.columns
	if len(l.leftOut) > 0 {
		r.note("columns-left-out", "columns left out: %s", words.List(l.leftOut))
	}
	r.warnOfLabels(ctx, l)
	diagonal, err := r.findDiagonal(l)
	if err != nil {
		return nil, err
	}
	l.cutDiagonal(ctx, diagonal)
	if cell := slices.IndexFunc(l.cells.Values, isInfinite); cell >= 0 {
		return nil, fmt.Errorf("%s: the value is infinite", l.place(cell))
	}
	if err := r.settleRepeats(ctx, l); err != nil {
		return nil, err
	}
	// What an absent row means is judged on all the data, before any are trimmed.
	whyZero := r.whyAbsentIsZero(l)
	if err := r.trim(ctx, l); err != nil {
		return nil, err
	}
	if err := r.unfold(ctx, l); err != nil {
		return nil, err
	}
	if err := r.settleAbsent(l, whyZero, diagonal); err != nil {
		return nil, err
	}
	if err := r.fillDiagonal(ctx, l, diagonal); err != nil {
		return nil, err
	}
	r.Missing = l.missing(ctx)
	if err := r.checkRoomToBuild(l.shape(), len(l.cells.Values)); err != nil {
		return nil, err
	}
	cells := l.cells
	l.cells = store.Cells{} // so that the tensor can let go of what it has copied
	x, err := r.fromCells(ctx, l, cells)
	if err != nil {
		return nil, err
	}
	x.Nodes, x.Directed = l.nodes, l.direction == Directed || len(l.oneWayLayers) > 0
	return x, nil
}

func isInfinite(v float64) bool { return math.IsInf(v, 0) }

func isNonzero(v float64) bool { return v != 0 && !math.IsNaN(v) }

// settleModes gives the modes their names, their order and their labels.
func (r *reader) settleModes(ctx context.Context, l *listing) error {
	if err := r.nameModes(l); err != nil {
		return err
	}
	if err := r.findNodes(l); err != nil {
		return err
	}
	for k, mode := range l.modes {
		// Value columns and the names of a matrix come in the order of the file.
		if l.kind == fromMatrix || mode.Name == variableMode {
			r.relabel(ctx, l, []int{k}, nil)
		}
	}
	if len(l.nodes) > 0 && !slices.Equal(l.modes[l.nodes[0]].Labels, l.modes[l.nodes[1]].Labels) {
		r.relabel(ctx, l, l.nodes, nil)
	}
	return r.filterModes(ctx, l)
}

// nameModes applies --modes where the columns of a table have not: it names the
// axes of an array, and places the modes "file" and "variable".
func (r *reader) nameModes(l *listing) error {
	switch n := len(r.Modes); {
	case l.kind == fromTable:
		for to, ref := range r.Modes {
			if from := slices.IndexFunc(l.names(), words.Named(ref)); from > to {
				l.move(from, to)
			}
		}
	case n == len(l.modes) || n == len(l.modes)-1 && r.several:
		own := l.names()
		for k, name := range r.Modes {
			if at := slices.Index(own, name); at >= 0 && at != k {
				return message.Errorf("{modes} renames the modes %s, and cannot put them in another order", words.List(own))
			}
			l.modes[k].Name = name
		}
	case n > 0:
		return message.Errorf("{modes} has %s, but the data have %s: %s", words.Count(n, "name"), words.Count(len(l.modes), "mode"), words.List(l.names()))
	}
	if len(l.modes) < 2 {
		return message.Errorf("a tensor needs 2 modes or more, and there is only %q; check {modes}, {separator} and {matrix}", l.names())
	}
	if !distinct(l.names()) {
		return fmt.Errorf("two modes have the same name: %s", words.List(l.names()))
	}
	return nil
}

// move puts a mode in another place.
func (l *listing) move(from, to int) {
	l.modes, l.cells.Index = moved(l.modes, from, to), moved(l.cells.Index, from, to)
	if len(l.nodes) > 0 {
		order := moved(store.AxesOf(store.RowMajor, len(l.modes)), from, to)
		l.nodes = []int{slices.Index(order, l.nodes[0]), slices.Index(order, l.nodes[1])}
		slices.Sort(l.nodes)
	}
}

func moved[T store.Mode | []int32 | int](s []T, from, to int) []T {
	item := s[from]
	return slices.Insert(slices.Delete(s, from, from+1), to, item)
}

func (r *reader) bin(ctx context.Context, l *listing) error {
	for _, bin := range r.Bins {
		k, err := l.find(bin.Mode)
		if err != nil {
			return message.Errorf("{bin}: %w", err)
		}
		bins, err := label.Bin(l.modes[k].Labels, bin.Width, r.DateFormat)
		if err != nil {
			return message.Errorf("{bin=%s=%s}: %w", bin.Mode, bin.Width, err)
		}
		for _, twin := range l.twins(k) {
			l.modes[twin].Labels = bins
		}
		r.relabel(ctx, l, l.twins(k), nil)
		l.binned = true
	}
	return nil
}
