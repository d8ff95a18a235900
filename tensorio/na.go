package tensorio

import (
	"slices"

	"github.com/tenmix/tenmix/internal/number"
)

// naMarks are the values that the user has declared missing. A number among
// them stands for its value: -99 marks -99.0 too.
type naMarks struct {
	words   []string
	numbers []float64
}

func newNAMarks(words []string) naMarks {
	na := naMarks{words: words}
	for _, word := range words {
		if v, ok := number.Plain.Parse(word); ok {
			na.numbers = append(na.numbers, v, float64(float32(v)))
		}
	}
	return na
}

// isMissing reports whether a field is declared missing, or is so by custom.
func (na naMarks) isMissing(field string) bool {
	return number.IsMissing(field) || slices.Contains(na.words, field)
}

func (na naMarks) has(v float64) bool { return slices.Contains(na.numbers, v) }
