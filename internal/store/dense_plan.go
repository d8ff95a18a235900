package store

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
)

// A run is some adjacent axes, contracted at once with the Kronecker product
// of their factors. Short axes are best taken together.
type run struct{ first, end int }

const longestRun = 4096 // nodes

// plan picks the cheapest run to contract next, or an empty one if only mode k
// is left whole. A contraction to keep has its cost shared by the updates it serves.
func (t partial) plan(factors []*mat.Dense, k int, keep bool) run {
	const largeResult = 4 << 20 // cells
	best, least, d := run{}, math.Inf(1), len(factors)
	for first := range d {
		nodes, width, served := 1.0, 1.0, d
		for axis := first; axis < d; axis++ {
			m := t.modes[axis]
			nodes *= float64(t.sizes[axis])
			if m == k || t.applied[m] != nil || axis > first && nodes > longestRun {
				break
			}
			width *= float64(factors[m].RawMatrix().Cols)
			served = min(served, (m-k+d)%d)
			cost, shrink := contractionCost(nodes, width, dims.Volume(t.sizes[axis+1:])), width/nodes
			if keep {
				cost /= float64(served)
			}
			if isLast := axis-first == d-2; !isLast && shrink*dims.Volume(t.sizes) > largeResult && shrink > 1.0/8 {
				cost += 20 * shrink // it would be a copy of the array in all but name
			}
			if cost < least {
				best, least = run{first, axis + 1}, cost
			}
		}
	}
	return best
}

// contractionCost estimates the time for each cell, in units of a read from
// memory, to bring nodes down to width, where across cells lie between nodes.
func contractionCost(nodes, width, across float64) float64 {
	const productsPerRead = 10
	rows := 1 + 24/nodes // short rows in memory leave vectors part empty
	if across > 1 {
		rows = 1 + 8/across + 600/(nodes*across*width)
	}
	return max(1, rows*width/productsPerRead) + 4*width/nodes
}

// leavesMuch reports whether a contraction's result would be too large a part of
// an array that is itself too large for memory.
func (t partial) leavesMuch(r run, factors []*mat.Dense) bool {
	const trifle, part = 4 << 20, 1.0 / 64
	cells := dims.Volume(t.sizes)
	left := cells / dims.Volume(t.sizes[r.first:r.end])
	for _, m := range t.modes[r.first:r.end] {
		left *= float64(factors[m].RawMatrix().Cols)
	}
	return left > max(trifle, part*cells)
}
