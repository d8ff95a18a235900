package sbm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A sparse is a square matrix in compressed rows. Matrices may share their
// arrays, so only one that is being built is written to.
type sparse struct {
	starts  []int32 // row i is cells starts[i] to starts[i+1]
	index   []int32
	weights weights
}

// weights are those of some cells, or nil if all are 1.
type weights []float64

func (w weights) at(cell int) float64 {
	if w == nil {
		return 1
	}
	return w[cell]
}

// newSparse returns a matrix to add so many cells to, row by row.
func newSparse(rows, cells int) *sparse {
	return &sparse{starts: memory.Make[int32](rows + 1)[:1], index: memory.Make[int32](cells)[:0]}
}

func noEdges(size int) *sparse { return &sparse{starts: make([]int32, size+1)} }

// add puts a cell in the open row, unless its weight is 0.
func (a *sparse) add(j int32, w float64) {
	if w == 0 {
		return
	}
	if a.weights == nil && w != 1 {
		a.weights = memory.Make[float64](max(1, cap(a.index)))[:len(a.index)]
		floats.AddConst(1, a.weights)
	}
	if a.index = append(a.index, j); a.weights != nil {
		a.weights = append(a.weights, w)
	}
}

func (a *sparse) endRow() { a.starts = append(a.starts, int32(len(a.index))) }

func (a *sparse) size() int { return len(a.starts) - 1 }

func (a *sparse) row(i int) (others []int32, w weights) {
	from, to := a.starts[i], a.starts[i+1]
	if a.weights != nil {
		w = a.weights[from:to]
	}
	return a.index[from:to], w
}

// loops counts the cells on the diagonal. Columns must rise, as those of a layer do.
func (a *sparse) loops() (count int) {
	for i := range a.size() {
		others, _ := a.row(i)
		if _, found := slices.BinarySearch(others, int32(i)); found {
			count++
		}
	}
	return count
}

func (a *sparse) equals(b *sparse) bool {
	return slices.Equal(a.starts, b.starts) && slices.Equal(a.index, b.index) && slices.Equal(a.weights, b.weights)
}

// squares returns the sum of the weights' squares.
func (a *sparse) squares() float64 {
	if a.weights == nil {
		return float64(len(a.index))
	}
	return linalg.SumOfSquares(a.weights)
}

// volume returns the sum of the weights.
func (a *sparse) volume() float64 {
	if a.weights == nil {
		return float64(len(a.index))
	}
	return linalg.Sum(a.weights)
}

// quantile is that of the magnitudes, from a sample.
func (a *sparse) quantile(share float64) float64 {
	const sampled = 512
	if len(a.weights) == 0 {
		return 1
	}
	sample := make([]float64, 0, sampled)
	for run := range slices.Chunk(a.weights, 1+len(a.weights)/sampled) {
		sample = append(sample, math.Abs(run[0]))
	}
	return linalg.Quantile(sample, share)
}

// addProduct adds to c as many rows of A v as it has, beginning at the given one.
func (a *sparse) addProduct(c Matrix, first int, v Matrix) {
	kernel.Neighbours(c, a.starts[first:first+c.Rows+1], a.weights, kernel.Factor{Matrix: v, Index: a.index})
}

// multiply sets c to A v. The caller checks ctx.
func (a *sparse) multiply(ctx context.Context, c *Matrix, v Matrix) {
	resize(c, v.Rows, v.Cols)
	eachRun(ctx, v.Rows, len(a.index), func(from, to int) { a.addProduct(cleared(*c, from, to), from, v) })
}

// degrees returns the sum of the magnitudes in each row.
func (a *sparse) degrees() []float64 {
	degrees := memory.Make[float64](a.size())
	for i := range degrees {
		others, weights := a.row(i)
		if weights == nil {
			degrees[i] = float64(len(others))
		}
		for _, w := range weights {
			degrees[i] += math.Abs(w)
		}
	}
	return degrees
}

// mapped returns the matrix with f of each cell in its place.
func (a *sparse) mapped(f func(i, j int32, w float64) float64) *sparse {
	out := newSparse(a.size(), len(a.index))
	for i := range a.size() {
		others, weights := a.row(i)
		for c, j := range others {
			out.add(j, f(int32(i), j, weights.at(c)))
		}
		out.endRow()
	}
	return out
}

// zipped returns f of a and b wherever either has a cell. Their columns must rise.
func zipped(a, b *sparse, f func(i, j int32, x, y float64) float64) *sparse {
	out := newSparse(a.size(), len(a.index)+len(b.index))
	for i := range int32(a.size()) {
		p, pEnd, q, qEnd := int(a.starts[i]), int(a.starts[i+1]), int(b.starts[i]), int(b.starts[i+1])
		for p < pEnd || q < qEnd {
			var j int32
			var x, y float64
			inA := q == qEnd || p < pEnd && a.index[p] <= b.index[q]
			if inA {
				j, x, p = a.index[p], a.weights.at(p), p+1
			}
			if q < qEnd && (!inA || b.index[q] == j) {
				j, y, q = b.index[q], b.weights.at(q), q+1
			}
			out.add(j, f(i, j, x, y))
		}
		out.endRow()
	}
	return out
}

