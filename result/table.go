package result

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/tenmix/tenmix/internal/pieces"
	"github.com/tenmix/tenmix/tensor"
)

// A table is a CSV file with a row for each combination of some modes' labels,
// the last running fastest: first the labels, then columns of numbers.
type table struct {
	modes   []tensor.Mode
	columns []string
	values  []float64 // row by row; NaN is an empty cell
}

// oneMode returns the modes of a table with a row for each label.
func oneMode(name string, labels []string) []tensor.Mode {
	return []tensor.Mode{{Name: name, Labels: labels}}
}

func (t *table) rows() int {
	rows := 1
	for _, mode := range t.modes {
		rows *= len(mode.Labels)
	}
	return rows
}

func (t *table) row(i int) []float64 { return t.values[i*len(t.columns):][:len(t.columns)] }

// label sets dst to the labels of a row.
func (t *table) label(dst []string, row int) {
	for k := len(t.modes) - 1; k > 0; k-- {
		labels := t.modes[k].Labels
		dst[k], row = labels[row%len(labels)], row/len(labels)
	}
	dst[0] = t.modes[0].Labels[row]
}

// pieces counts the runs of rows that threads take, and span gives one of them.
func (t *table) pieces() int { return (t.rows() + t.run() - 1) / t.run() }

func (t *table) span(piece int) (from, to int) {
	return piece * t.run(), min((piece+1)*t.run(), t.rows())
}

func (t *table) run() int { return 1 + (1<<14)/(len(t.modes)+len(t.columns)) }

// header names no two columns alike: a mode that has the name of a column of
// numbers takes underscores until it stands alone.
func (t *table) header() []string {
	var names []string
	for _, mode := range t.modes {
		names = append(names, mode.Name)
	}
	names = append(names, t.columns...)
	for k, mode := range t.modes {
		if name := mode.Name; slices.Contains(t.columns, name) {
			for slices.Contains(names, name) {
				name += "_"
			}
			names[k] = name
		}
	}
	return names
}

func (t *table) file(name string) File { return File{name, t.write} }

func (t *table) write(ctx context.Context, w io.Writer) error {
	return t.writeUnder(ctx, w, appendRow(nil, t.header(), nil))
}

func (t *table) writeUnder(ctx context.Context, w io.Writer, header []byte) error {
	return pieces.Write(ctx, w, header, t.pieces(), func(text []byte, piece int) []byte {
		labels := make([]string, len(t.modes))
		for i, end := t.span(piece); i < end; i++ {
			t.label(labels, i)
			text = appendRow(text, labels, t.row(i))
		}
		return text
	})
}

func appendRow(text []byte, labels []string, numbers []float64) []byte {
	for _, label := range labels {
		text = append(appendLabel(text, label), ',')
	}
	for _, v := range numbers {
		if v == 0 { // not -0
			text = append(text, '0')
		} else if !math.IsNaN(v) {
			text = strconv.AppendFloat(text, v, 'g', -1, 64)
		}
		text = append(text, ',')
	}
	text[len(text)-1] = '\n'
	return text
}
