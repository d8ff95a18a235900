package network

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/memory"
)

// A layer is a square matrix in compressed rows, each with rising columns.
// Layers may share their arrays, so only one that is being built is written to.
type layer struct {
	starts  []int32 // row i is cells starts[i] to starts[i+1]
	index   []int32
	weights []float64
	unit    float64 // what a weight of 1 stands for
	binary  bool    // all weights are 1
}

func (a *layer) size() int { return len(a.starts) - 1 }

func (a *layer) row(i int) (others []int32, weights []float64) {
	from, to := a.starts[i], a.starts[i+1]
	return a.index[from:to], a.weights[from:to]
}

// lower returns the cells of row i that lie before the diagonal, and the weight on it.
func (a *layer) lower(i int) (others []int32, weights []float64, loop float64) {
	others, weights = a.row(i)
	end := 0
	for end < len(others) && int(others[end]) < i {
		end++
	}
	if end < len(others) && int(others[end]) == i {
		loop = weights[end]
	}
	return others[:end], weights[:end], loop
}

// addProduct adds to c as many rows of A v as it has, beginning at the given one.
func (a *layer) addProduct(c Matrix, first int, v Matrix) {
	weights := a.weights
	if a.binary {
		weights = nil
	}
	kernel.Neighbours(c, a.starts[first:first+c.Rows+1], weights, kernel.Factor{Matrix: v, Index: a.index})
}

// multiply sets c to A v. The caller checks ctx.
func (a *layer) multiply(ctx context.Context, c *Matrix, v Matrix) {
	c.ResetAligned(v.Rows, v.Cols)
	eachRun(ctx, v.Rows, len(a.index), func(from, to int) { a.addProduct(rows(*c, from, to), from, v) })
}

// degrees returns the sum of the magnitudes in each row.
func (a *layer) degrees() []float64 {
	degrees := make([]float64, a.size())
	for i := range degrees {
		_, weights := a.row(i)
		degree := float64(len(weights))
		if !a.binary {
			degree = 0
			for _, w := range weights {
				degree += math.Abs(w)
			}
		}
		degrees[i] = degree
	}
	return degrees
}

// squares returns the sum of the weights' squares.
func (a *layer) squares() float64 {
	if a.binary {
		return float64(len(a.weights))
	}
	return floats.Dot(a.weights, a.weights)
}

// reserve and place are the halves of a counting sort. At first starts[i+2]
// counts the cells of row i; when all are placed, starts has one entry to spare.
func (a *layer) reserve() {
	for i := 1; i < len(a.starts); i++ {
		a.starts[i] += a.starts[i-1]
	}
	cells := int(a.starts[len(a.starts)-1])
	a.index, a.weights = reused(a.index, cells), reused(a.weights, cells)
}

// reused returns n entries of any value, on old memory if that is large enough.
func reused[T int32 | float64](old []T, n int) []T {
	if cap(old) < n {
		return memory.Make[T](n + n/64)[:n] // the next layer may be a little larger
	}
	return old[:n]
}

func (a *layer) place(i int, j int32, weight float64) {
	cell := a.starts[i+1]
	a.index[cell], a.weights[cell] = j, weight
	a.starts[i+1]++
}

// normalise makes the largest magnitude 1, which keeps powers of the layer in range.
func (a *layer) normalise() {
	a.unit = 0
	for _, w := range a.weights {
		if math.Abs(w) > a.unit {
			a.unit = math.Abs(w)
		}
	}
	for c := 0; a.unit != 1 && c < len(a.weights); c++ {
		a.weights[c] /= a.unit
	}
}

// mirror reports whether the layer is symmetric but for the rounding of single
// precision, and evens that out. Either way A + A' is left as it was.
func (a *layer) mirror() bool {
	const rounding = 1e-6
	next := slices.Clone(a.starts) // each row's first cell not yet met from its mirror
	for i := range int32(a.size()) {
		for cell := a.starts[i]; cell < a.starts[i+1]; cell++ {
			j := a.index[cell]
			twin := next[j]
			if next[j]++; twin == a.starts[j+1] || a.index[twin] != i {
				return false
			}
			v, w := a.weights[cell], a.weights[twin]
			if math.Abs(v-w) > rounding {
				return false
			}
			a.weights[cell], a.weights[twin] = (v+w)/2, (v+w)/2
		}
	}
	return true
}

