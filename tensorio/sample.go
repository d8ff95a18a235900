package tensorio

import (
	"slices"

	"github.com/tenmix/tenmix/internal/number"
)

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

func distinct(labels []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}
