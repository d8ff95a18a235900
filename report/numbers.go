package report

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// digits is more than any chart or table shows.
const digits = 4

// A column goes into JSON rounded, with null for NaN.
type column []float64

func (c column) MarshalJSON() ([]byte, error) { return c.append(nil, digits), nil }

func (c column) append(text []byte, digits int) []byte {
	text = append(text, '[')
	for i, v := range c {
		if i > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(v) || math.IsInf(v, 0) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, v, 'g', digits, 64)
		}
	}
	return append(text, ']')
}

// rows go into JSON as columns do, but a row that is all NaN is null as a whole.
type rows []column

func (r rows) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, row := range r {
		if i > 0 {
			text = append(text, ',')
		}
		if slices.ContainsFunc(row, func(v float64) bool { return !math.IsNaN(v) }) {
			text = row.append(text, digits)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

// pickRows returns the given rows of a matrix, or nil if there is no matrix.
func pickRows(m *mat.Dense, at []int) rows {
	if m == nil {
		return nil
	}
	picked := make(rows, len(at))
	for place, i := range at {
		picked[place] = m.RawRowView(i)
	}
	return picked
}

// pick returns the given items of a list, or nil if there is no list.
func pick[T any](list []T, at []int) []T {
	if list == nil {
		return nil
	}
	picked := make([]T, len(at))
	for place, i := range at {
		picked[place] = list[i]
	}
	return picked
}
