package table

import (
	"context"
	"fmt"
	"slices"
)

// Parquet is a table in one or more Parquet files, whose row groups are read in parallel.
// Its header is line 0, so that a line is the number of a row.
type Parquet struct {
	groups []rowGroup
	head   []Row
	// Indexed says that the first column was the index of a data frame.
	Indexed bool
}

type rowGroup struct {
	file        *parquetFile
	index       int
	first, rows int // in its file
}

// OpenParquet reads the head of a table. Columns of lists are left out, and so is
// an unnamed range index, unless it names the rows of a matrix.
func OpenParquet(matrix bool, parts ...Part) (_ *Parquet, err error) {
	defer survive(&err)
	t := new(Parquet)
	var model *parquetFile
	for _, part := range parts {
		f, err := openPart(part, matrix && len(parts) == 1)
		if err == nil && model != nil && f.NumRows() > 0 && len(t.groups) > 0 {
			err = f.conform(model)
		} else if len(t.groups) == 0 {
			model = f
		}
		if err != nil {
			return nil, part.locate(err)
		}
		first := 0
		for i, group := range f.RowGroups() {
			if rows := int(group.NumRows()); rows > 0 && f.NumRows() > 0 {
				t.groups, first = append(t.groups, rowGroup{f, i, first, rows}), first+rows
			}
		}
	}
	var names []string
	for _, c := range model.columns {
		names = append(names, c.name)
	}
	t.head, t.Indexed = []Row{{Fields: names}}, model.indexed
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
		rows += int64(group.rows)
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

	group   rowGroup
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
		w.left, w.line = w.group.rows, w.next.rows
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
			return b.Refuse(row, w.group.file.locate(fmt.Errorf("the file is damaged: %w", err)))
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
		if use == Unused {
			continue
		}
		column := w.group.file.columns[c]
		next := &cursor{parquetColumn: column, group: w.group, field: c, asNumber: use == AsNumber && column.number != nil, lastEntry: &w.entries[c]}
		if column.made == nil {
			next.pages = w.group.file.RowGroups()[w.group.index].ColumnChunks()[column.index].Pages()
		}
		w.cursors = append(w.cursors, next)
	}
}

func (w *parquetWorker) close() {
	for _, c := range w.cursors {
		if c.pages != nil {
			_ = c.pages.Close() // they hold nothing but buffers
		}
	}
	w.cursors = nil
}
