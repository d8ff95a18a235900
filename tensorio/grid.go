package tensorio

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

var errNoRows = errors.New("there are no rows of data")

// A grid is where the data lie in a table, judged by the table's head.
type grid struct {
	header     []string    // nil if there is none
	sample     []table.Row // the first rows of data; never empty
	width      int         // without the empty columns on the right
	semicolons bool
	grouped    bool // its header has merged cells over groups of columns
	plain      bool // its format writes numbers as programs do
	naMarks
}

// findGrid looks past comments and titles for the first row of the table, and
// has it judged by the rows below. A judge that cannot tell returns "".
func (r *reader) findGrid(t table.Table, judge func(top []string, below *grid) Header) (*grid, error) {
	rows := t.Head()
	_, typed := t.(*table.Parquet) // its first row is its header, and nothing else
	for !typed && len(rows) > 0 && rows[0].Line <= r.Skip {
		rows = rows[1:]
	}
	var separator byte
	if text, ok := t.(*table.Text); ok {
		separator = text.Separator
	}
	var comment table.Row
	for !typed && len(rows) > 0 && isComment(rows[0], separator) {
		comment, rows = rows[0], rows[1:]
	}
	if len(rows) == 0 {
		return nil, errNoRows
	}
	g := &grid{naMarks: r.na, semicolons: separator == ';'}
	g.setSample(rows)
	if !typed {
		titles := g.countTitles()
		if rows = rows[titles:]; titles > 0 {
			r.note("title-rows", "skipped %s above the table", words.Count(titles, "title row"))
		}
	}
	top := rows[0]
	if err := checkText(strings.Join(top.Fields, " ")); err != nil {
		return nil, top.Errorf("%w", err)
	}
	g.setSample(rows[1:])
	header := r.Header
	if sheet, ok := t.(*table.Sheet); ok {
		g.grouped = top.Line == sheet.HeaderLine
	}
	if typed || g.grouped {
		header = WithHeader
	} else if header == "" {
		header = judge(g.aligned(top.Fields), g)
	}
	switch {
	case header == "":
		return nil, top.Errorf("this row may be the names of the columns or data; give {header=yes} or {header=no}")
	case header == WithHeader:
		g.setHeader(top.Fields)
	case r.Header == "" && g.width > 1 && len(comment.Fields) == g.width && len(comment.Fields[0]) > 2:
		// NumPy and SNAP put the header in a comment.
		g.setSample(rows)
		g.setHeader(slices.Concat([]string{comment.Fields[0][2:]}, comment.Fields[1:]))
	default:
		g.setSample(rows)
	}
	if len(g.sample) == 0 {
		return nil, errNoRows
	}
	return g, nil
}

// isComment tells "# a remark" from a hashtag, and from a column named "#".
func isComment(row table.Row, separator byte) bool {
	mark, _, spaced := strings.Cut(row.Fields[0], " ")
	alone := spaced || separator == delimited.Spaces || row.Filled() == 1
	return alone && (mark == "#" || mark == "%") || strings.HasPrefix(mark, "##")
}

// checkText refuses bytes that were meant for another encoding.
func checkText(s string) error {
	if !utf8.ValidString(s) || strings.Contains(s, "\x00") {
		return message.Errorf("%.40q is not UTF-8 text; name the file's encoding, as in {encoding=windows-1252}", s)
	}
	return nil
}

// setSample takes as the width the commonest number of fields, less the
// columns on the right that are always empty.
func (g *grid) setSample(rows []table.Row) {
	common, _ := table.CommonWidth(rows)
	g.sample, g.width = rows, 0
	for _, row := range rows {
		g.width = max(g.width, min(delimited.Extent(row.Fields), max(common, 1)))
	}
}

func (g *grid) setHeader(fields []string) {
	fields = g.aligned(fields)
	g.width = min(len(fields), max(g.width, delimited.Extent(fields)))
	g.header = make([]string, g.width)
	for c, name := range fields[:min(len(fields), g.width)] {
		g.header[c] = norm.NFC.String(name)
	}
}

// aligned gives a would-be header its place over the columns: R's write.table
// leaves out the field above the row names.
func (g *grid) aligned(top []string) []string {
	if len(top) == g.width-1 && distinct(g.column(0)) {
		return slices.Concat([]string{""}, top)
	}
	return top
}

// countTitles counts the rows above the table: those that fill no more than
// half of what most rows do, and those that a fuller header follows.
func (g *grid) countTitles() int {
	filled := make([]int, len(g.sample))
	for i, row := range g.sample {
		filled[i] = row.Filled()
	}
	usual := slices.Sorted(slices.Values(filled))[len(filled)/2]
	top := 0
	for 2*filled[top] <= usual && !g.isData(top) {
		top++
	}
	const mostTitles = 30
	for next := top + 1; next < min(mostTitles, len(g.sample)) && !g.isData(next); next++ {
		fields, above := g.sample[next].Fields, g.sample[top].Fields
		if delimited.Extent(fields) == g.width && (filled[next] > filled[top] || delimited.Extent(above) > g.width) && g.below(next).headsNumbers(fields) {
			top = next
		}
	}
	return top
}

// below returns the grid under row i of the sample.
func (g *grid) below(i int) *grid {
	return &grid{sample: g.sample[i+1:], width: g.width, naMarks: g.naMarks}
}

// isData reports whether row i of the sample has just the columns of the
// table, and a number in one that holds numbers.
func (g *grid) isData(i int) bool {
	fields, below := g.sample[i].Fields, g.below(i)
	if len(fields) < g.width || delimited.Extent(fields) > g.width {
		return false
	}
	for c, field := range fields[:g.width] {
		if number.Is(field) && below.numeric(c) {
			return true
		}
	}
	return false
}

// name returns what messages and modes call column c.
func (g *grid) name(c int) string {
	if g.header == nil {
		return "column" + strconv.Itoa(c+1)
	}
	return cmp.Or(g.header[c], "column"+strconv.Itoa(c+1))
}

func (g *grid) names() []string {
	names := make([]string, g.width)
	for c := range names {
		names[c] = g.name(c)
	}
	return names
}
