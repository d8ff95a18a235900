package tensorio

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// readTNS reads a FROSTT file: on each line a cell's indices, from 1, and its value.
func (r *reader) readTNS(ctx context.Context, in *input) (*listing, error) {
	text, err := r.openText(in, table.Dialect{Separator: table.Spaces, Comments: "#%"})
	if err != nil {
		return nil, err
	}
	list, err := readTNSHeader(text.Head())
	if err != nil {
		return nil, err
	}
	return r.readIndexed(ctx, text, list)
}

// An indexed list holds cells by their indices from 1.
type indexed struct {
	first   int   // line
	order   int   // of the tensor
	shape   []int // nil if the largest indices give it
	cells   int   // -1 if not stated
	pattern bool  // no values are listed, and all are 1
}

// readTNSHeader reads what may precede the cells: Tensor Toolbox's "sptensor",
// order, shape and count, a line for each; or the order, with or without the
// count, and then the shape.
func readTNSHeader(rows []table.Row) (indexed, error) {
	if len(rows) == 0 {
		return indexed{}, errNoRows
	}
	switch rows[0].Fields[0] {
	case "sptensor":
		rows = rows[1:]
	case "tensor", "ktensor", "matrix":
		return indexed{}, rows[0].Errorf("this is a Tensor Toolbox %s; export its cells with export_data(sptensor(full(X)), 'data.tns')", rows[0].Fields[0])
	default:
		if n := len(rows[0].Fields); n > 2 {
			return indexed{first: rows[0].Line, order: n - 1, cells: -1}, nil
		}
	}
	if len(rows) < 2 {
		return indexed{}, errors.New("the file ends within its header")
	}
	sizes, err := wholeNumbers(&rows[0])
	if err != nil {
		return indexed{}, err
	}
	list := indexed{first: rows[1].Line + 1, order: sizes[0], cells: -1}
	if list.shape, err = wholeNumbers(&rows[1]); err != nil {
		return indexed{}, err
	}
	if len(list.shape) != list.order || list.order < 2 {
		return indexed{}, rows[1].Errorf("the header gives %s for %s", words.Count(len(list.shape), "size"), words.Count(list.order, "mode"))
	}
	if len(rows) > 2 && len(rows[2].Fields) == 1 {
		list.first = rows[2].Line + 1
		count, err := wholeNumbers(&rows[2])
		if err != nil {
			return indexed{}, err
		}
		list.cells = count[0]
	} else if len(sizes) == 2 {
		list.cells = sizes[1]
	}
	return list, nil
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
