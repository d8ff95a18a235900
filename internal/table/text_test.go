package table

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/delimited"
)

// scanAll reads a text in chunks of a given size.
func scanAll(text string, dialect delimited.Dialect, chunk int) ([]Row, error) {
	t := &Text{Dialect: dialect, source: strings.NewReader(text), chunk: chunk, line: 1}
	var rows []Row
	err := t.Each(context.Background(), func(row *Row) error {
		rows = append(rows, cloneRow(row.Line, row.Fields))
		return nil
	}, nil)
	return rows, err
}

var splits = []struct {
	name, text string
	dialect    delimited.Dialect
	want       string
}{
	{"plain", "a,b\n1,2", delimited.Dialect{Separator: ','}, `1["a" "b"] 2["1" "2"]`},
	{"line ends", "a,b\r\nc,d\re,f\n\ng,\n", delimited.Dialect{Separator: ','}, `1["a" "b"] 2["c" "d"] 3["e" "f"] 5["g" ""]`},
	{"quotes", "\"a,\"\"b\"\"\", \"c\nd\" \n5\" disk,e", delimited.Dialect{Separator: ','}, `1["a,\"b\"" "c\nd"] 3["5\" disk" "e"]`},
	{"padding", " a \t; b c \n;\n  \n;d", delimited.Dialect{Separator: ';'}, `1["a" "b c"] 4["" "d"]`},
	{"tabs", "a\t\t b\n", delimited.Dialect{Separator: '\t'}, `1["a" "" "b"]`},
	{"spaces", "  1   2\t3 \n\"a b\" c\n", delimited.Dialect{Separator: delimited.Spaces}, `1["1" "2" "3"] 2["a b" "c"]`},
	{"comments", "# \"open\n1 2\n% \"x\n3 #4", delimited.Dialect{Separator: delimited.Spaces, Comments: "#%"}, `2["1" "2"] 4["3" "#4"]`},
	{"long fields", "a label of many bytes\x01 and more,Zürich-Flughafen\n", delimited.Dialect{Separator: ','}, `1["a label of many bytes\x01 and more" "Zürich-Flughafen"]`},
	{"past a window", strings.Repeat("-1,", 30) + `"` + strings.Repeat("é,", 40) + "\",\x8c\xac", delimited.Dialect{Separator: ','}, "1[" + strings.Repeat(`"-1" `, 30) + `"` + strings.Repeat("é,", 40) + `" "\x8c\xac"]`},
	{"open quote", "a,b\nc,\"d\ne,f\n", delimited.Dialect{Separator: ','}, "line 2: a quote opens here and is never closed"},
	{"text after a quote", "a,b\n\"c\"d,e\n", delimited.Dialect{Separator: ','}, `line 2: text follows a closing quote; a quote inside quotes is written ""`},
}

func show(rows []Row, err error) string {
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, row := range rows {
		parts = append(parts, fmt.Sprintf("%d%q", row.Line, row.Fields))
	}
	return strings.Join(parts, " ")
}

func TestSplitsAtEveryChunkSize(t *testing.T) {
	for _, c := range splits {
		for chunk := 1; chunk <= len(c.text)+1; chunk++ {
			if got := show(scanAll(c.text, c.dialect, chunk)); got != c.want {
				t.Errorf("%s in chunks of %d:\n got %s\nwant %s", c.name, chunk, got, c.want)
			}
		}
	}
}

func TestScanGivesEachRowOnceWithItsLine(t *testing.T) {
	const rows = 5000
	var text strings.Builder
	for line := 1; line <= rows; line++ {
		fmt.Fprintf(&text, "%d,\"%[1]d\"%s\n", line, strings.Repeat(",", line%3))
	}
	table, seen := &Text{Dialect: delimited.Dialect{Separator: ','}, source: strings.NewReader(text.String()), chunk: 30_000, line: 1}, make([]int, 1+rows)
	err := table.Scan(t.Context(), 3, []Use{AsText, AsText}, func() Sink {
		return func(b *Batch) error {
			for i, line := range b.Lines {
				if seen[line]++; !slices.Equal(b.Row(i), slices.Repeat([]string{strconv.Itoa(line)}, 2)) {
					return b.Refuse(i, fmt.Errorf("the fields are %q", b.Row(i)))
				}
			}
			return nil
		}
	})
	if want := append([]int{0, 0, 0}, slices.Repeat([]int{1}, rows-2)...); err != nil || !slices.Equal(seen, want) {
		t.Errorf("some rows did not come once: %v", err)
	}
}

