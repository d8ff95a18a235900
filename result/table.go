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
	out, record := csv.NewWriter(w), make([]string, len(t.header))
	for j, name := range t.header {
		record[j] = escape(name)
	}
	err := out.Write(record)
	for i := 0; i < t.rows() && err == nil; i++ {
		record = record[:0]
		for _, column := range t.labels {
			record = append(record, escape(column[i]))
		}
		for _, v := range t.values[i*t.width():][:t.width()] {
			record = append(record, formatNumber(v))
		}
		err = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

func formatNumber(v float64) string {
	switch {
	case math.IsNaN(v):
		return ""
	case v == 0: // not -0
		return "0"
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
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
