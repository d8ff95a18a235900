package tensorio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/tensor"
)

// arrayListing returns a listing without cells, whose modes are mode1, mode2, ...
// and whose labels count up from first.
func (r *reader) arrayListing(shape []int, first int) (*listing, error) {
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
	case len(shape) < 2 || len(shape) > tensor.MaxOrder:
		return nil, fmt.Errorf("the array has %s; a tensor needs from 2 to %d", words.Count(len(shape), "mode"), tensor.MaxOrder)
	case len(r.Values) > 0:
		return nil, errors.New("--value chooses among the columns of a table, and this is an array")
	case r.Matrix && len(shape) != 2:
		return nil, fmt.Errorf("--matrix: the array has %d modes, not 2", len(shape))
	case r.Matrix:
		names = []string{rowMode, columnMode}
	}
	if err := r.budget.Check(labelBytes*labels, fmt.Sprintf("the labels of the shape %v", shape)); err != nil {
		return nil, err
	}
	l := &listing{kind: fromArray}
	for k, name := range names {
		l.modes = append(l.modes, tensor.Numbered(name, shape[k], first))
	}
	return l, nil
}

// keepArray returns a lone array as it is.
func (r *reader) keepArray(l *listing) (*tensor.Tensor, error) {
	x := l.array
	err := r.nameModes(l)
	if err == nil {
		err = r.findNodes(l)
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	x.Modes, x.Nodes = l.modes, l.nodes
	return x, nil
}

// unpack lists the cells of an array, if the listing holds one, and closes it.
func (r *reader) unpack(ctx context.Context, l *listing) (err error) {
	x := l.array
	if x == nil {
		return nil
	}
	defer func() { err = errors.Join(err, x.Close()) }()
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
