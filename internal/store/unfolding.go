package store

import "github.com/tenmix/tenmix/internal/kernel"

// tileCells is the size of a tile: it stays in a core's own cache.
const tileCells = 32 << 10

// An unfolding sees a dense array, in place, as a matrix with a row for each
// node of some adjacent axes and a column for each fibre along them. Its columns
// are cut into strips, and a strip into tiles.
//
// In memory the array is batches by nodes by across. When across is 1 the axes
// are the last ones, and fibres are rows in memory; otherwise they are columns.
type unfolding struct {
	array                  *dense
	batches, nodes, across int
	width                  int // fibres in a strip
	depth                  int // nodes in a tile
}

// unfold returns the unfolding along the axes from first to just before end.
func (a *dense) unfold(first, end int) unfolding {
	u := unfolding{array: a, batches: product(a.sizes[:first]), nodes: product(a.sizes[first:end]), across: product(a.sizes[end:])}
	// A view's tile must fit in cache. Cells in place need no workspace, and are read faster in large tiles.
	const run, longRun, deep, few = 1024, 16 << 10, 512, 12
	switch {
	case u.lengthwise() && a.mapped != nil:
		u.depth = min(u.nodes, 2*run)
		u.width = tileCells / u.depth / few * few
	case u.lengthwise():
		u.depth = min(u.nodes, longRun)
		u.width = max(1, tileCells/u.depth/few) * few
	case a.mapped != nil:
		u.width = min(u.across, run)
		u.depth = min(u.nodes, tileCells/u.width&^15)
	default:
		u.width = min(u.across, 2*run)
		u.depth = min(u.nodes, max(deep, tileCells/u.width))
	}
	return u
}

func (u *unfolding) lengthwise() bool { return u.across == 1 }

func (u *unfolding) strips() int {
	if u.lengthwise() {
		return pieces(u.batches, u.width)
	}
	return u.batches * pieces(u.across, u.width)
}

// pieces is how many pieces of the given size cover n.
func pieces(n, size int) int { return (n + size - 1) / size }

// A strip is some fibres that lie side by side.
type strip struct {
	*unfolding
	scratch      *kernel.Matrix // for a view's tiles
	batch        int            // 0 if lengthwise
	first, count int            // of its fibres, within the batch
}

func (u *unfolding) strip(i int, scratch *kernel.Matrix) strip {
	if u.lengthwise() {
		return strip{u, scratch, 0, i * u.width, min(u.width, u.batches-i*u.width)}
	}
	perBatch := pieces(u.across, u.width)
	first := i % perBatch * u.width
	return strip{u, scratch, i / perBatch, first, min(u.width, u.across-first)}
}

// tile returns the strip's cells at n nodes from the given one, as they lie in memory.
func (s strip) tile(node, n int) kernel.Tile {
	if s.lengthwise() {
		return s.array.tile(s.scratch, s.first*s.nodes+node, s.count, n, s.nodes)
	}
	return s.array.tile(s.scratch, (s.batch*s.nodes+node)*s.across+s.first, n, s.count, s.across)
}

// gather adds w M to z, where M is the strip between two nodes.
func (s strip) gather(z, w kernel.Matrix, from, to int) {
	multiply := kernel.Mul
	if s.lengthwise() {
		multiply = kernel.Dots
	}
	for node := from; node < to; node += s.depth {
		n := min(s.depth, to-node)
		multiply(z, w.Part(0, node, w.Rows, n), s.tile(node, n))
	}
}

// gatherer is [strip.gather] for w'. A long w is copied only if fibres are rows in memory.
func (u *unfolding) gatherer(w kernel.Matrix) func(s strip, z kernel.Matrix, from, to int) {
	if u.lengthwise() {
		var rows kernel.Matrix
		rows.ResetAligned(w.Cols, w.Rows)
		kernel.Transpose(rows, w)
		return func(s strip, z kernel.Matrix, from, to int) { s.gather(z, rows, from, to) }
	}
	return func(s strip, z kernel.Matrix, from, to int) {
		for node := from; node < to; node += s.depth {
			n := min(s.depth, to-node)
			kernel.MulT(z, w.Part(node, 0, n, w.Cols), s.tile(node, n))
		}
	}
}

// spread adds z M' to w, where M is the strip.
func (s strip) spread(w, z kernel.Matrix) {
	multiply := kernel.Dots
	if s.lengthwise() {
		multiply = kernel.Mul
	}
	for node := 0; node < s.nodes; node += s.depth {
		n := min(s.depth, s.nodes-node)
		multiply(w.Part(0, node, w.Rows, n), z, s.tile(node, n))
	}
}
