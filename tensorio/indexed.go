package tensorio

import (
	"context"
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// An indexed list holds cells by their indices from 1.
type indexed struct {
	first   int   // line
	order   int   // of the tensor
	shape   []int // nil if the largest indices give it
	cells   int   // -1 if not stated
	pattern bool  // no values are listed, and all are 1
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
		if !ok || i < 1 || i > m.last {
			return b.Refuse(row, fmt.Errorf("%s: %.40q is not an index from 1 to %d", m.name, field, m.last))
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
	shape := list.shape
	if shape == nil {
		for _, index := range listed.cells.Index {
			shape = append(shape, 1+r.largestIndex(index))
		}
	}
	l, err := r.arrayListing(shape, 1)
	if err != nil {
		return nil, err
	}
	l.cells, l.unsized = listed.cells, list.shape == nil
	return l, nil
}
