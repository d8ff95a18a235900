// Package number reads numbers as programs and spreadsheets write them.
package number

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style says what points and commas in a number mean.
type Style int

// The styles of numbers.
const (
	Plain  Style = iota // 1234.5, with no commas
	Point               // 1,234.5
	Comma               // 1.234,5
	Either              // whichever fits, but not 1,234 or 1.234, which fit both
)

// IsMissing reports whether s is one of the usual spellings of a missing value.
func IsMissing(s string) bool {
	return s == "" || slices.ContainsFunc(missing, func(word string) bool { return strings.EqualFold(s, word) })
}

var missing = []string{"NA", "NaN", "N/A", "#N/A", "<NA>", "null"}

// Is reports whether s is a number in any style.
func Is(s string) bool {
	_, point := Point.Parse(s)
	if point {
		return true
	}
	_, comma := Comma.Parse(s)
	return comma
}

// IsWhole reports whether s is a whole number, such as 12 or 12.0, in the plain style.
func IsWhole(s string) bool {
	v, ok := Plain.Parse(s)
	return ok && v == math.Trunc(v) && !math.IsInf(v, 0)
}

// Parse reads a number, which may be infinite but is never NaN.
func (style Style) Parse(s string) (v float64, ok bool) {
	if style == Either {
		if whole, ok := Digits(s); ok {
			return float64(whole), true
		}
		v, point := Point.Parse(s)
		w, comma := Comma.Parse(s)
		if !point {
			return w, comma
		}
		return v, !comma || v == w
	}
	mark, other := byte('.'), ","
	if style == Comma {
		mark, other = ',', "."
	}
	if v, ok := parseShort(s, mark); ok {
		return v, true
	}
	if v, ok := parseDecimal(s, mark); ok {
		return v, true
	}
	if style != Comma {
		if v, ok := parseFloat(s); ok {
			return v, true
		}
	}
	if style == Plain {
		other = ""
	}
	return parseDressed(s, mark, other)
}

// parseFloat is strconv's, less the underscores that Go allows between digits.
// It spares most words the cost of an error.
func parseFloat(s string) (v float64, ok bool) {
	if s == "" || s[0] > '9' && s[0]|0x20 != 'i' || strings.IndexByte(s, '_') >= 0 {
		return 0, false
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, (err == nil || errors.Is(err, strconv.ErrRange)) && !math.IsNaN(v)
}

// parseDressed reads what a spreadsheet shows: grouped digits, a currency, a
// percentage, a loss in brackets, a truth value.
func parseDressed(s string, mark byte, groupMark string) (v float64, ok bool) {
	switch s {
	case "TRUE", "True", "true":
		return 1, true
	case "FALSE", "False", "false":
		return 0, true
	}
	if s == "" || (s[0]|0x20)-'a' < 26 && s[0]|0x20 != 'i' { // a word, but for infinity
		return 0, false
	}
	sign, divisor := 1.0, 1.0
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' {
		s, sign = s[1:len(s)-1], -1
	}
	if rest, percent := strings.CutSuffix(s, "%"); percent {
		s, divisor = rest, 100
	}
	s = strings.TrimFunc(s, isDressing)
	for _, minus := range []string{"-", "\u2212"} {
		if rest, found := strings.CutPrefix(s, minus); found && sign > 0 {
			s, sign = strings.TrimFunc(rest, isDressing), -1
		}
	}
	whole, fraction, marked := strings.Cut(s, string(mark))
	if whole, ok = ungroup(whole, groupMark); !ok || strings.HasPrefix(whole, "-") {
		return 0, false
	}
	if marked {
		whole += "." + fraction
	}
	v, ok = parseFloat(whole)
	return sign * v / divisor, ok
}

func isDressing(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) }

// ungroup takes the marks out of 1,234,567, if they are where they belong.
func ungroup(s, groupMark string) (digits string, ok bool) {
	at := strings.IndexAny(s, ".,'\u2019 \u00a0\u202f")
	if at < 0 {
		return s, true
	}
	_, size := utf8.DecodeRuneInString(s[at:])
	mark := s[at : at+size]
	if (mark == "." || mark == ",") && mark != groupMark || at == 0 || at > 3 || s[0] == '0' {
		return "", false
	}
	for group := range strings.SplitSeq(s[at+size:], mark) {
		if len(group) != 3 {
			return "", false
		}
	}
	return strings.ReplaceAll(s, mark, ""), true
}
