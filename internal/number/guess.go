package number

import "strings"

// Guess finds the style of a sample of a file's numbers. In a file with
// semicolons between its fields, a point is not trusted to be a decimal one.
// If the sample can be read in two ways, Guess returns a number that shows it.
func Guess(sample []string, semicolons bool) (style Style, doubt string) {
	var points, commas int // numbers that fit one style only
	var bare, padded bool
	for i, s := range sample {
		if points-commas > len(sample)-i {
			break // the rest cannot change the outcome
		}
		if !strings.ContainsAny(s, ".,") {
			bare = bare || Is(s)
			continue
		}
		_, point := Point.Parse(s)
		_, comma := Comma.Parse(s)
		switch {
		case point && comma:
			doubt, padded = s, padded || strings.HasSuffix(s, "0")
		case point:
			points++
		case comma:
			commas++
		}
	}
	switch {
	case commas > points:
		return Comma, ""
	case points > 0:
		return Point, ""
	case semicolons:
		return Either, doubt
	case !strings.Contains(doubt, ","):
		return Plain, ""
	case bare && padded:
		// No format pads 3,800 to three decimals and leaves 950 with none.
		return Point, ""
	}
	return Either, doubt
}
