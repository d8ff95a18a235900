package result

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A table is a CSV file: some columns of labels, then columns of numbers.
type table struct {
	header []string
	labels [][]string // by column
	values []float64  // row by row; NaN is an empty cell
}

func (t *table) rows() int  { return len(t.labels[0]) }
func (t *table) width() int { return len(t.header) - len(t.labels) }

func (t *table) write(w io.Writer) error {
	out := newLines(w, t.header)
	for i := 0; i < t.rows() && out.err == nil; i++ {
		for _, column := range t.labels {
			out.label(column[i])
		}
		for _, v := range t.values[i*t.width():][:t.width()] {
			out.number(v)
		}
		out.end()
	}
	return out.flush()
}

// lines writes CSV with no allocation for a field. Each field is followed by a
// comma, and the last of a line gives way to the newline.
type lines struct {
	w    io.Writer
	text []byte
	err  error
}

func newLines(w io.Writer, header []string) *lines {
	out := &lines{w: w}
	for _, name := range header {
		out.label(name)
	}
	out.end()
	return out
}

func (l *lines) label(label string) { l.field(quoted(label)) }

func (l *lines) field(field string) { l.text = append(append(l.text, field...), ',') }

// quoted returns a label as a field.
func quoted(label string) string {
	field := escape(label)
	first, _ := utf8.DecodeRuneInString(field)
	if unicode.IsSpace(first) || strings.ContainsAny(field, "\",\r\n") {
		return `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
	}
	return field
}

func (l *lines) number(v float64) {
	if v == 0 { // not -0
		l.text = append(l.text, '0')
	} else if !math.IsNaN(v) {
		l.text = strconv.AppendFloat(l.text, v, 'g', -1, 64)
	}
	l.text = append(l.text, ',')
}

func (l *lines) end() {
	if l.text[len(l.text)-1] = '\n'; len(l.text) >= 128<<10 {
		l.err = l.flush()
	}
}

func (l *lines) flush() error {
	if l.err == nil {
		_, l.err = l.w.Write(l.text)
	}
	l.text = l.text[:0]
	return l.err
}

// A folder is a result on disk, with the files that its index lists.
type folder struct {
	dir   string
	files []string
}

// readTable reads a file whose header gives the number of its label columns
// through labelled. It returns nil if the result has no such file.
func (f folder) readTable(name string, labelled func(columns int) int) (*table, error) {
	if !slices.Contains(f.files, name) {
		return nil, nil
	}
	file, err := os.OpenInRoot(f.dir, name)
	if err != nil {
		return nil, fmt.Errorf("the result %s is not whole: %w", f.dir, err)
	}
	t, err := parseTable(file, labelled)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(f.dir, name), err)
	}
	return t, nil
}

func parseTable(r io.Reader, labelled func(columns int) int) (*table, error) {
	in := csv.NewReader(r)
	header, err := in.Read()
	if err != nil || len(header) < 2 {
		return nil, errors.Join(errors.New("the header is missing"), err)
	}
	t := &table{header: header, labels: make([][]string, labelled(len(header)))}
	for j, name := range header {
		header[j] = unescape(name)
	}
	for in.ReuseRecord = true; ; {
		record, err := in.Read()
		if errors.Is(err, io.EOF) {
			return t, nil
		} else if err != nil {
			return nil, err
		}
		for j := range t.labels {
			t.labels[j] = append(t.labels[j], unescape(record[j]))
		}
		for _, field := range record[len(t.labels):] {
			v := math.NaN()
			if field != "" {
				if v, err = strconv.ParseFloat(field, 64); err != nil {
					line, _ := in.FieldPos(0)
					return nil, fmt.Errorf("line %d: %q is not a number", line, field)
				}
			}
			t.values = append(t.values, v)
		}
	}
}
