package result

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tenmix/tenmix/internal/pieces"
	"github.com/tenmix/tenmix/tensor"
)

// WriteCells writes columns of labels as CSV, and after them the column "fitted".
func WriteCells(ctx context.Context, w io.Writer, columns []tensor.Mode, fitted []float64) error {
	if slices.ContainsFunc(columns, func(column tensor.Mode) bool { return len(column.Labels) != len(fitted) }) {
		return errors.New("the columns differ in length")
	}
	t := &table{modes: columns, columns: []string{"fitted"}}
	return writeRows(ctx, w, t.header(), len(fitted), func(labels []string, i int) float64 {
		for c, column := range columns {
			labels[c] = column.Labels[i]
		}
		return fitted[i]
	})
}

// writeRows writes n rows of labels and one number, which row sets and returns.
func writeRows(ctx context.Context, w io.Writer, header []string, n int, row func(labels []string, i int) float64) error {
	const run = 1 << 12
	return pieces.Write(ctx, w, appendRow(nil, header, nil), (n+run-1)/run, func(text []byte, piece int) []byte {
		labels := make([]string, len(header)-1)
		for i := piece * run; i < min(n, (piece+1)*run); i++ {
			value := row(labels, i)
			text = appendRow(text, labels, []float64{value})
		}
		return text
	})
}
