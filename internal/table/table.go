// Package table gives the rows of a file, be it delimited text, Parquet or a
// workbook. It knows nothing of what the columns mean.
package table

import (
	"context"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/message"
)

// headRows is how many rows a table shows before it is scanned.
const headRows = 1000

// A Table is the rows of a file. Rows with no text in them are left out.
type Table interface {
	// Head returns the first rows, titles and header included.
	Head() []Row
	// Scan passes the rows from the given line on to several sinks, which run in
	// parallel. A row must have a field for each use. Scan returns the error that
	// comes first in the file, and may be called once.
	Scan(ctx context.Context, line int, uses []Use, newSink func() Sink) error
}

// A Row is one record. Its fields have no quotes or padding around them.
type Row struct {
	Line   int
	Fields []string
}

// Use says what a scan needs of a column, so that a format with typed columns
// can spare itself the rest.
type Use int

// The uses of a column.
const (
	Unused Use = iota
	AsNumber
	AsText
)

// A Sink takes batches from one thread. A batch, and the memory behind its fields,
// is reused once the sink returns.
type Sink func(*Batch) error

// Errorf returns an error at the row's line.
func (r *Row) Errorf(format string, args ...any) error {
	return &delimited.LineError{Line: r.Line, Err: message.Errorf(format, args...)}
}

// Field returns field c, or "" if the row is too short to have one.
func (r *Row) Field(c int) string {
	if c < len(r.Fields) {
		return r.Fields[c]
	}
	return ""
}

// Filled counts the fields that are not empty.
func (r *Row) Filled() int {
	n := 0
	for _, field := range r.Fields {
		if field != "" {
			n++
		}
	}
	return n
}

// cloneRow returns a row whose text is in memory of its own.
func cloneRow(line int, fields []string) Row {
	row := Row{Line: line, Fields: make([]string, len(fields))}
	for c, field := range fields {
		row.Fields[c] = strings.Clone(field)
	}
	return row
}