// transposed is a counting sort of the cells by column.
func (a *sparse) transposed() *sparse {
	out := &sparse{starts: memory.Make[int32](len(a.starts)), index: memory.Make[int32](len(a.index))}
	if a.weights != nil {
		out.weights = memory.Make[float64](len(a.index))
	}
	ends, first := out.starts[1:], int32(0)
	for _, j := range a.index {
		ends[j]++
	}
	for j, cells := range ends { // each row ends at its start, until it is filled
		ends[j], first = first, first+cells
	}
	for i := range ends {
		others, weights := a.row(i)
		for c, j := range others {
			cell := ends[j]
			if ends[j], out.index[cell] = cell+1, int32(i); weights != nil {
				out.weights[cell] = weights[c]
			}
		}
	}
	return out
}

// among returns the matrix on the given nodes, which rise.
func (a *sparse) among(nodes []int32) *sparse {
	if len(nodes) == a.size() {
		return a
	}
	places, out := slices.Repeat([]int32{-1}, a.size()), newSparse(len(nodes), len(a.index))
	for place, i := range nodes {
		places[i] = int32(place)
	}
	for _, i := range nodes {
		others, weights := a.row(int(i))
		for c, j := range others {
			if places[j] >= 0 {
				out.add(places[j], weights.at(c))
			}
		}
		out.endRow()
	}
	return out
}

// A rowSum adds up positive weights by column, at a cost that does not grow with the number of columns.
type rowSum struct {
	sums []float64
	met  []int32 // the columns with a sum
}

// reset empties the sums, and makes room for so many columns.
func (r *rowSum) reset(columns int) {
	for _, j := range r.met {
		r.sums[j] = 0
	}
	if r.met = r.met[:0]; len(r.sums) < columns {
		r.sums, r.met = memory.Make[float64](columns), memory.Make[int32](columns + 1)[:0]
	}
}

func (r *rowSum) add(j int32, w float64) {
	// Whether a column is new is too irregular to predict, so that takes no branch.
	met, count := r.met[:len(r.met)+1], len(r.met)
	if met[count] = j; math.Float64bits(r.sums[j]) == 0 {
		count++
	}
	r.met, r.sums[j] = r.met[:count], r.sums[j]+w
}

// largest returns the column with the greatest sum, or -1 if none has any.
func (r *rowSum) largest() int {
	if len(r.met) == 0 {
		return -1
	}
	return int(slices.MaxFunc(r.met, func(a, b int32) int { return cmp.Compare(r.sums[a], r.sums[b]) }))
}

// summedRows returns the matrix whose rows are the sums that fill makes, of so many
// cells in all. Their columns come in any order.
func summedRows(ctx context.Context, rows, cells int, fill func(row *rowSum, i int)) *sparse {
	type worker struct {
		row   rowSum
		piece sparse
	}
	out, parts := newSparse(rows, int(min(float64(cells), float64(rows)*float64(rows)))), runs(rows, cells)
	out.weights = memory.Make[float64](cap(out.index))[:0]
	_ = parallel.Ordered(context.WithoutCancel(ctx), parts,
		func(w *worker, run int) {
			p := &w.piece
			p.starts, p.index, p.weights = p.starts[:0], p.index[:0], p.weights[:0]
			for i, end := parallel.Share(rows, parts, run); i < end; i++ {
				w.row.reset(rows)
				fill(&w.row, i)
				for _, j := range w.row.met {
					p.index, p.weights = append(p.index, j), append(p.weights, w.row.sums[j])
				}
				p.endRow()
			}
		},
		func(w *worker, _ int) {
			for _, end := range w.piece.starts {
				out.starts = append(out.starts, int32(len(out.index))+end)
			}
			out.index, out.weights = append(out.index, w.piece.index...), append(out.weights, w.piece.weights...)
		})
	return out
}

// sum adds up matrices of one size. Its columns come in any order.
func sum(ctx context.Context, size int, parts []*sparse) *sparse {
	if len(parts) == 1 {
		return parts[0]
	}
	cells := 0
	for _, a := range parts {
		cells += len(a.index)
	}
	return summedRows(ctx, size, cells, func(row *rowSum, i int) {
		for _, a := range parts {
			others, weights := a.row(i)
			for cell, j := range others {
				row.add(j, weights.at(cell))
			}
		}
	})
}

// components numbers the connected parts of a symmetric matrix.
func (a *sparse) components() (parts []int, count int) {
	parts = slices.Repeat([]int{-1}, a.size())
	var queue []int32
	for root := range parts {
		if parts[root] >= 0 {
			continue
		}
		parts[root], queue = count, append(queue[:0], int32(root))
		for next := 0; next < len(queue); next++ {
			others, _ := a.row(int(queue[next]))
			for _, j := range others {
				if parts[j] < 0 {
					parts[j], queue = count, append(queue, j)
				}
			}
		}
		count++
	}
	return parts, count
}
