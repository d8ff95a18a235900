package table

import (
	"testing"
)

func TestDatesAsOpenpyxlReadsThem(t *testing.T) {
	for held, want := range map[string]string{
		"1": "1900-01-01", "59": "1900-02-28", "61": "1900-03-01", "-29": "1899-12-01", "44230.99999999999": "2021-02-04",
		"44230.17020949074": "2021-02-03 04:05:06.1", "0": "00:00:00", "0.1701417824074074": "04:05:00.25",
		"2021-02-03T00:00:00": "2021-02-03", "2021-02-03T04:05:06.5Z": "2021-02-03 04:05:06.5", "1e9": "1e9",
	} {
		if got := new(sheetCursor).date(held); got != want {
			t.Errorf("%s is %s, not %s", held, got, want)
		}
	}
	if got := (&sheetCursor{date1904: true}).date("1.5"); got != "1904-01-02 12:00:00" {
		t.Errorf("1.5 days from 1904 is %s", got)
	}
}

// FuzzSheetLayout applies whatever layout is read to a few rows.
func FuzzSheetLayout(f *testing.F) {
	f.Add([]byte(`<worksheet><sheetData><row r="1"><c r="A1" s="1"><v>4</v></c><c s="1" t="s"/></row><row><c s="1"/></row></sheetData>` +
		`<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="D1:E1"/><mergeCell ref="A2:A3"/></mergeCells></worksheet>`))
	f.Add([]byte(`<worksheet><sheetData><row r="1"><c r="A?" s="1"/></row></sheetData></worksheet>`))
	f.Fuzz(func(t *testing.T, text []byte) {
		l, err := readLayout(t.Context(), text, []bool{false, true})
		if err != nil {
			return
		}
		s, cursor := Sheet{layout: l, width: 5}, sheetCursor{layout: l}
		for line := 1; line <= 4; line++ {
			row := Row{line, []string{"44231", "a", "", "b", "0.5"}}
			cursor.writeDates(&row)
			cursor.fillDown(&row, nil)
			s.head = append(s.head, row)
		}
		s.stackHeader()
		for i, row := range s.head {
			if len(row.Fields) != s.width || i > 0 && row.Line <= s.head[i-1].Line {
				t.Fatalf("the rows are %v", s.head)
			}
		}
	})
}
