package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/number"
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

// A Sheet is a table in a workbook. Its fields are the values that the cells
// hold, not the rounded ones that they show, except that dates are in ISO 8601.
type Sheet struct {
	book  *Workbook
	name  string
	head  []Row
	width int
	dates []bool // by column: the last number in the head was a date
}

// Sheet reads the head of a sheet.
func (b *Workbook) Sheet(name string) (*Sheet, error) {
	s := &Sheet{book: b, name: name}
	// Only what a cell shows tells a date from a number, so the head is read both ways.
	shown := make(map[int]Row)
	err := errors.Join(
		s.walk(false, func(row Row) (bool, error) {
			shown[row.Line] = row
			return len(shown) < headRows, nil
		}),
		s.walk(true, func(row Row) (bool, error) {
			s.head, s.width = append(s.head, row), max(s.width, len(row.Fields))
			return len(s.head) < headRows, nil
		}))
	s.dates = make([]bool, s.width)
	for i := range s.head {
		row, look := &s.head[i], shown[s.head[i].Line]
		for c, field := range row.Fields {
			if number.Is(field) {
				s.dates[c] = showsDate(look.Field(c))
			}
		}
		s.finish(row)
	}
	return s, err
}

// showsDate reports whether a number's format makes it a date or a time.
func showsDate(shown string) bool {
	if shown == "" || number.Is(shown) {
		return false
	}
	groups := strings.FieldsFunc(shown, func(r rune) bool { return r < '0' || r > '9' })
	if len(groups) >= 2 && strings.ContainsAny(shown[1:], "-/:年") && !strings.Contains(shown, " ") || len(groups) >= 3 && !strings.Contains(shown, ",") {
		return true
	}
	for month := time.January; month <= time.December; month++ {
		if strings.Contains(shown, month.String()[:3]) {
			return true
		}
	}
	return false
}

// finish writes out a row's dates, and its empty cells on the right.
func (s *Sheet) finish(row *Row) {
	for len(row.Fields) < s.width {
		row.Fields = append(row.Fields, "")
	}
	for c, isDate := range s.dates {
		if !isDate {
			continue
		}
		days, err := strconv.ParseFloat(row.Fields[c], 64)
		if err != nil {
			continue
		}
		if date, err := excelize.ExcelDateToTime(days, s.book.date1904); err == nil && days < 1 {
			row.Fields[c] = date.Round(time.Second).Format(time.TimeOnly)
		} else if err == nil {
			row.Fields[c] = string(appendTime(nil, date.Round(time.Second)))
		}
	}
}

// walk visits the rows that have any text, for as long as visit asks for more.
func (s *Sheet) walk(raw bool, visit func(Row) (more bool, err error)) (err error) {
	defer survive(&err)
	rows, err := s.book.file.Rows(s.name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Error(), rows.Close()) }()
	for line := 1; rows.Next(); line++ {
		fields, err := rows.Columns(excelize.Options{RawCellValue: raw})
		if err != nil {
			return &delimited.LineError{Line: line, Err: err}
		}
		for c, field := range fields {
			fields[c] = strings.TrimSpace(field)
		}
		if row := (Row{Line: line, Fields: fields}); row.Filled() > 0 {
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
	sink, batch, seen := newSink(), Batch{Width: len(uses)}, 0
	return batch.Pour(sink, s.walk(true, func(row Row) (bool, error) {
		if seen < len(s.head) {
			row = s.head[seen]
		} else {
			s.finish(&row)
		}
		if seen++; row.Line < line {
			return true, nil
		}
		return true, cmp.Or(batch.Add(row.Line, row.Fields, sink), ctx.Err())
	}))
}
