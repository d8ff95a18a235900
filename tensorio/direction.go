package tensorio

import (
	"math/bits"
	"sort"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
)

// settleDirection judges a network whose direction nobody has stated.
func (r *reader) settleDirection(l *listing, hasPairBothWays func() bool) error {
	switch {
	case len(l.nodes) == 0 || l.direction != "" || r.Network:
	case comm.Any(l.comm, hasPairBothWays()):
		r.note("directed", "pairs of nodes are taken as listed, as some appear both ways")
	default:
		return message.Errorf("no pair of nodes appears both ways; give {undirected} if each row holds both ways, or {directed} if it does not")
	}
	return nil
}

// hasMirroredCell is [listing.hasPairBothWays] for an array.
func hasMirroredCell(x *store.Tensor) bool {
	a, b, mirror := x.Nodes[0], x.Nodes[1], make([]int, len(x.Modes))
	for at, v := range x.Stored() {
		copy(mirror, at)
		if mirror[a], mirror[b] = at[b], at[a]; at[a] != at[b] && isNonzero(v) && isNonzero(x.At(mirror...)) {
			return true
		}
	}
	return false
}

// hasPairBothWays searches sorted cells for the mirror image of each below the diagonal.
// If none turns up soon, a filter of the cells above it spares most the search.
func (l *listing) hasPairBothWays() bool {
	index, values := l.cells.Index, l.cells.Values
	mirrored, from, to := l.mirrored(l.nodes), index[l.nodes[0]], index[l.nodes[1]]
	hasMirror := func(cell int) bool {
		mirror, found := sort.Find(len(values), func(other int) int {
			for k := range index {
				if d := mirrored[k][cell] - index[k][other]; d != 0 {
					return int(d)
				}
			}
			return 0
		})
		return found && isNonzero(values[mirror])
	}
	const early = 1 << 10 // searches, which settle most networks that have such pairs
	var above cellFilter
	searches := 0
	for cell, v := range values {
		if from[cell] <= to[cell] || !isNonzero(v) {
			continue
		}
		if searches++; searches == early {
			above = newCellFilter(index, func(cell int) bool { return from[cell] < to[cell] })
		}
		if (above == nil || above.mayHold(mirrored, cell)) && hasMirror(cell) {
			return true
		}
	}
	return false
}

// A cellFilter is a Bloom filter with three bits for a cell, all in one word.
type cellFilter []uint64

func newCellFilter(index [][]int32, holds func(cell int) bool) cellFilter {
	f := make(cellFilter, 1+len(index[0])/8)
	for cell := range index[0] {
		if holds(cell) {
			word, mask := f.bitsOf(index, cell)
			f[word] |= mask
		}
	}
	return f
}

func (f cellFilter) mayHold(index [][]int32, cell int) bool {
	word, mask := f.bitsOf(index, cell)
	return f[word]&mask == mask
}

func (f cellFilter) bitsOf(index [][]int32, cell int) (word, mask uint64) {
	const golden = 0x9e3779b97f4a7c15
	var hash uint64
	for _, nodes := range index {
		hash = (hash ^ hash>>32 + uint64(nodes[cell])) * golden
	}
	word, _ = bits.Mul64(hash, uint64(len(f)))
	return word, 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}
