package report

import (
	"math"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/label"
)

// An axis places the labels of an ordered mode on a line.
type axis struct {
	Dates bool      `json:"dates"`
	At    []float64 `json:"at"` // dates are in milliseconds since 1970
}

// parseAxis returns nil unless there are three or more labels, and all are dates or all numbers.
func parseAxis(labels []string) *axis {
	times, dates := label.Times(labels)
	if len(times) < 3 {
		return nil
	}
	return &axis{dates, times}
}

// newAxis returns nil unless the mode's labels have an order that means
// something. Numbers may be mere names: so are an array's indices, a network's
// nodes and any long list taken to be, unless neighbours turn out to be alike.
func (m *mode) newAxis() *axis {
	const longList = 400
	a := parseAxis(m.Labels)
	doubtful := m.Name == tiedName || strings.HasPrefix(m.Name, "mode") || m.Size() > longList
	if a != nil && !a.Dates && doubtful && !m.neighboursAlike() {
		return nil
	}
	return a
}

// newLevels returns the nodes' loadings on the strongest direction, if these
// all have one sign: they then say how much there is of the data's main pattern.
func (m *mode) newLevels() column {
	var levels column
	for _, row := range pickRows(m.From.Loadings, m.nodes) {
		if row[0] < -1e-9 {
			return nil
		}
		levels = append(levels, row[0])
	}
	return levels
}

// narrowErrors reports whether most intervals are narrow enough to draw. Wider
// ones would flood a chart that runs from 0 to 1.
func (m *mode) narrowErrors() bool {
	const widest = 0.1
	narrow := 0
	for _, row := range m.Errors {
		if !slices.ContainsFunc(row, func(e float64) bool { return e > widest }) {
			narrow++
		}
	}
	return 2*narrow > len(m.Errors)
}

// neighboursAlike reports whether successive nodes are much closer than nodes
// half the list apart: von Neumann's ratio, in effect.
func (m *mode) neighboursAlike() bool {
	n, near, far := len(m.nodes), 0.0, 0.0
	for i := range n - 1 {
		if a, b := m.distance(i, i+1), m.distance(i, (i+n/2)%n); !math.IsNaN(a + b) {
			near, far = near+a, far+b
		}
	}
	return n >= 10 && near < far/2
}

func (m *mode) distance(a, b int) (square float64) {
	values := m.Shares
	switch {
	case m.Communities != nil && m.Communities[a] != m.Communities[b]:
		return 1
	case m.Communities != nil:
		return 0
	case values == nil:
		values = m.Loadings
	}
	for j, v := range values[a] {
		square += (v - values[b][j]) * (v - values[b][j])
	}
	return square
}
