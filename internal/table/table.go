// Package table gives the rows of a file, be it delimited text, Parquet or a
// workbook. It knows nothing of what the columns mean.
package table

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
)

// headRows is how many rows a table shows before it is scanned.
const headRows = 1000

// A Table is the rows of a file. Rows with no text in them are left out.
type Table interface {
	// Head returns the first rows, titles and header included.
	Head() []Row
	// Scan passes each row from the given line on to one of several sinks, which
	// run in parallel. It returns the error that comes first in the file, and
	// may be called once.
	Scan(ctx context.Context, line int, uses []Use, newSink func() Sink) error
}

// A Row is one record. Its fields have no quotes or padding around them.
type Row struct {
	Line   int
	Fields []string
	// Numbers, if not nil, holds the columns that were asked for as numbers, in
	// place of their fields. NaN is a null.
	Numbers []float64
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

// A Sink takes runs of consecutive rows from one thread.
type Sink interface {
	// Add takes the next row of a run. The row and the memory behind its fields
	// are reused once it returns.
	Add(row *Row) error
	// Flush ends a run.
	Flush() error
}

// A LineError is an error and the line or row that caused it.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// Errorf returns an error at the row's line.
func (r *Row) Errorf(format string, args ...any) error {
	return &LineError{r.Line, fmt.Errorf(format, args...)}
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

// clone returns the row's text in memory of its own.
func (r *Row) clone() Row {
	fields := make([]string, len(r.Fields))
	for c, field := range r.Fields {
		fields[c] = strings.Clone(field)
	}
	return Row{Line: r.Line, Fields: fields}
}

// A worker holds one thread's share of a scan.
type worker interface {
	// take claims the next run of rows. Only one worker takes at a time.
	take() (ok bool, err error)
	// pour passes the claimed run to a sink.
	pour(sink Sink) error
}

// scan runs workers until the rows run out, and returns the error of the
// earliest run that had one.
func scan(ctx context.Context, newWorker func() worker, newSink func() Sink) error {
	var (
		turn         sync.Mutex
		runs, failed int
		first        error
		threads      sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		w, sink := newWorker(), newSink()
		threads.Go(func() {
			turn.Lock()
			defer turn.Unlock()
			for first == nil && ctx.Err() == nil {
				run := runs
				runs++
				ok, err := w.take()
				if ok {
					turn.Unlock()
					if err = w.pour(sink); err == nil {
						err = sink.Flush()
					}
					turn.Lock()
				}
				if err != nil && (first == nil || run < failed) {
					first, failed = err, run
				}
				if !ok {
					return
				}
			}
		})
	}
	threads.Wait()
	if first != nil {
		return first
	}
	return ctx.Err()
}
