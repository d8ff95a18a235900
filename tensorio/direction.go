package tensorio

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/tenmix/tenmix/internal/team"
)

// settleDirection judges a network whose direction nobody has stated. Its cells
// are sorted and distinct.
func (r *reader) settleDirection(l *listing) error {
	switch {
	case len(l.nodes) == 0 || l.direction != "" || r.Network:
	case team.Any(l.team, l.hasPairBothWays()):
		r.note("pairs of nodes are taken as listed, as some appear both ways")
	default:
		return errors.New("no pair of nodes appears both ways; give --undirected if each row holds both ways, or --directed if it does not")
	}
	return nil
}

func (l *listing) hasPairBothWays() bool {
	a, b := l.nodes[0], l.nodes[1]
	index, values := l.cells.Index, l.cells.Values
	mirrored := slices.Clone(index)
	mirrored[a], mirrored[b] = index[b], index[a]
	for cell, v := range values {
		if index[a][cell] == index[b][cell] || !isNonzero(v) {
			continue
		}
		mirror, found := sort.Find(len(values), func(other int) int {
			for k := range index {
				if d := mirrored[k][cell] - index[k][other]; d != 0 {
					return int(d)
				}
			}
			return 0
		})
		if found && isNonzero(values[mirror]) {
			return true
		}
	}
	return false
}

// holdsBothWays reports whether a cell of an undirected network stands for two.
func (l *listing) holdsBothWays(cell int) bool {
	index := l.cells.Index
	return index[l.nodes[0]][cell] != index[l.nodes[1]][cell] &&
		(l.oneWayLayers == nil || !l.oneWayLayers[l.modes[layerMode].Labels[index[layerMode][cell]]])
}

// fold turns every pair of nodes the same way round, and drops each row that
// only mirrors another.
func (r *reader) fold(ctx context.Context, l *listing) error {
	from, to := l.cells.Index[l.nodes[0]], l.cells.Index[l.nodes[1]]
	turned := make([]int32, len(from))
	for cell := range turned {
		if from[cell] > to[cell] && l.holdsBothWays(cell) {
			from[cell], to[cell], turned[cell] = to[cell], from[cell], 1
		}
	}
	order := len(l.modes)
	l.cells.Index = append(l.cells.Index, turned)
	if err := l.cells.Sort(ctx, l.shape()); err != nil {
		return err
	}
	l.cells.Index, turned = l.cells.Index[:order], l.cells.Index[order]

	m := mirrors{values: l.cells.Values, is: make([]bool, len(turned))}
	for first := 0; first < len(turned); {
		m.ways[0], m.ways[1] = m.ways[0][:0], m.ways[1][:0]
		for end := l.runEnd(first); first < end; first++ {
			m.ways[turned[first]] = append(m.ways[turned[first]], first)
		}
		m.match()
	}
	m.equal, m.unequal = team.Total(l.team, m.equal), team.Total(l.team, m.unequal)
	// Where the two ways differ, rows that agree may do so by chance.
	if m.equal == 0 || m.unequal > 0 && r.Repeats == Sum {
		return nil
	}
	l.keep(func(cell int) bool { return !m.is[cell] })
	r.Merged += m.equal
	r.note("equal rows listed both ways count once (%d)", m.equal)
	if m.unequal > 0 && r.Repeats == "" {
		r.warn("of the pairs listed both ways, %d are equal and count once, and %d differ and add up; --repeats sum adds them all", m.equal, m.unequal)
	}
	return nil
}

// mirrors finds the rows that repeat another the other way round.
type mirrors struct {
	values         []float64
	ways           [2][]int // the rows of one pair, as listed one way and the other
	is             []bool
	equal, unequal int
}

// match pairs off the rows of the two ways by their values.
func (m *mirrors) match() {
	one, other := m.ways[0], m.ways[1]
	if len(one) == 0 || len(other) == 0 {
		return
	}
	byValue := func(a, b int) int { return cmp.Compare(m.values[a], m.values[b]) }
	slices.SortStableFunc(one, byValue)
	slices.SortStableFunc(other, byValue)
	differ := false
	for len(one) > 0 && len(other) > 0 {
		v, w := m.values[one[0]], m.values[other[0]]
		if nearlyEqual(v, w) {
			m.is[other[0]], one, other = true, one[1:], other[1:]
			m.equal++
			continue
		}
		differ = differ || isNonzero(v) && isNonzero(w)
		if cmp.Less(v, w) {
			one = one[1:]
		} else {
			other = other[1:]
		}
	}
	if differ {
		m.unequal++
	}
}

// nearlyEqual lets fractions differ by the rounding of single precision: the
// two halves of a computed correlation matrix are seldom the same to the bit.
func nearlyEqual(v, w float64) bool {
	const rounding = 1e-6
	whole := v == math.Trunc(v) && w == math.Trunc(w)
	return cmp.Compare(v, w) == 0 || !whole && math.Abs(v-w) <= rounding*math.Abs(v)
}

// unfold lists each pair of an undirected network both ways.
func (r *reader) unfold(l *listing) error {
	if l.direction != Undirected || r.halfWillDo(l) {
		return nil
	}
	if err := r.checkRoom(len(l.modes), 2*float64(len(l.cells.Values))); err != nil {
		return err
	}
	l.addMirrors(l.nodes, l.holdsBothWays)
	if l.oneWayLayers == nil {
		r.note("each pair of nodes holds both ways")
	}
	return nil
}

// halfWillDo reports whether the caller's A + A' gives the same network from
// each pair one way: the other way must be 0, and a self-loop would be doubled.
func (r *reader) halfWillDo(l *listing) bool {
	return r.Network && l.kind != fromMatrix && r.Absent != AbsentMissing && l.oneWayLayers == nil && !team.Any(l.team, l.hasLoop())
}

func (l *listing) hasLoop() bool {
	for cell, i := range l.cells.Index[l.nodes[0]] {
		if i == l.cells.Index[l.nodes[1]][cell] {
			return true
		}
	}
	return false
}
