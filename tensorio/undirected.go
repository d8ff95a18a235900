package tensorio

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/memory"
)

// holdsBothWays reports whether a cell of an undirected network stands for two.
func (l *listing) holdsBothWays(cell int) bool {
	index := l.cells.Index
	return index[l.nodes[0]][cell] != index[l.nodes[1]][cell] &&
		(l.oneWayLayers == nil || !l.oneWayLayers[l.modes[layerMode].Labels[index[layerMode][cell]]])
}

// fold turns every pair of nodes the same way round, and drops each row that
// only mirrors another. But if the two ways of some pair differ, the rows are flows, and all stay.
func (r *reader) fold(ctx context.Context, l *listing) error {
	from, to := l.cells.Index[l.nodes[0]], l.cells.Index[l.nodes[1]]
	turned, twoWay := memory.Make[int32](len(from)), 0
	for cell := range turned {
		if !l.holdsBothWays(cell) {
			continue
		}
		if twoWay++; from[cell] > to[cell] {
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
	for first, end := range l.cells.Repeats(ctx) {
		m.ways[0], m.ways[1] = m.ways[0][:0], m.ways[1][:0]
		for cell := first; cell < end; cell++ {
			m.ways[turned[cell]] = append(m.ways[turned[cell]], cell)
		}
		m.match()
	}
	m.equal, m.unequal = comm.Total(l.comm, m.equal), comm.Total(l.comm, m.unequal)
	symmetric := comm.Total(l.comm, twoWay) == 2*m.equal
	switch adding := r.Repeats == "" || r.Repeats == Sum; {
	case m.unequal > 0 && adding:
		r.note("flows", "the two ways of a pair add up, as they differ for some pairs (%d)", m.unequal)
	case m.equal > 0 && (symmetric || r.Repeats != Sum):
		l.cells.Drop(ctx, m.is)
		r.Merged += m.equal
		r.note("mirrored-rows", "equal rows listed both ways count once (%d)", m.equal)
	}
	return nil
}

// mirrors finds the rows that repeat another the other way round.
type mirrors struct {
	values  []float64
	ways    [2][]int // the rows of one pair, as listed one way and the other
	is      []bool
	equal   int // rows
	unequal int // pairs whose ways differ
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
	differ, matched := false, m.equal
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
	// Rows left over, beside rows that matched, count a flow that is greater one way.
	left := slices.ContainsFunc(slices.Concat(one, other), func(cell int) bool { return isNonzero(m.values[cell]) })
	if differ || left && m.equal > matched {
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
func (r *reader) unfold(ctx context.Context, l *listing) error {
	if r.halved = l.direction == Undirected && r.halfWillDo(l); r.halved || l.direction != Undirected {
		return nil
	}
	if err := r.checkRoom(len(l.modes), 2*float64(len(l.cells.Values))); err != nil {
		return err
	}
	l.addMirrors(ctx, l.nodes, l.holdsBothWays)
	if l.oneWayLayers == nil {
		r.note("undirected", "each pair of nodes holds both ways")
	}
	return nil
}

// halfWillDo reports whether the caller, which mirrors pairs that are all listed once, gets the
// same network from each pair one way: the other way must be 0, and a self-loop would be doubled.
func (r *reader) halfWillDo(l *listing) bool {
	return r.Network && l.kind != fromMatrix && r.Absent != AbsentMissing && l.oneWayLayers == nil && !comm.Any(l.comm, l.hasLoop())
}

func (l *listing) hasLoop() bool {
	for cell, i := range l.cells.Index[l.nodes[0]] {
		if i == l.cells.Index[l.nodes[1]][cell] {
			return true
		}
	}
	return false
}