func TestLikelySeparator(t *testing.T) {
	for text, want := range map[string]byte{
		"a,b,c\nNew York,x,1\nSan Jose,y,2\n":           ',',
		"a;b;c\nx;y;1,5\nx;z;2,5\n":                     ';',
		"x;y;1,5\nx;z;2,5\n":                            ';',
		"a\tb\nWashington, D.C.\t1\n":                   '\t',
		"a|b|c\nx|y|1\n":                                '|',
		"1 2 3\n4  5 6\n":                               delimited.Spaces,
		"a b c\nx y 1,5\nx z 2,5\n":                     delimited.Spaces,
		"\"a\" \"b\"\n\"x, y\" 1\n":                     delimited.Spaces,
		"Units sold\na,b,c\nNew York,x,1\nLa Paz,y,2\n": ',',
		"# one, two\n# three, four\n# five, six\n1 2\n": delimited.Spaces,
		"sep=;\na;b;c\nx;y;1\n":                         ';',
	} {
		if got := likelySeparator(text); got != want {
			t.Errorf("%q is split at %q, not at %q", text, got, want)
		}
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	copy(p, slices.Repeat([]byte{byte(b)}, len(p)))
	return len(p), nil
}

func TestEndlessLineIsRefused(t *testing.T) {
	text := &Text{Dialect: delimited.Dialect{Separator: ','}, source: io.MultiReader(strings.NewReader("a,b\n"), endless('x')), chunk: MaxLine / 2, line: 1}
	err := text.Each(t.Context(), func(*Row) error { return nil }, nil)
	if at, ok := errors.AsType[*delimited.LineError](err); !ok || at.Line != 2 || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v, want the limit at line 2", err)
	}
}

func TestQuoteLeftOpenInTheHeadOfALargeFile(t *testing.T) {
	_, err := openText(io.MultiReader(strings.NewReader("a,b\n\"c"), endless('x')), delimited.Dialect{Separator: ','}, MaxLine)
	if at, ok := errors.AsType[*delimited.LineError](err); !ok || at.Line != 2 || !strings.Contains(err.Error(), "quote") {
		t.Errorf("got %v, want the limit at line 2", err)
	}
}

// FuzzText checks that chunks change nothing, and that text which encoding/csv
// accepts has the same fields here.
func FuzzText(f *testing.F) {
	for _, c := range splits {
		f.Add(c.text, c.dialect.Separator, c.dialect.Comments != "", uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, separator byte, comments bool, chunk uint8) {
		dialect := delimited.Dialect{Separator: separator}
		if !slices.Contains([]byte(",; \t|"), separator) {
			dialect.Separator = likelySeparator(text)
		}
		if comments {
			dialect.Comments = "#%"
		}
		rows, err := splitRows(dialect, text, len(text))
		if got, want := show(scanAll(text, dialect, 1+int(chunk))), show(rows, err); got != want {
			t.Fatalf("in chunks: %s\nwhole: %s", got, want)
		}
		if dialect == (delimited.Dialect{Separator: ','}) && !strings.ContainsAny(text, "\r") {
			compareWithCSV(t, text, rows, err)
		}
	})
}

func compareWithCSV(t *testing.T, text string, rows []Row, err error) {
	t.Helper()
	peer := csv.NewReader(strings.NewReader(text))
	peer.FieldsPerRecord = -1
	records, refused := peer.ReadAll()
	if refused != nil {
		return
	}
	var got [][]string
	for _, row := range rows {
		got = append(got, row.Fields)
	}
	if got, want := withoutPadding(got), withoutPadding(records); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, %v; encoding/csv has %q", got, err, want)
	}
}

func withoutPadding(records [][]string) (kept [][]string) {
	for _, fields := range records {
		for c := range fields {
			fields[c] = strings.TrimSpace(fields[c])
		}
		if strings.Join(fields, "") != "" {
			kept = append(kept, fields)
		}
	}
	return kept
}
