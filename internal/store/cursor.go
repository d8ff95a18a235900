package store

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// cursorCells is how many cells a cursor is given at a time.
const cursorCells = 1024

// At returns the cell at the given node of each mode.
func (m *LowRank) At(index ...int) float64 {
	cells := Cells{Index: make([][]int32, len(index))}
	cells.Add(index, 0)
	m.Fill(parallel.Serial, cells.Values, cells.Index)
	return cells.Values[0]
}

// Fill sets values to the cells whose nodes are listed, mode by mode, in index.
// It is fastest if they are sorted.
func (m *LowRank) Fill(ctx context.Context, values []float64, index [][]int32) {
	_ = parallel.With(context.WithoutCancel(ctx), pieces(len(values), cursorCells), func(c *cursor, task int) { // too brief to need cancelling
		from, own := task*cursorCells, slices.Clone(index)
		for k := range own {
			own[k] = own[k][from:]
		}
		c.fill(m, 0, values[from:min(len(values), from+cursorCells)], own)
	})
}

// A cursor finds cells of one [LowRank], with its modes in one order. It keeps the
// core contracted with the leading modes' rows, so cells in sorted order cost little.
type cursor struct {
	factors []kernel.Matrix
	nodes   []int32
	partial [][]float64 // the core with the first 0, 1, ... modes contracted

	rows, weights kernel.Matrix
}

// begin orders the modes k, k+1, ..., k-1.
func (c *cursor) begin(m *LowRank, k int) {
	ranks := m.Ranks()
	core := kernel.Over(m.Core, product(ranks[:k]), product(ranks[k:])).Transposed()
	c.partial, c.nodes = [][]float64{core.Data}, slices.Repeat([]int32{-1}, len(ranks))
	for level, factor := range slices.Concat(m.Factors[k:], m.Factors[:k]) {
		c.factors = append(c.factors, kernel.From(factor))
		c.partial = append(c.partial, make([]float64, len(c.partial[level])/c.factors[level].Cols))
	}
}

// fill is [LowRank.Fill] for cells sorted from mode k on. They go in runs
// that differ only in the last two modes, for which the rest of the core is a matrix.
func (c *cursor) fill(m *LowRank, k int, values []float64, index [][]int32) {
	if c.factors == nil {
		c.begin(m, k)
	}
	index = slices.Concat(index[k:], index[:k])
	leading := len(index) - 2
	for from, to := 0, 0; from < len(values); from = to {
		moved := false
		to = len(values)
		for level, nodes := range index[:leading] {
			if moved = moved || nodes[from] != c.nodes[level]; moved {
				c.move(level, nodes[from])
			}
			end := from + 1
			for end < to && nodes[end] == nodes[from] {
				end++
			}
			to = end
		}
		c.run(values[from:to], index[leading][from:to], index[leading+1][from:to])
	}
}

// move goes to a node of the mode at the given level. Later levels must follow.
func (c *cursor) move(level int, node int32) {
	c.nodes[level] = node
	to, row := c.partial[level+1], c.factors[level].Row(int(node))
	clear(to)
	kernel.Mul(kernel.Over(to, 1, len(to)), kernel.Over(row, 1, len(row)), kernel.Over(c.partial[level], len(row), len(to)).Tile())
}

// run sets each value to its row of the last factor but one, times the matrix, times its row of the last.
func (c *cursor) run(values []float64, is, js []int32) {
	level := len(c.factors) - 2
	u, v := c.factors[level], c.factors[level+1]
	c.rows.Resize(len(values), u.Cols)
	rows, n := c.rows.Data, 0
	for cell, i := range is {
		if cell == 0 || i != is[cell-1] {
			for a, x := range u.Data[int(i)*u.Stride:][:u.Cols] {
				rows[n*u.Cols+a] = x
			}
			n++
		}
	}
	c.weights.Reset(n, v.Cols)
	kernel.Mul(c.weights, kernel.Over(rows, n, u.Cols), kernel.Over(c.partial[level], u.Cols, v.Cols).Tile())
	weights := c.weights.Data
	for cell, j := range js {
		if cell > 0 && is[cell] != is[cell-1] {
			weights = weights[v.Cols:]
		}
		sum := 0.0
		for b, x := range v.Data[int(j)*v.Stride:][:v.Cols] {
			sum += x * weights[b]
		}
		values[cell] = sum
	}
}
