package tensorio

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// ReadColumns reads delimited text as columns of labels, with any header as their first. It takes the
// Encoding, Separator and Stdin of the options. With a nil stream, name is the path of a file, or "-".
func ReadColumns(ctx context.Context, name string, stream io.Reader, opts Options) ([][]string, error) {
	r, src := &reader{job: &job{Options: opts}}, source{name: name, stream: stream}
	if name == "-" && stream == nil {
		src = standardInput(opts.Stdin)
	}
	r.meter.start(ctx, []source{src}, nil)
	columns, err := r.readLabelColumns(ctx, src)
	if err != nil {
		return nil, locate(name, err)
	}
	return columns, nil
}

func (r *reader) readLabelColumns(ctx context.Context, src source) (columns [][]string, err error) {
	in, err := r.open(src)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if !in.isText() {
		return nil, errors.New("the cells must be text; save them as CSV")
	}
	text, err := r.openText(in, delimited.Dialect{Separator: r.Separator})
	if err != nil {
		return nil, err
	}
	kept := map[string]string{}
	err = text.Each(ctx, func(row *table.Row) error {
		if columns == nil {
			columns = make([][]string, len(row.Fields))
		}
		if len(row.Fields) != len(columns) {
			return row.Errorf("the row has %s, and the first has %d", words.Count(len(row.Fields), "field"), len(columns))
		}
		for c, field := range row.Fields {
			label, seen := kept[field]
			if !seen {
				field = strings.Clone(field)
				label = norm.NFC.String(field)
				kept[field] = label
			}
			columns[c] = append(columns[c], label)
		}
		return nil
	}, nil)
	if err == nil && columns == nil {
		err = errNoRows
	}
	return columns, err
}
