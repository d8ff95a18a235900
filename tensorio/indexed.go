package tensorio

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// An indexed list holds cells by their indices.
type indexed struct {
	first    int   // line
	order    int   // of the tensor
	shape    []int // nil if the largest indices give it
	cells    int   // -1 if not stated
	fromZero bool  // the indices of a mode may count from 0, and not only from 1
	pattern  bool  // no values are listed, and all are 1
}

func wholeNumbers(row *table.Row) ([]int, error) {
	numbers := make([]int, len(row.Fields))
	for i, field := range row.Fields {
		var ok bool
		if numbers[i], ok = parseIndex(field); !ok {
			return nil, row.Errorf("%.40q is not a whole number from 0 to %d", field, math.MaxInt32)
		}
	}
	return numbers, nil
}

// parseIndex allows for numpy.savetxt, which writes 3 as 3.0e+00.
func parseIndex(field string) (index int, ok bool) {
	if index, ok = number.Digits(field); ok {
		return index, true
	}
	v, ok := number.Plain.Parse(field)
	return int(v), ok && v >= 0 && v <= math.MaxInt32 && v == math.Trunc(v)
}

// parseIndices reads the column of a mode that has indices for labels.
func (m *modePlan) parseIndices(b *table.Batch, nodes []int32) error {
	for row := range nodes {
		field := b.Fields[row*b.Width+m.columns[0]]
		i, ok := parseIndex(field)
		if !ok || i < m.first || i > m.last {
			return b.Refuse(row, fmt.Errorf("%s: %.40q is not an index from %d to %d", m.name, field, m.first, m.last))
		}
		nodes[row] = int32(i - 1)
	}
	return nil
}

// readIndexed keeps every index up to the size of its mode, used or not.
func (r *reader) readIndexed(ctx context.Context, text *table.Text, list indexed) (*listing, error) {
	if err := r.checkRoom(list.order, r.ownPart(float64(list.cells))); err != nil {
		return nil, err
	}
	if list.shape != nil && list.cells > 0 && r.keepsEveryRow() {
		if err := r.checkRoomToBuild(list.shape, list.cells); err != nil {
			return nil, err
		}
	}
	p := r.numbersIn(list.first, axisNames(list.order))
	for k := range p.modes {
		if !list.fromZero {
			p.modes[k].first = 1
		}
		if p.modes[k].last = math.MaxInt32; list.shape != nil {
			p.modes[k].last = max(1, list.shape[k])
		}
	}
	if list.pattern {
		p.width, p.values = list.order, nil
	}
	listed, err := r.collectOwn(ctx, text, p)
	if err != nil {
		return nil, err
	}
	if n := r.inAll(len(listed.cells.Values)); list.cells >= 0 && n != list.cells {
		return nil, fmt.Errorf("the header promises %s, and the file has %d; is it cut short?", words.Count(list.cells, "cell"), n)
	}
	shape, firsts, err := r.spanOf(list, listed.cells.Index)
	if err != nil {
		return nil, err
	}
	l, err := r.arrayListing(shape, firsts...)
	if err != nil {
		return nil, err
	}
	for k, index := range listed.cells.Index {
		shift(index, int32(1-firsts[k]))
	}
	l.cells, l.unsized = listed.cells, list.shape == nil
	return l, nil
}

// spanOf returns the size of each mode, and its first index, given the indices less 1. As in SPLATT,
// a mode counts from 0 if it has a 0. Under a header, so do the others, unless they reach their size.
func (r *reader) spanOf(list indexed, index [][]int32) (shape, firsts []int, err error) {
	var lasts []int
	for _, nodes := range index {
		least, largest := r.extremes(nodes)
		firsts, lasts = append(firsts, least+1), append(lasts, largest+1)
	}
	anyZero := slices.Contains(firsts, 0)
	for k, last := range lasts {
		switch {
		case list.shape == nil:
			shape = append(shape, last+1-firsts[k])
		case firsts[k] == 0 && last == list.shape[k]:
			return nil, nil, fmt.Errorf("mode%d has the indices 0 and %d, but the header gives it only %d", k+1, last, last)
		default:
			if shape = append(shape, list.shape[k]); anyZero && last < list.shape[k] {
				firsts[k] = 0
			}
		}
	}
	if anyZero {
		r.note("zero-based", "indices count from 0")
	}
	return shape, firsts, nil
}

func shift(index []int32, by int32) {
	for cell := 0; by != 0 && cell < len(index); cell++ {
		index[cell] += by
	}
}
