package tensorio

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
)

// settleRepeats leaves one row for each cell, and for an undirected
// network one for each pair of nodes.
func (r *reader) settleRepeats(ctx context.Context, l *listing) error {
	if r.Direction != "" {
		l.direction, l.oneWayLayers = r.Direction, nil
	}
	// Only before binning can a row be told for the mirror image of another.
	if l.direction == Undirected {
		r.regroup(l)
		if err := r.fold(ctx, l); err != nil {
			return err
		}
	}
	if err := r.bin(ctx, l); err != nil {
		return err
	}
	// Cells that fill much of an array, and never twice, are spared the sorting.
	if l.comm == nil && float64(len(l.cells.Values)) >= store.SparseFill(len(l.modes))*l.volume() {
		if _, twice := l.occupancy(false); !twice {
			return r.settleDirection(l, l.occupiesPairBothWays)
		}
	}
	r.regroup(l)
	if err := l.cells.Sort(ctx, l.shape()); err != nil {
		return err
	}
	if err := r.merge(ctx, l); err != nil {
		return err
	}
	return r.settleDirection(l, l.hasPairBothWays)
}

// merge makes one cell of each run of sorted rows that share a place.
func (r *reader) merge(ctx context.Context, l *listing) error {
	if r.Repeats == "" && len(l.leftOut) == 0 && !l.binned && !l.counted && !l.adds && !l.isNetwork() {
		for first := range l.cells.Repeats(ctx) {
			return message.Errorf("there are several rows for %s; say what they mean with {repeats} sum, mean, last or max", l.place(first))
		}
		return nil
	}
	rule, rows := cmp.Or(r.Repeats, Sum), len(l.cells.Values)
	overflows := false
	l.cells.Merge(ctx, func(values []float64) float64 {
		v := rule.of(values)
		overflows = overflows || isInfinite(v)
		return v
	})
	if overflows {
		return fmt.Errorf("%s: the values add up to more than a number can hold", l.place(slices.IndexFunc(l.cells.Values, isInfinite)))
	}
	if merged := comm.Total(l.comm, rows-len(l.cells.Values)); merged > 0 {
		r.Merged += merged
		r.note("repeats", "several rows for one cell give their %s", rule)
	}
	return nil
}

// of merges values, which it may overwrite. The result is missing only if all are.
func (rule Repeats) of(values []float64) float64 {
	values = slices.DeleteFunc(values, math.IsNaN)
	switch {
	case len(values) == 0:
		return math.NaN()
	case rule == Last:
		return values[len(values)-1]
	case rule == Max:
		return slices.Max(values)
	}
	slices.Sort(values) // or the order of the rows would show in the rounding
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	if rule == Mean {
		return sum / float64(len(values))
	}
	return sum
}