// setTransposed makes a the transpose of b, on its old memory if that is large enough.
func (a *layer) setTransposed(b *layer) {
	a.starts = make([]int32, b.size()+2)
	for _, j := range b.index {
		a.starts[j+2]++
	}
	a.reserve()
	for i := range b.size() {
		others, weights := b.row(i)
		for c, j := range others {
			a.place(int(j), int32(i), weights[c])
		}
	}
	a.starts = a.starts[:len(b.starts)]
}

// plus returns A + B in the unit of A, with its weights in room.
func (a *layer) plus(b *layer, room []float64) layer {
	starts, index := memory.Make[int32](len(a.starts)), memory.Make[int32](len(a.index)+len(b.index))
	var p, q, end int32
	for i := 1; i < len(starts); i++ {
		pEnd, qEnd := a.starts[i], b.starts[i]
		for ; p < pEnd || q < qEnd; end++ {
			switch {
			case q == qEnd || p < pEnd && a.index[p] < b.index[q]:
				index[end], room[end] = a.index[p], a.weights[p]
				p++
			case p == pEnd || b.index[q] < a.index[p]:
				index[end], room[end] = b.index[q], b.weights[q]
				q++
			default:
				index[end], room[end] = a.index[p], a.weights[p]+b.weights[q]
				p, q = p+1, q+1
			}
		}
		starts[i] = end
	}
	return layer{starts: starts, index: index[:end], weights: room[:end], unit: a.unit}
}

// filtered returns the layer with only the cells that keep accepts.
func (a layer) filtered(keep func(i, j int32, weight float64) bool) layer {
	out := a
	out.starts, out.index = memory.Make[int32](len(a.starts)), memory.Make[int32](len(a.index))[:0]
	if !a.binary {
		out.weights = memory.Make[float64](len(a.index))[:0]
	}
	for i := range a.size() {
		others, weights := a.row(i)
		for c, j := range others {
			if keep(int32(i), j, weights[c]) {
				if out.index = append(out.index, j); !a.binary {
					out.weights = append(out.weights, weights[c])
				}
			}
		}
		out.starts[i+1] = int32(len(out.index))
	}
	out.weights = out.weights[:len(out.index)]
	return out
}

// among returns the layer on the given nodes, which have no edge to any other.
func (a layer) among(nodes []int32) layer {
	if len(nodes) == a.size() {
		return a
	}
	places := slices.Repeat([]int32{-1}, a.size())
	for place, i := range nodes {
		places[i] = int32(place)
	}
	a = a.filtered(func(i, _ int32, _ float64) bool { return places[i] >= 0 })
	for c, j := range a.index {
		a.index[c] = places[j]
	}
	starts := make([]int32, len(nodes)+1)
	for place, i := range nodes {
		starts[place+1] = a.starts[i+1]
	}
	a.starts = starts
	return a
}

// faint marks the nodes of each connected component whose masses sum to no more
// than least. The search of any other ends as soon as that is plain.
func (a *layer) faint(mass func(node int32) float64, least float64) []bool {
	faint, seen := make([]bool, a.size()), make([]int32, a.size()) // by which search, from 1
	var queue []int32
	for root := range int32(a.size()) {
		if seen[root] != 0 {
			continue
		}
		seen[root], queue = root+1, append(queue[:0], root)
		held := mass(root)
		for next := 0; next < len(queue) && held <= least; next++ {
			others, _ := a.row(int(queue[next]))
			for c := 0; c < len(others) && held <= least; c++ {
				switch j := others[c]; seen[j] {
				case 0:
					seen[j], queue, held = root+1, append(queue, j), held+mass(j)
				case root + 1:
				default: // an earlier search ended here, unfinished
					held = math.Inf(1)
				}
			}
		}
		for _, i := range queue {
			faint[i] = held <= least
		}
	}
	return faint
}
