package tensorio

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/tensor"
)

// The modes of a matrix.
const (
	rowMode    = "row"
	columnMode = "column"
)

// readMatrix reads a matrix as a wide table: the names of its rows, or else
// their numbers, are one mode, and its columns are the other.
func (r *reader) readMatrix(ctx context.Context, t table.Table) (*listing, error) {
	g, err := r.findGrid(t, judgeMatrixHeader)
	if err != nil {
		return nil, err
	}
	first := 0
	for first < g.width-1 && table.Extent(g.column(first)) == 0 && (g.header == nil || g.header[first] == "") {
		first++ // a sheet's margin
	}
	p := newPlan(g)
	p.modes, p.across = []modePlan{{name: rowMode}}, columnMode
	if g.namesRows(first) {
		p.modes[0].columns = []int{first}
		first++
	}
	for c := first; c < g.width; c++ {
		p.values = append(p.values, c)
	}
	if len(p.values) == 0 {
		return nil, fmt.Errorf("the matrix has no column of numbers; check --separator")
	}
	if err := r.setStyle(p, g); err != nil {
		return nil, err
	}
	l, err := r.collect(ctx, t, p)
	if err != nil {
		return nil, err
	}
	l.kind, l.value = fromMatrix, ""
	if g.header == nil {
		l.modes[1] = tensor.Numbered(columnMode, len(p.values), 1)
	}
	r.note("matrices have %s and %s", namesOrNot(rowMode, p.modes[0].columns != nil), namesOrNot(columnMode, g.header != nil))
	return l, r.matchAxes(l)
}

func namesOrNot(axis string, named bool) string {
	if named {
		return axis + " names"
	}
	return "no " + axis + " names"
}

// judgeMatrixHeader judges the first row of a matrix.
func judgeMatrixHeader(top []string, below *grid) Header {
	top = top[:table.Extent(top)]
	if len(top) < 2 {
		return NoHeader
	}
	corner, names := top[0], top[1:]
	if slices.ContainsFunc(names, below.isWord) {
		return WithHeader
	}
	// Numbers can be names too, if they are whole and distinct.
	if number.Is(corner) {
		names = top
	}
	if !distinct(names) || slices.ContainsFunc(names, func(name string) bool { return !number.IsWhole(name) }) {
		return NoHeader
	}
	square, fractions := len(below.sample)+1 == len(names), below.mostlyFractions(len(top)-1)
	switch {
	case corner == "" && !(len(below.sample)+1 == len(top) && below.sample[0].Field(1) == ""): // or else a diagonal of gaps
		return WithHeader
	case below.isWord(corner) && below.numeric(0), counts(names) && fractions, countsPlainly(names) && !square:
		return WithHeader
	case (counts(names) && len(names) > 2 || fractions && len(names) > 3) && !square:
		return ""
	}
	return NoHeader
}

func (g *grid) mostlyFractions(c int) bool {
	whole := 0
	for _, field := range g.column(c) {
		if v, _ := number.Either.Parse(field); v == math.Trunc(v) {
			whole++
		}
	}
	return 2*whole < len(g.sample)
}

// namesRows reports whether the first column of a matrix holds the names of its rows.
func (g *grid) namesRows(first int) bool {
	fields := g.column(first)
	if numbers, words := g.tally(first); words > numbers {
		return true
	}
	if g.header == nil {
		return counts(fields) && len(fields) != g.width-first && (countsPlainly(fields) || g.mostlyFractions(g.width-1))
	}
	corner, rest := g.header[first], g.header[first+1:]
	n := min(len(fields), len(rest))
	switch {
	case corner == "", n > 1 && slices.Equal(fields[:n], rest[:n]):
		return true
	case len(fields) == len(rest)+1:
		return false // square as it is
	case counts(fields):
		return countsPlainly(fields) || len(fields) == len(rest) || coordinateName.MatchString(corner)
	}
	return distinct(fields) && (coordinateName.MatchString(corner) || g.isWord(corner) && n > 0 && !slices.ContainsFunc(rest, g.isWord))
}

// matchAxes pairs a matrix's rows and columns, if they are to be the same
// things, while it is still known in which order the file had them.
func (r *reader) matchAxes(l *listing) error {
	rows, columns := &l.modes[0], l.modes[1].Labels
	if len(l.cells.Values) != len(rows.Labels)*len(columns) || !distinct(columns) {
		return fmt.Errorf("two rows or two columns of the matrix have the same name; if it has no names, give --header no")
	}
	if len(r.Nodes) == 0 && r.Direction == "" && !r.Network && !r.Diagonal.replaced() {
		return nil
	}
	inFile, index := make([]string, len(rows.Labels)), l.cells.Index[0]
	for cell, i := range index {
		row := cell / len(columns)
		inFile[row], index[cell] = rows.Labels[i], int32(row)
	}
	rows.Labels = inFile
	if len(columns) == len(inFile) && countShared(inFile, columns) < len(columns) {
		r.note("rows and columns have different names, and are matched by position")
	}
	return l.pairUp([]int{0, 1})
}
