package table

import (
	"testing"
)

// FuzzSheetLayout applies whatever layout is read to a few rows.
func FuzzSheetLayout(f *testing.F) {
	f.Add([]byte(`<worksheet><sheetData><row r="1"><c r="A1" s="1"><v>4</v></c><c s="1" t="s"/></row><row><c s="1"/></row></sheetData>` +
		`<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="D1:E1"/><mergeCell ref="A2:A3"/></mergeCells></worksheet>`))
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
