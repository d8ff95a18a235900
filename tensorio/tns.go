package tensorio

import (
	"context"
	"errors"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// readTNS reads a FROSTT file: on each line a cell's indices, from 1 or from 0, and its value.
func (r *reader) readTNS(ctx context.Context, in *input) (*listing, error) {
	text, err := r.openText(in, delimited.Dialect{Separator: delimited.Spaces, Comments: "#%"})
	if err != nil {
		return nil, err
	}
	list, err := readTNSHeader(text.Head())
	if err != nil {
		return nil, err
	}
	list.fromZero = true
	return r.readIndexed(ctx, text, list)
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
