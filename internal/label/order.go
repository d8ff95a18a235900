package label

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/number"
)

// Sort returns distinct labels in order, and the place of each in that order.
// They sort as numbers if all are numbers, as dates if all are dates, and
// otherwise as text in which a run of digits counts as a number.
func Sort(labels []string, dateFormat string) (sorted []string, places []int32) {
	type entry struct {
		key float64
		at  int32
	}
	entries := make([]entry, len(labels))
	for i := range entries {
		entries[i].at = int32(i)
	}
	for i, key := range sortKeys(labels, dateFormat) {
		entries[i].key = key
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(compareText(labels[a.at], labels[b.at]), strings.Compare(labels[a.at], labels[b.at]))
	})
	sorted, places = make([]string, len(labels)), make([]int32, len(labels))
	for place, e := range entries {
		sorted[place], places[e.at] = labels[e.at], int32(place)
	}
	return sorted, places
}

// sortKeys returns the labels as numbers or as times, or nil if they are neither.
func sortKeys(labels []string, dateFormat string) []float64 {
	if numbers, stray := Numbers(labels); stray < 0 {
		return numbers
	}
	dates, _, err := ParseDates(labels, dateFormat)
	if err != nil {
		return nil
	}
	keys := make([]float64, len(labels))
	for i, date := range dates {
		keys[i] = float64(date.Unix())
	}
	return keys
}

// Numbers returns the labels as numbers and -1, or the index of one that is not a number.
func Numbers(labels []string) (numbers []float64, stray int) {
	for i, label := range labels {
		v, ok := number.Plain.Parse(label)
		if !ok {
			return nil, i
		}
		numbers = append(numbers, v)
	}
	return numbers, -1
}

// compareText puts "week 9" before "week 10".
func compareText(a, b string) int {
	for a != "" && b != "" {
		i, j := leadingDigits(a), leadingDigits(b)
		if i == 0 || j == 0 {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		m, n := strings.TrimLeft(a[:i], "0"), strings.TrimLeft(b[:j], "0")
		if order := cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n)); order != 0 {
			return order
		}
		a, b = a[i:], b[j:]
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}
