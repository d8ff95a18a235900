package sbm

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
	weights weights
	unit    float64 // what a weight of 1 stands for
	loops   bool    // some cells may lie on the diagonal
	// What measured finds, if there are weights:
	strengths []float64 // the degrees
	signed    bool      // some are negative
}

// weights are those of some cells, or nil if all are 1.
type weights []float64

func (w weights) at(cell int) float64 {
	if w == nil {
		return 1
	}
	return w[cell]
}

func (a *layer) size() int { return len(a.starts) - 1 }

func (a *layer) row(i int) (others []int32, w weights) {
	from, to := a.starts[i], a.starts[i+1]
	if a.weights != nil {
		w = a.weights[from:to]
	}
	return a.index[from:to], w
}

// addProduct adds to c as many rows of A v as it has, beginning at the given one.
func (a *layer) addProduct(c Matrix, first int, v Matrix) {
	kernel.Neighbours(c, a.starts[first:first+c.Rows+1], a.weights, kernel.Factor{Matrix: v, Index: a.index})
}

// multiply sets c to A v. The caller checks ctx.
func (a *layer) multiply(ctx context.Context, c *Matrix, v Matrix) {
	multiplySum(ctx, c, []layer{*a}, v)
}

// multiplySum sets c to the sum of some layers times v. The caller checks ctx.
func multiplySum(ctx context.Context, c *Matrix, layers []layer, v Matrix) {
	resize(c, v.Rows, v.Cols)
	eachRun(ctx, v.Rows, cellsOf(layers), func(from, to int) {
		part := cleared(*c, from, to)
		for l := range layers {
			layers[l].addProduct(part, from, v)
		}
	})
}

func cellsOf(layers []layer) (cells int) {
	for l := range layers {
		cells += len(layers[l].index)
	}
	return cells
}

// measured returns the layer ready for [layer.degree].
func (a layer) measured() layer {
	if a.weights == nil {
		return a
	}
	a.strengths = memory.Make[float64](a.size())
	for i := range a.strengths {
		_, weights := a.row(i)
		strength, signed := 0.0, a.signed
		for _, w := range weights {
			strength, signed = strength+math.Abs(w), signed || w < 0
		}
		a.strengths[i], a.signed = strength, signed
	}
	return a
}

// degree returns the sum of the magnitudes in row i.
func (a *layer) degree(i int) float64 {
	if a.weights == nil {
		return float64(a.starts[i+1] - a.starts[i])
	}
	return a.strengths[i]
}

func (a *layer) degrees() []float64 {
	degrees := make([]float64, a.size())
	for i := range degrees {
		degrees[i] = a.degree(i)
	}
	return degrees
}

// squares returns the sum of the weights' squares.
func (a *layer) squares() float64 {
	if a.weights == nil {
		return float64(len(a.index))
	}
	return floats.Dot(a.weights, a.weights)
}

// blank returns an empty layer like a, with room for its cells.
func (a *layer) blank() layer {
	out := layer{starts: memory.Make[int32](len(a.starts)), index: memory.Make[int32](len(a.index))[:0], unit: a.unit}
	if a.weights != nil {
		out.weights = memory.Make[float64](len(a.index))[:0]
	}
	return out
}

// appendCells adds some cells of b to the last row of a.
func (a *layer) appendCells(b *layer, from, to int32) {
	if a.index = append(a.index, b.index[from:to]...); b.weights != nil {
		a.weights = append(a.weights, b.weights[from:to]...)
	}
}

// withoutLoops returns a copy of the layer that has no cell on the diagonal.
func (a layer) withoutLoops() layer {
	out := a.blank()
	for i := range a.size() {
		others, _ := a.row(i)
		from := a.starts[i]
		if c, found := slices.BinarySearch(others, int32(i)); found {
			out.appendCells(&a, from, from+int32(c))
			from += int32(c) + 1
		}
		out.appendCells(&a, from, a.starts[i+1])
		out.starts[i+1] = int32(len(out.index))
	}
	return out
}

// filtered returns a copy of the layer with only the cells that keep accepts.
func (a layer) filtered(keep func(row int32, weight float64) bool) layer {
	out := a.blank()
	for i := range a.size() {
		others, weights := a.row(i)
		for c, j := range others {
			if keep(int32(i), weights.at(c)) {
				if out.index = append(out.index, j); weights != nil {
					out.weights = append(out.weights, weights[c])
				}
			}
		}
		out.starts[i+1] = int32(len(out.index))
	}
	out.loops = a.loops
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
	if a.loops {
		a = a.filtered(func(i int32, _ float64) bool { return places[i] >= 0 })
	}
	out := layer{starts: memory.Make[int32](len(nodes) + 1), index: memory.Make[int32](len(a.index)), weights: a.weights, unit: a.unit, loops: a.loops}
	for place, i := range nodes {
		out.starts[place+1] = a.starts[i+1]
	}
	for c, j := range a.index {
		out.index[c] = places[j]
	}
	return out
}
