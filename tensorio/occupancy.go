package tensorio

// An occupancy has a bit for each place of a tensor, in row-major order.
type occupancy []uint64

func (o occupancy) has(at int) bool { return o[at>>6]>>(at&63)&1 == 1 }

// occupancy marks the places of the cells, or of those that are not zero or
// missing. It stops at a place that is taken twice.
func (l *listing) occupancy(onlyNonzero bool) (o occupancy, twice bool) {
	o = make(occupancy, int(l.volume())>>6+1)
	shape := l.shape()
	for cell, v := range l.cells.Values {
		if onlyNonzero && !isNonzero(v) {
			continue
		}
		at := offset(l.cells.Index, shape, cell)
		if o.has(at) {
			return nil, true
		}
		o[at>>6] |= 1 << (at & 63)
	}
	return o, false
}

// occupiesPairBothWays is [listing.hasPairBothWays] for distinct cells in any order.
func (l *listing) occupiesPairBothWays() bool {
	nonzero, _ := l.occupancy(true)
	mirrored, shape := l.mirrored(l.nodes), l.shape()
	from, to := l.cells.Index[l.nodes[0]], l.cells.Index[l.nodes[1]]
	for cell, v := range l.cells.Values {
		if from[cell] != to[cell] && isNonzero(v) && nonzero.has(offset(mirrored, shape, cell)) {
			return true
		}
	}
	return false
}

func offset(index [][]int32, shape []int, cell int) (at int) {
	for k, n := range shape {
		at = at*n + int(index[k][cell])
	}
	return at
}
