package tensorio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// arrayListing returns a listing without cells, whose modes are mode1, mode2, ...
// and whose labels count up from first: one for all, or one for each.
func (r *reader) arrayListing(shape []int, first ...int) (*listing, error) {
	const labelBytes = 32
	labels := 0.0
	for _, n := range shape {
		if n < 1 || n > math.MaxInt32 {
			return nil, fmt.Errorf("the shape is %v; a mode needs from 1 to %d labels", shape, math.MaxInt32)
		}
		labels += float64(n)
	}
	names := axisNames(len(shape))
	switch {
	case len(shape) < 2 || len(shape) > store.MaxOrder:
		return nil, fmt.Errorf("the array has %s; a tensor needs from 2 to %d", words.Count(len(shape), "mode"), store.MaxOrder)
	case len(r.Values) > 0:
		return nil, message.Errorf("{value} chooses among the columns of a table, and this is an array")
	case r.Matrix && len(shape) != 2:
		return nil, message.Errorf("{matrix}: the array has %d modes, not 2", len(shape))
	case r.Matrix:
		names = []string{rowMode, columnMode}
	}
	if err := r.budget.Check(float64(labelBytes+r.NodeBytes)*labels, fmt.Sprintf("the %.0f nodes of the shape %v", labels, shape)); err != nil {
		return nil, message.Errorf("%w; if few indices are in use, save the cells as CSV, where only those become nodes", err)
	}
	l := &listing{kind: fromArray}
	for k, name := range names {
		l.modes = append(l.modes, store.Numbered(name, shape[k], first[k%len(first)]))
	}
	return l, nil
}

// needsList reports whether the options rule out keeping an array as one.
func (o *Options) needsList() bool {
	return len(o.Where)+len(o.Bins)+len(o.Min) > 0 || o.Direction == Undirected
}

// editsCells reports whether the options replace some of an array's values.
func (o *Options) editsCells() bool { return len(o.NA) > 0 || o.Diagonal.replaced() }

// copies counts the arrays that are in memory while one is edited.
func (o *Options) copies() float64 {
	if o.editsCells() {
		return 2
	}
	return 1
}

// buildArray makes a tensor of a lone array: as it is if it can, and through a
// list of its cells if it must, or if a copy would be mostly zeros.
func (r *reader) buildArray(ctx context.Context, l *listing) (*store.Tensor, error) {
	switch x := l.array; {
	case r.needsList():
	case !r.editsCells():
		return r.keepArray(ctx, l)
	default:
		census, err := x.Census(ctx)
		if err != nil {
			return nil, errors.Join(err, x.Close())
		}
		if float64(census.Nonzero)+census.Missing >= store.SparseFill(len(l.modes))*x.Size() {
			return r.editArray(ctx, l)
		}
	}
	if err := r.unpack(ctx, l); err != nil {
		return nil, err
	}
	return r.build(ctx, l)
}

// keepArray returns an array as it is.
func (r *reader) keepArray(_ context.Context, l *listing) (*store.Tensor, error) {
	x := l.array
	err := r.nameModes(l)
	if err == nil {
		err = r.findNodes(l)
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	x.Modes, x.Nodes, x.Directed = l.modes, l.nodes, r.Direction == Directed
	return x, nil
}

// editArray does for an array what build does for a list, within the same storage.
func (r *reader) editArray(ctx context.Context, l *listing) (_ *store.Tensor, err error) {
	x, err := r.keepArray(ctx, l)
	if err != nil {
		return nil, err
	}
	if r.editsCells() {
		defer func(original *store.Tensor) { err = errors.Join(err, original.Close()) }(x)
		if x, err = r.edited(ctx, l, x); err != nil {
			return nil, err
		}
	}
	census, err := x.Census(ctx)
	if err != nil {
		return nil, err
	}
	if census.Infinite != nil {
		return nil, fmt.Errorf("%s: %w", l.placeAt(census.Infinite), errInfinite)
	}
	r.Missing, l.direction = census.Missing, r.Direction
	return x, r.settleDirection(l, func() bool { return hasMirroredCell(x) })
}

// edited returns a copy of an array with its marks for missing values and its diagonal replaced.
func (r *reader) edited(ctx context.Context, l *listing, x *store.Tensor) (*store.Tensor, error) {
	diagonal, err := r.findDiagonal(l)
	if err = cmp.Or(err, r.budget.Check(8*x.Size(), "a copy of the array")); err != nil {
		return nil, err
	}
	if len(r.NA) > 0 {
		x, err = x.Rewrite(ctx, 0, func(_ int, v float64) float64 {
			if r.na.has(v) {
				return math.NaN()
			}
			return v
		})
	}
	if err != nil || diagonal == nil {
		return x, err
	}
	return x.WithDiagonal(ctx, diagonal[0], diagonal[1], r.Diagonal.value())
}

// unpack lists the cells of an array, if the listing holds one, and closes it.
func (r *reader) unpack(ctx context.Context, l *listing) (err error) {
	x := l.array
	if x == nil {
		return nil
	}
	defer func() { err = errors.Join(cmp.Or(x.Err(), err), x.Close()) }()
	defer parallel.Recover(&err) // a mapped file may change between the two walks
	// Zeros are left out only where their absence will say the same.
	listed := func(v float64) bool { return v != 0 || r.Absent == AbsentMissing || r.Repeats != "" || r.na.has(0) }
	n := 0
	for _, v := range x.Stored() {
		if listed(v) {
			n++
		}
	}
	if err := errors.Join(ctx.Err(), r.checkRoom(len(l.modes), float64(r.listed.Add(int64(n))))); err != nil {
		return err
	}
	l.array, l.cells, n = nil, newCells(len(l.modes), n), 0
	for at, v := range x.Stored() {
		if !listed(v) {
			continue
		}
		if r.na.has(v) {
			v = math.NaN()
		}
		for k, i := range at {
			l.cells.Index[k][n] = int32(i)
		}
		l.cells.Values[n] = v
		n++
	}
	return ctx.Err()
}

func axisNames(order int) []string {
	names := make([]string, order)
	for k := range names {
		names[k] = "mode" + strconv.Itoa(k+1)
	}
	return names
}
