package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tenmix/tenmix/internal/delimited"
)

// MaxWorkbook is the most bytes that a workbook may unpack to.
const MaxWorkbook = 16e9

// A Workbook is an Excel file.
type Workbook struct {
	file     *excelize.File
	date1904 bool
}

// OpenWorkbook unpacks an .xlsx file in memory, so that an interrupted run
// leaves no temporary file behind. The caller closes it.
func OpenWorkbook(file io.Reader) (_ *Workbook, err error) {
	defer survive(&err)
	f, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: MaxWorkbook, UnzipXMLSizeLimit: MaxWorkbook})
	if err != nil {
		return nil, fmt.Errorf("the workbook cannot be opened: %w", err)
	}
	props, err := f.GetWorkbookProps()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &Workbook{file: f, date1904: props.Date1904 != nil && *props.Date1904}, nil
}

// Close releases the workbook.
func (b *Workbook) Close() error { return b.file.Close() }

// Sheets returns the names of the sheets.
func (b *Workbook) Sheets() []string { return b.file.GetSheetList() }

// A Sheet is a table in a workbook. Its fields are the values that the cells hold, not the rounded
// ones that they show, except that dates are in ISO 8601. A label that is merged over several rows is in each.
type Sheet struct {
	layout
	book  *Workbook
	name  string
	head  []Row
	width int
	// HeaderLine is that of a header that was made of several rows, or 0.
	HeaderLine int
}

// Sheet reads the head of a sheet.
func (b *Workbook) Sheet(ctx context.Context, name string) (_ *Sheet, err error) {
	defer survive(&err)
	s := &Sheet{book: b, name: name}
	text := b.sheetXML(ctx, name)
	if text == nil {
		return nil, fmt.Errorf("the workbook is damaged: it lacks the sheet %q", name)
	}
	if s.layout, err = readLayout(ctx, text, b.dateStyles()); err != nil {
		return nil, err
	}
	err = s.walk(nil, func(row Row) (bool, error) {
		s.head, s.width = append(s.head, row), max(s.width, len(row.Fields))
		return len(s.head) < headRows, nil
	})
	for i := range s.head {
		s.head[i].widen(s.width)
	}
	s.stackHeader()
	return s, err
}

func (r *Row) widen(width int) {
	r.Fields = append(r.Fields, make([]string, max(0, width-len(r.Fields)))...)
}

// A sheetCursor applies what is left of a layout to rows that come in order.
type sheetCursor struct {
	layout
	date1904 bool
	hanging  []hanging
}

// A hanging label is that of a merged cell that may reach further down.
type hanging struct {
	span
	label string
}

func (c *sheetCursor) writeDates(row *Row) {
	for ; len(c.dates) > 0 && c.dates[0].line <= row.Line; c.dates = c.dates[1:] {
		at := c.dates[0]
		if at.line == row.Line && row.Field(at.column) != "" {
			row.Fields[at.column] = c.date(row.Fields[at.column])
		}
	}
}

// date writes a serial day to the millisecond, as openpyxl does, and one under 1 as a time of day.
// A strict workbook holds its dates as text.
func (c *sheetCursor) date(field string) string {
	if t, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(field, "Z")); err == nil {
		return string(appendTime(nil, t))
	}
	const year1, year10000, leapDay1900 = -693593, 2958466, 60
	days, err := strconv.ParseFloat(field, 64)
	if err != nil || !(year1 <= days && days < year10000) {
		return field
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if c.date1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if 0 <= days && days < leapDay1900 { // which Excel counts, though there was none
		epoch = epoch.AddDate(0, 0, 1)
	}
	t := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*60*60*1000))).UTC()
	if 0 <= days && days < 1 {
		return t.Format(time.TimeOnly + ".999")
	}
	return string(appendTime(nil, t))
}

// fillDown repeats merged labels, but not merged values, which would then count twice.
func (c *sheetCursor) fillDown(row *Row, uses []Use) {
	c.hanging = slices.DeleteFunc(c.hanging, func(h hanging) bool { return h.last.line < row.Line })
	for _, h := range c.hanging {
		row.widen(h.first.column + 1)
		row.Fields[h.first.column] = h.label
	}
	for ; len(c.merged) > 0 && c.merged[0].first.line <= row.Line; c.merged = c.merged[1:] {
		m := c.merged[0]
		if column := m.first.column; m.first.line == row.Line && row.Field(column) != "" && (column >= len(uses) || uses[column] != AsNumber) {
			c.hanging = append(c.hanging, hanging{m, row.Fields[column]})
		}
	}
}

// walk visits the rows that have any text, for as long as visit asks for more.
func (s *Sheet) walk(uses []Use, visit func(Row) (more bool, err error)) (err error) {
	defer survive(&err)
	rows, err := s.book.file.Rows(s.name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Error(), rows.Close()) }()
	cursor := sheetCursor{layout: s.layout, date1904: s.book.date1904}
	for line := 1; rows.Next(); line++ {
		fields, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return &delimited.LineError{Line: line, Err: err}
		}
		for c, field := range fields {
			fields[c] = strings.TrimSpace(field)
		}
		if row := (Row{Line: line, Fields: fields}); row.Filled() > 0 {
			cursor.writeDates(&row)
			cursor.fillDown(&row, uses)
			if more, err := visit(row); !more || err != nil {
				return err
			}
		}
	}
	return nil
}

// Head implements [Table].
func (s *Sheet) Head() []Row { return s.head }

// Scan implements [Table], on one thread.
func (s *Sheet) Scan(ctx context.Context, line int, uses []Use, newSink func() Sink) error {
	sink, batch := newSink(), Batch{Width: len(uses)}
	return batch.Pour(sink, s.walk(uses, func(row Row) (bool, error) {
		if row.Line < line {
			return true, nil
		}
		row.widen(s.width)
		return true, cmp.Or(batch.Add(row.Line, row.Fields, sink), ctx.Err())
	}))
}
