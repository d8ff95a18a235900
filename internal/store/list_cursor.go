package store

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// An arranged is a low-rank tensor with its modes in a list's order and its rows
// padded, all in one stretch of memory. The core has a row for each combination
// of the layer's columns, which holds a matrix.
type arranged struct {
	core    kernel.Matrix
	factors []kernel.Matrix
	all     []float64
}

// over lays matrices of the same shapes over other memory.
func (a *arranged) over(memory []float64) *arranged {
	b := &arranged{core: a.core, factors: slices.Clone(a.factors), all: memory}
	b.core.Data, memory = memory[:len(a.core.Data)], memory[len(a.core.Data):]
	for place, factor := range a.factors {
		b.factors[place].Data, memory = memory[:len(factor.Data)], memory[len(factor.Data):]
	}
	return b
}

func (l *List) arrange(m *LowRank) *arranged {
	ranks, d := m.Ranks(), len(l.modes)
	width := ranks[l.modes[d-2]] * kernel.FibreCols(ranks[l.modes[d-1]])
	layers := len(m.Core) / ranks[l.modes[d-2]] / ranks[l.modes[d-1]]
	size := layers * width
	for k, factor := range m.Factors {
		size += factor.RawMatrix().Rows * kernel.FibreCols(ranks[k])
	}
	a := &arranged{all: kernel.NewMatrix(1, size).Data}
	a.core = kernel.Over(a.all[:layers*width], layers, width)
	rest := a.all[layers*width:]
	for _, k := range l.modes {
		from := kernel.From(m.Factors[k])
		factor := kernel.Matrix{Rows: from.Rows, Cols: from.Cols, Stride: kernel.FibreCols(from.Cols)}
		factor.Data, rest = rest[:factor.Rows*factor.Stride], rest[factor.Rows*factor.Stride:]
		factor.Dense().Copy(m.Factors[k])
		a.factors = append(a.factors, factor)
	}
	for cell, place := range l.corePlaces(ranks) {
		a.all[place] = m.Core[cell]
	}
	return a
}

// corePlaces returns where each cell of a core lies once it is arranged.
func (l *List) corePlaces(ranks []int) []int {
	steps, step := make([]int, len(ranks)), 1
	for place, k := range slices.Backward(l.modes) {
		if steps[k], step = step, step*ranks[k]; place == len(ranks)-1 {
			step = kernel.FibreCols(step)
		}
	}
	places := []int{0}
	for k, r := range ranks {
		longer := make([]int, 0, len(places)*r)
		for _, place := range places {
			for j := range r {
				longer = append(longer, place+j*steps[k])
			}
		}
		places = longer
	}
	return places
}

// restore undoes [List.arrange]. The factors keep a's memory.
func (l *List) restore(a *arranged) *LowRank {
	m := &LowRank{Factors: make([]*mat.Dense, len(l.modes))}
	for place, k := range l.modes {
		m.Factors[k] = a.factors[place].Dense()
	}
	for _, place := range l.corePlaces(m.Ranks()) {
		m.Core = append(m.Core, a.all[place])
	}
	return m
}

// counting and ones serve the kernels where a batch's fibres are taken in turn, as they are.
var counting, ones = func() (counting []int32, ones []float64) {
	for i := range int32(BatchCells) {
		counting, ones = append(counting, i), append(ones, 1)
	}
	return counting, ones
}()

// A listCursor is one thread's place in a list, and the low-rank tensor there.
type listCursor struct {
	batch
	model   *arranged
	at      []int32       // the layer that mix and matrix are of
	mix     []float64     // the Kronecker product of the layer's rows
	matrix  kernel.Matrix // the core contracted with them
	vectors kernel.Matrix // by fibre: the matrix contracted with its row
	fitted  [BatchCells]float64
}

func (c *listCursor) left() kernel.Factor {
	return kernel.Factor{Matrix: c.model.factors[len(c.layer)], Index: c.rows}
}

func (c *listCursor) right() kernel.Factor {
	return kernel.Factor{Matrix: c.model.factors[len(c.layer)+1], Index: c.columns}
}

func (c *listCursor) inLayer() bool { return c.mix != nil && slices.Equal(c.at, c.layer) }

