package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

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
			r.note("skipped %s above the table", words.Count(titles, "title row"))
		}
	}
	top := rows[0]
	if err := checkText(strings.Join(top.Fields, " ")); err != nil {
		return nil, top.Errorf("%w", err)
	}
	g.setSample(rows[1:])
	header := r.Header
	if typed {
		header = WithHeader
	} else if header == "" {
		header = judge(g.aligned(top.Fields), g)
	}
	switch {
	case header == "":
		return nil, top.Errorf("this row may be the names of the columns or data; give --header yes or --header no")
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
	alone := spaced || separator == table.Spaces || row.Filled() == 1
	return alone && (mark == "#" || mark == "%") || strings.HasPrefix(mark, "##")
}

// checkText refuses bytes that were meant for another encoding.
func checkText(s string) error {
	if !utf8.ValidString(s) || strings.Contains(s, "\x00") {
		return fmt.Errorf("%.40q is not UTF-8 text; name the file's encoding, as in --encoding windows-1252", s)
	}
	return nil
}

// setSample takes as the width the commonest number of fields, less the
// columns on the right that are always empty.
func (g *grid) setSample(rows []table.Row) {
	common, _ := table.CommonWidth(rows)
	g.sample, g.width = rows, 0
	for _, row := range rows {
		g.width = max(g.width, min(table.Extent(row.Fields), max(common, 1)))
	}
}

func (g *grid) setHeader(fields []string) {
	fields = g.aligned(fields)
	g.width = min(len(fields), max(g.width, table.Extent(fields)))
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
		if table.Extent(fields) == g.width && (filled[next] > filled[top] || table.Extent(above) > g.width) && g.below(next).headsNumbers(fields) {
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
	if len(fields) < g.width || table.Extent(fields) > g.width {
		return false
	}
	for c, field := range fields[:g.width] {
		if number.Is(field) && below.numeric(c) {
			return true
		}
	}
	return false
}

// headsNumbers reports whether a row has a word over a column of numbers.
func (g *grid) headsNumbers(top []string) bool {
	for c, field := range top {
		if g.isWord(field) && g.numeric(c) {
			return true
		}
	}
	return false
}

func (g *grid) isWord(field string) bool { return !g.isMissing(field) && !number.Is(field) }

// column returns the sample's fields in column c.
func (g *grid) column(c int) []string {
	fields := make([]string, len(g.sample))
	for i := range g.sample {
		fields[i] = g.sample[i].Field(c)
	}
	return fields
}

// tally counts numbers and words among the first fields of a column that are not missing.
func (g *grid) tally(c int) (numbers, words int) {
	const enough = 100
	for i := 0; i < len(g.sample) && numbers+words < enough; i++ {
		switch field := g.sample[i].Field(c); {
		case g.isMissing(field):
		case number.Is(field):
			numbers++
		default:
			words++
		}
	}
	return numbers, words
}

func (g *grid) numeric(c int) bool {
	numbers, words := g.tally(c)
	return numbers > words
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

func distinct(labels []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}

// counts reports whether fields are whole numbers that rise by 1 from 0, from 1
// or from a year, as the names of rows and columns do.
func counts(fields []string) bool {
	if len(fields) < 2 {
		return false
	}
	first, _ := strconv.Atoi(fields[0])
	for i, field := range fields {
		if field != strconv.Itoa(first+i) {
			return false
		}
	}
	return first == 0 || first == 1 || first >= 1800 && first <= 2100
}

// countsPlainly reports whether fields count for too long to be data that do so by chance.
func countsPlainly(fields []string) bool {
	return counts(fields) && (len(fields) >= 7 || len(fields) >= 3 && len(fields[0]) == len("2021"))
}

func headerIf(is bool) Header {
	if is {
		return WithHeader
	}
	return NoHeader
}
