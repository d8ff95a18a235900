package table

import (
	"cmp"
	"fmt"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/words"
)

// batchFields stay in a core's cache while their columns are worked on, one by one.
const batchFields = 4096

// A Batch is a run of rows of one width.
type Batch struct {
	Width  int
	Lines  []int
	Fields []string // row after row
	// Typed is laid out like Fields in a format whose columns have types, and is otherwise nil.
	Typed []Typed
}

// Typed is what a format with types knows of a field.
type Typed struct {
	// Number is the value of a field that is empty. NaN is a null.
	Number float64
	// Entry, unless it is 0, stands for the field: all that one sink gets in
	// one column with this entry are the same. Entries count up from 1.
	Entry int
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.Lines) }

// Row returns the fields of a row.
func (b *Batch) Row(i int) []string { return b.Fields[i*b.Width:][:b.Width] }

// Keep drops the rows that fail a test.
func (b *Batch) Keep(test func(row int) bool) {
	kept := 0
	for row, line := range b.Lines {
		if !test(row) {
			continue
		}
		b.Lines[kept] = line
		copy(b.Row(kept), b.Row(row))
		if b.Typed != nil {
			copy(b.Typed[kept*b.Width:], b.Typed[row*b.Width:][:b.Width])
		}
		kept++
	}
	b.cut(kept)
}

// Refuse ends the batch before a row, and returns the error at that row's line.
// Whatever is refused afterwards thus comes earlier in the file.
func (b *Batch) Refuse(row int, err error) error {
	defer b.cut(row)
	return &delimited.LineError{Line: b.Lines[row], Err: err}
}

func (b *Batch) cut(rows int) { b.Lines, b.Fields = b.Lines[:rows], b.Fields[:rows*b.Width] }

// Add appends a row, and pours the batch into a sink once it is full. The fields
// must last until then.
func (b *Batch) Add(line int, fields []string, sink Sink) error {
	b.Fields = append(b.Fields, fields...)
	return b.endRow(line, sink)
}

// AddTyped is Add for a format with types.
func (b *Batch) AddTyped(line int, fields []string, typed []Typed, sink Sink) error {
	b.Typed = append(b.Typed[:len(b.Fields)], typed...)
	return b.Add(line, fields, sink)
}

// endRow makes a row of the fields that follow the last one. It may have empty ones to spare.
func (b *Batch) endRow(line int, sink Sink) error {
	if row := b.Fields[len(b.Lines)*b.Width:]; len(row) < b.Width || delimited.Extent(row[b.Width:]) > 0 {
		return b.Pour(sink, &delimited.LineError{Line: line, Err: fmt.Errorf("this row has %s, but the table has %s", words.Count(len(row), "field"), words.Count(b.Width, "column"))})
	}
	b.Lines = append(b.Lines, line)
	if b.cut(len(b.Lines)); len(b.Fields) >= batchFields {
		return b.Pour(sink, nil)
	}
	return nil
}

// Pour empties the batch into a sink. It returns the sink's error, or else that
// of what follows the batch in the file.
func (b *Batch) Pour(sink Sink, later error) error {
	defer b.cut(0)
	if b.cut(b.Len()); b.Len() == 0 {
		return later
	}
	return cmp.Or(sink(b), later)
}
