package tensorio

import (
	"math"
	"slices"
	"strconv"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/words"
)

// judgeHeader judges the first row of a long or wide table.
func (r *reader) judgeHeader(top []string, below *grid) Header {
	numbers := slices.IndexFunc(top, number.Is)
	if len(below.sample) == 0 {
		return headerIf(numbers < 0)
	}
	overRowNames := top[0] == "" && len(top) > 1 && top[1] != "" && below.sample[0].Field(0) != "" && distinct(below.column(0))
	if overRowNames || below.headsNumbers(top) {
		return WithHeader
	}
	for _, ref := range slices.Concat(r.Modes, r.Values, r.Nodes) {
		if !number.Is(ref) && !words.Named(ref)(count) && slices.ContainsFunc(top, words.Named(ref)) {
			return WithHeader
		}
	}
	if below.repeatsWord(top) {
		return NoHeader // names do not come again as labels
	}
	switch {
	case numbers < 0 || numbers > 0 && countsPlainly(top[numbers:delimited.Extent(top)]):
		return WithHeader
	case numbers == 0 || !below.recurs(0) || !below.recurs(numbers-1):
		return NoHeader
	case slices.Equal(top[numbers:], []string{"0"}): // pandas's name for a series that has none
		return WithHeader
	}
	return ""
}

// recurs reports whether the labels of a column mostly come several times.
func (g *grid) recurs(c int) bool {
	labels := g.column(c)
	slices.Sort(labels)
	return 3*len(slices.Compact(labels)) <= len(labels)
}

// repeatsWord reports whether a word from the left of a row is there in the sample too.
func (g *grid) repeatsWord(fields []string) bool {
	const left = 8
	fields = fields[:min(len(fields), left)]
	for _, row := range g.sample {
		for _, field := range row.Fields[:min(len(row.Fields), left)] {
			if slices.Contains(fields, field) && g.isWord(field) {
				return true
			}
		}
	}
	return false
}

// judgeMatrixHeader judges the first row of a matrix.
func judgeMatrixHeader(top []string, below *grid) Header {
	top = top[:delimited.Extent(top)]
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
