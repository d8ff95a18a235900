package tensorio_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// edited returns a workbook of one sheet, after a change to it.
func edited(t *testing.T, rows [][]any, edit func(book *excelize.File) error) files {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(workbook(t, rows)["t.xlsx"]))
	if err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	if err := errors.Join(edit(book), book.Write(&file), book.Close()); err != nil {
		t.Fatal(err)
	}
	return files{"t.xlsx": file.String()}
}

func TestDatesAreToldByTheirNumberFormat(t *testing.T) {
	const date, number = "2021-02-04", "44231"
	for format, want := range map[string]string{
		"yyyymmdd": date, "YYYY": date, "mmm": date, "dddd": date, `[$-409]d\ mmmm\ yyyy;@`: date, `yyyy"年"m"月"`: date, "[Red]d/m/yy h:mm AM/PM": date,
		"# ?/?": number, `0.0"/h"`: number, "00-000": number, `0\ \d`: number, "[Red]0.00": number, "0.00E+00": number, "[h]:mm": number,
		`[$-409]General`: number, `#,##0.00 [$USD]`: number, `_-* #,##0_-;"days"`: number, "@": number,
	} {
		// The last rows show that a column has no format of its own, and text is never a date.
		book := edited(t, [][]any{{"a", "b", "v"}, {44231, "p", 1}, {5, "p", 2}, {"6", "p", 3}}, func(book *excelize.File) error {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			return errors.Join(err, book.SetCellStyle("Sheet1", "A2", "A2", style), book.SetCellStyle("Sheet1", "A4", "A4", style))
		})
		t.Run(format, func(t *testing.T) { check(t, book, options{}, "a[5 6 "+want+"] b[p]: 5,p=2 6,p=3 "+want+",p=1") })
	}
}

func TestMergedCells(t *testing.T) {
	merged := func(rows [][]any, spans ...string) files {
		return edited(t, rows, func(book *excelize.File) (err error) {
			for _, span := range spans {
				first, last, _ := strings.Cut(span, ":")
				err = errors.Join(err, book.MergeCell("Sheet1", first, last))
			}
			return err
		})
	}
	sparse := [][]any{{"Sales"}, {"a", "b", "v"}, {"x", "p", 1}, {nil, "q"}, {"y", "p", 3}, {nil, "q", 4}}
	tall := [][]any{{"a", "b", "v"}, {"x", "p", 1}}
	for range 1200 {
		tall = append(tall, []any{nil, "p", 1})
	}
	run(t, []example{
		{"labels, a title and a value", merged(sparse, "A1:C1", "A3:A4", "A5:A6", "C3:C4"), options{}, "a[x y] b[p q]: x,p=1 x,q=NaN y,p=3 y,q=4"},
		{"below the head", merged(tall, "A2:A1202"), options{Repeats: "sum"}, "a[x] b[p]: x,p=1201"},
		{"not merged", merged(sparse), options{}, "error: fill the column down"},
		{
			"a header of two rows", written(t, "stacked.xlsx"), options{Matrix: true},
			"row[n s] column[cost-2020 cost-2021 sales-2020 sales-2021]: n,cost-2020=10 n,cost-2021=12 n,sales-2020=1 n,sales-2021=3 s,cost-2020=11 s,cost-2021=13 s,sales-2020=2 s,sales-2021=4",
		},
		{"groups of columns are not modes", written(t, "stacked.xlsx"), options{}, `error: column "sales-2020" looks like one of several value columns`},
		{"one group of columns", written(t, "one-group.xlsx"), options{Values: list("2020:2021")}, "store[n s] variable[2020 2021]: n,2020=1 n,2021=3 s,2020=2 s,2021=4"},
	})
}
