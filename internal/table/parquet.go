package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Parquet is a table in a Parquet file, whose row groups are read in parallel.
// Its header is line 0, so that a line is the number of a row.
type Parquet struct {
	groups  []parquet.RowGroup
	columns []parquetColumn
	head    []Row
}

// OpenParquet reads the head of a Parquet file. Columns of lists are left out.
func OpenParquet(file *io.SectionReader) (_ *Parquet, err error) {
	defer survive(&err)
	f, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	t := &Parquet{groups: f.RowGroups()}
	var names []string
	index, indexed := pandasIndex(f), 0
	for _, path := range f.Schema().Columns() {
		leaf, _ := f.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			continue
		}
		// pandas stores its index last, where its CSV files have it first.
		name, at := strings.Join(path, "."), len(names)
		if slices.Contains(index, name) {
			at, indexed = indexed, indexed+1
		}
		if strings.HasPrefix(name, "__index_level_") {
			name = ""
		}
		names, t.columns = slices.Insert(names, at, name), slices.Insert(t.columns, at, newParquetColumn(leaf))
	}
	if len(names) == 0 {
		return nil, errors.New("the file has no column of plain values")
	}
	t.head = []Row{{Fields: names}}
	w := parquetWorker{table: t, uses: slices.Repeat([]Use{AsText}, len(names)), next: new(position)}
	defer w.close()
	for len(t.head) <= headRows {
		if ok, _ := w.take(); !ok {
			break
		}
		if err := w.pour(t.addToHead); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// pandasIndex returns the columns that were the index of a data frame.
func pandasIndex(f *parquet.File) []string {
	var frame struct {
		Index []string `json:"index_columns"`
	}
	metadata, _ := f.Lookup("pandas")
	if json.Unmarshal([]byte(metadata), &frame) != nil {
		return nil // another writer's file, or an index that is a range and has no column
	}
	return frame.Index
}

func (t *Parquet) addToHead(b *Batch) error {
	for i, line := range b.Lines {
		t.head = append(t.head, cloneRow(line, b.Row(i)))
	}
	return nil
}

// survive turns a library's panic over a damaged file into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}

// Len returns the number of rows.
func (t *Parquet) Len() (rows int64) {
	for _, group := range t.groups {
		rows += group.NumRows()
	}
	return rows
}

// Head implements [Table].
func (t *Parquet) Head() []Row { return t.head }

// Scan implements [Table].
func (t *Parquet) Scan(ctx context.Context, line int, uses []Use, newSink func() Sink) error {
	next := new(position)
	return scan(ctx, false, func() worker { return &parquetWorker{table: t, uses: uses, from: line, next: next} }, newSink)
}

// A position is a row group and the rows that precede it.
type position struct{ group, rows int }

// A parquetWorker reads one row group at a time, a batch of rows for each run.
type parquetWorker struct {
	table *Parquet
	uses  []Use
	from  int
	next  *position // shared

	group   parquet.RowGroup
	left    int // rows in the group
	cursors []*cursor
	entries []int // by column: how many its dictionaries have had
	line    int   // the last that was read
	batch   Batch
}

func (w *parquetWorker) take() (ok bool, err error) {
	for w.left <= 0 {
		if w.next.group == len(w.table.groups) {
			return false, nil
		}
		w.close()
		w.group = w.table.groups[w.next.group]
		w.left, w.line = int(w.group.NumRows()), w.next.rows
		*w.next = position{w.next.group + 1, w.next.rows + w.left}
	}
	return true, nil
}

func (w *parquetWorker) pour(sink Sink) (err error) {
	defer survive(&err)
	if w.cursors == nil {
		w.open()
	}
	b := &w.batch
	rows := min(w.left, len(b.Typed)/b.Width)
	for b.Lines = b.Lines[:0]; b.Len() < rows; {
		w.line++
		b.Lines = append(b.Lines, w.line)
	}
	w.left -= rows
	b.cut(rows)
	for _, c := range w.cursors {
		if row, err := c.read(b); err != nil {
			return b.Refuse(row, fmt.Errorf("the file is damaged: %w", err))
		}
	}
	if b.Lines[0] < w.from {
		b.Keep(func(row int) bool { return b.Lines[row] >= w.from })
	}
	return b.Pour(sink, nil)
}

func (w *parquetWorker) open() {
	if width := len(w.uses); w.entries == nil {
		size := max(1, batchFields/width) * width
		w.batch, w.entries = Batch{Width: width, Fields: make([]string, size), Typed: make([]Typed, size)}, make([]int, width)
	}
	for c, use := range w.uses {
		if column := w.table.columns[c]; use != Unused {
			w.cursors = append(w.cursors, &cursor{
				parquetColumn: column, field: c, asNumber: use == AsNumber && column.number != nil,
				lastEntry: &w.entries[c], pages: w.group.ColumnChunks()[column.index].Pages(),
			})
		}
	}
}

func (w *parquetWorker) close() {
	for _, c := range w.cursors {
		_ = c.pages.Close() // they hold nothing but buffers
	}
	w.cursors = nil
}
