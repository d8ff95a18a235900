package sbm

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// A pool is the sum of a network's layers. It is held as one layer where that
// is much quicker to multiply: where they overlap, or their rows are short.
// The columns of such a layer come in any order, and some weights may be 0.
type pool struct {
	terms []layer // of this process
	nodes int
	comm  comm.Communicator
}

// pooled leaves it to the caller to check ctx.
func (g *Network) pooled(ctx context.Context) pool {
	const rowCost = 8 // in cells
	layers, _ := g.own()
	p, n, cells := pool{layers, g.size(), g.comm}, g.size(), g.cells()
	merged := min(cells, n*n)
	if merged > math.MaxInt32 || cells+rowCost*n*len(layers) < 2*(merged+rowCost*n) {
		return p
	}
	// Each row gets room for as many cells as it could have.
	out := layer{starts: memory.Make[int32](n + 1)}
	for l := range layers {
		for i := range n {
			out.starts[i+1] = min(int32(n), out.starts[i+1]+layers[l].starts[i+1]-layers[l].starts[i])
		}
	}
	for i := range n {
		out.starts[i+1] += out.starts[i]
	}
	out.index, out.weights = memory.Make[int32](int(out.starts[n])), memory.Make[float64](int(out.starts[n]))
	parts := runs(n, cells)
	_ = parallel.With(ctx, parts, func(r *rowSum, run int) {
		for i, end := parallel.Share(n, parts, run); i < end; i++ {
			others, weights := out.row(i)
			for c, j := range r.add(layers, i) {
				others[c], weights[c] = j, r.take(j)
			}
		}
	})
	p.terms = []layer{out}
	return p
}

// A rowSum adds up one row of several layers.
type rowSum struct {
	sums []float64 // by column
	met  []int32
}

// add returns the columns in which row i has cells. The caller must take the sum of each.
func (r *rowSum) add(layers []layer, i int) []int32 {
	if r.sums == nil {
		r.sums, r.met = memory.Make[float64](layers[0].size()), make([]int32, layers[0].size()+1)
	}
	sums, met, count := r.sums, r.met, 0
	for l := range layers {
		others, weights := layers[l].row(i)
		for c, j := range others {
			before := sums[j]
			met[count], sums[j] = j, before+weights.at(c)
			if before == 0 && sums[j] != 0 {
				count++
			}
		}
	}
	return met[:count]
}

func (r *rowSum) take(j int32) (sum float64) {
	sum, r.sums[j] = r.sums[j], 0
	return sum
}

// multiply sets c to the sum times v. The caller checks ctx.
func (p *pool) multiply(ctx context.Context, c *Matrix, v Matrix) {
	multiplySum(ctx, c, p.terms, v)
	comm.Sum(p.comm, c.Data)
}

// squares returns the sum of the squares of the cells, of which none is a loop.
func (p *pool) squares(ctx context.Context) float64 {
	terms, copies := p.terms, 1.0
	if p.comm != nil {
		terms, copies = p.lowerByRows(), 2
	}
	total := make([]float64, 1)
	if len(terms) > 0 {
		total = sumRuns(ctx, p.nodes, cellsOf(terms), 1, func(r *rowSum, sums []float64, from, to int) {
			squares := 0.0
			for i := from; i < to; i++ {
				for _, j := range r.add(terms, i) {
					sum := r.take(j)
					squares += sum * sum
				}
			}
			sums[0] = copies * squares
		})
	}
	comm.Sum(p.comm, total)
	return total[0]
}

// lowerByRows returns layers with the same sum below the diagonal, of which this
// process has all the cells in some of the rows.
func (p *pool) lowerByRows() []layer {
	n, size := cellsOf(p.terms)/2, p.comm.Size()
	edges := store.Cells{Index: [][]int32{make([]int32, 0, n), make([]int32, 0, n)}, Values: make([]float64, 0, n)}
	for i := range p.nodes {
		for l := range p.terms {
			others, weights := p.terms[l].row(i)
			for c, j := range others {
				if int(j) < i {
					edges.Add([]int{i, int(j)}, weights.at(c))
				}
			}
		}
	}
	edges.Route(p.comm, func(edge int) int { return int(edges.Index[0][edge]) % size })

	// Each sender's cells come by rising row, and so make a layer as they lie.
	var layers []layer
	for from, rowOf := 0, edges.Index[0]; from < len(rowOf); {
		a, cell := layer{starts: make([]int32, p.nodes+1), index: edges.Index[1][from:], weights: edges.Values[from:]}, from
		for i := range int32(p.nodes) {
			for cell < len(rowOf) && rowOf[cell] == i {
				cell++
			}
			a.starts[i+1] = int32(cell - from)
		}
		a.index = a.index[:cell-from]
		layers, from = append(layers, a), cell
	}
	return layers
}