// enter contracts the core for the batch's layer, and that for each of its fibres.
func (c *listCursor) enter() {
	if !c.inLayer() {
		c.at = append(c.at[:0], c.layer...)
		c.mix = c.kronecker(c.mix, -1, 0)
		c.contract(&c.matrix, c.mix)
	}
	c.transform(&c.vectors, c.matrix)
}

// kronecker multiplies out the layer's rows, with that of one place, if any, replaced by a unit vector.
func (c *listCursor) kronecker(mix []float64, place, unit int) []float64 {
	mix = append(mix[:0], 1)
	for k, node := range c.at {
		row, n := c.model.factors[k].Row(int(node)), len(mix)
		mix = slices.Grow(mix, n*len(row))[:n*len(row)]
		for i := n - 1; i >= 0; i-- {
			weight, part := mix[i], mix[i*len(row):][:len(row)]
			if k == place {
				clear(part)
				part[unit] = weight
			} else {
				floats.ScaleTo(part, weight, row)
			}
		}
	}
	return mix
}

func (c *listCursor) contract(matrix *kernel.Matrix, mix []float64) {
	matrix.ResetPadded(c.left().Cols, c.right().Cols)
	kernel.Mul(kernel.Over(matrix.Data, 1, c.model.core.Cols), kernel.Over(mix, 1, len(mix)), c.model.core.Tile())
}

func (c *listCursor) transform(vectors *kernel.Matrix, matrix kernel.Matrix) {
	vectors.ResetPadded(len(c.rows), matrix.Cols)
	kernel.Transform(len(c.rows), kernel.Factor{Matrix: *vectors, Index: counting}, c.left(), matrix)
}

// fit returns the low-rank tensor at the batch's cells.
func (c *listCursor) fit() []float64 {
	fitted := c.fitted[:len(c.values)]
	kernel.Sampled(fitted, kernel.Factor{Matrix: c.vectors, Index: c.fibres}, c.right())
	return fitted
}

// A gradientCursor takes weights on the cells back to the fibres, the layer and the core.
type gradientCursor struct {
	listCursor
	sums            *arranged
	byFibre         kernel.Matrix
	byLayer, turned kernel.Matrix // the gradient in the layer's matrix, and that matrix transposed
	byMix, other    []float64
}

// enter first settles the layer that it leaves.
func (c *gradientCursor) enter() {
	moves := !c.inLayer()
	if moves {
		c.leave()
	}
	if c.listCursor.enter(); moves {
		c.byLayer.ResetPadded(c.matrix.Rows, c.matrix.Cols)
		c.turned.ResetPadded(c.matrix.Cols, c.matrix.Rows)
		kernel.Transpose(c.turned, c.matrix)
	}
}

func (c *gradientCursor) add(weights []float64) {
	n, left := len(c.rows), c.left()
	c.byFibre.ResetPadded(n, c.matrix.Cols)
	kernel.Exchange(c.byFibre, c.sums.factors[len(c.layer)+1], weights, kernel.Factor{Matrix: c.vectors, Index: c.fibres}, c.right())
	byFibre := kernel.Factor{Matrix: c.byFibre, Index: counting}
	kernel.Transform(n, kernel.Factor{Matrix: c.sums.factors[len(c.layer)], Index: c.rows}, byFibre, c.turned)
	byFibre.Cols = byFibre.Stride
	kernel.Outer(kernel.Over(c.byLayer.Data, 1, c.model.core.Cols), []int32{0, int32(n)}, ones, left, byFibre)
}

// leave adds the layer's gradient to those of the core and of the layer's rows.
func (c *gradientCursor) leave() {
	if c.mix == nil {
		return
	}
	byLayer := kernel.Over(c.byLayer.Data, 1, c.model.core.Cols)
	kernel.MulT(c.sums.core, kernel.Over(c.mix, 1, len(c.mix)), byLayer.Tile())
	c.byMix = slices.Grow(c.byMix[:0], len(c.mix))[:len(c.mix)]
	clear(c.byMix)
	kernel.Dots(kernel.Over(c.byMix, 1, len(c.mix)), byLayer, c.model.core.Tile())
	for place, node := range c.at {
		row := c.sums.factors[place].Row(int(node))
		for j := range row {
			c.other = c.kronecker(c.other, place, j)
			row[j] += floats.Dot(c.other, c.byMix)
		}
	}
	c.mix = nil
}
