package kernel

import "math/bits"

// outerHeight is the most columns of the first factor that the outer loop takes.
const outerHeight = 8

// A Factor gives each sparse cell a row of a thin matrix.
type Factor struct {
	Matrix
	Index []int32 // by cell
}

// Outer adds to row g of c the sum of value * (row of a ⊗ row of b) over the
// cells from starts[g] to starts[g+1]. The zero Factor, as a, stands for 1.
func Outer(c Matrix, starts []int32, values []float64, a, b Factor) {
	c.fits(len(starts)-1, max(a.Cols, 1)*b.Cols)
	end := int(starts[c.Rows])
	if end == int(starts[0]) {
		return
	}
	values, b.Index = values[:end], b.Index[:end]
	if vector == nil {
		outer(c, starts, values, a, b)
		return
	}
	l, height := vector.forWidth(b.Cols), 1
	if a.Cols > 0 {
		a.Index, height = a.Index[:end], evenly(a.Cols, outerHeight)
	} else {
		a.Index, a.Data = b.Index, b.Data // never read
	}
	for i := 0; i < max(a.Cols, 1); i += height {
		for j := 0; j < b.Cols; j += l.lanes {
			l.outer(min(height, a.Cols-i), &c.Data[i*b.Cols+j], 8*c.Stride, 8*b.Cols, &starts[0], c.Rows, &values[0],
				&a.Index[0], &a.Data[i], 8*a.Stride, &b.Index[0], &b.Data[j], 8*b.Stride, b.Cols-j)
		}
	}
}

func outer(c Matrix, starts []int32, values []float64, a, b Factor) {
	left := []float64{1}
	for g := range c.Rows {
		sums := c.Row(g)
		for cell := starts[g]; cell < starts[g+1]; cell++ {
			if a.Cols > 0 {
				left = a.Row(int(a.Index[cell]))
			}
			right := b.Row(int(b.Index[cell]))
			for i, u := range left {
				part, weight := sums[i*len(right):][:len(right)], u*values[cell]
				for j, v := range right {
					part[j] += weight * v
				}
			}
		}
	}
}

// A Span is the cells of one fibre: from its first to just past its last.
type Span [2]int32

// FibreCols returns the least number of columns, n or more, that [Fibres] takes.
func FibreCols(n int) int { return (n + 3) &^ 3 }

// Fibres adds H v to c, where H is the sum over the fibres f of f f' with its
// diagonal set to 0. Cell i of a fibre is its entry v.Index[i].
func Fibres(c Matrix, spans []Span, values []float64, v Factor) {
	c.fits(v.Rows, FibreCols(v.Cols))
	v.fits(c.Rows, c.Cols)
	if c.Stride != v.Stride {
		panic("kernel: mismatched strides")
	}
	if len(spans) == 0 {
		return
	}
	if vector == nil {
		fibres(c, spans, values, v)
		return
	}
	for j := 0; j < c.Cols; {
		l := vector.forWidth(c.Cols - j)
		l.fibres(&c.Data[j], &v.Data[j], 8*c.Stride, &spans[0][0], len(spans), &values[0], &v.Index[0])
		j += l.lanes
	}
}

func fibres(c Matrix, spans []Span, values []float64, v Factor) {
	sum := make([]float64, c.Cols)
	for _, span := range spans {
		clear(sum)
		for cell := span[0]; cell < span[1]; cell++ {
			for j, in := range v.Row(int(v.Index[cell])) {
				sum[j] += values[cell] * in
			}
		}
		for cell := span[0]; cell < span[1]; cell++ {
			out, value := c.Row(int(v.Index[cell])), values[cell]
			for j, in := range v.Row(int(v.Index[cell])) {
				out[j] += value * (sum[j] - value*in)
			}
		}
	}
}

// ResetAligned is [Matrix.Reset] with the rows padded so that they do not
// straddle cache lines, which halves the time of reading them at random.
func (m *Matrix) ResetAligned(rows, cols int) {
	stride := (cols + 7) &^ 7
	if cols <= 4 {
		stride = 1 << bits.Len(uint(cols-1))
	}
	m.Reset(rows, stride)
	m.Cols = cols
}

// Neighbours adds to row g of c the sum of value * (row of v) over the cells
// from starts[g] to starts[g+1]. Nil values stand for 1. It is [Outer] for one
// factor that is too long for the cache.
func Neighbours(c Matrix, starts []int32, values []float64, v Factor) {
	const ahead = 48 // cells
	c.fits(len(starts)-1, v.Cols)
	end := int(starts[c.Rows])
	if end == int(starts[0]) {
		return
	}
	index, next := v.Index[:end], v.Index
	if end+ahead <= len(next) {
		next = next[ahead:]
	}
	if vector == nil {
		neighbours(c, starts, values, v)
		return
	}
	l, height, first := vector.forWidth(v.Cols), 0, (*float64)(nil)
	if values != nil {
		height, first = 1, &values[:end][0]
	}
	for j := 0; j < v.Cols; j += l.lanes {
		l.neighbours(height, &c.Data[j], 8*c.Stride, &starts[0], c.Rows, first, &index[0], &next[0], &v.Data[j], 8*v.Stride, v.Cols-j)
	}
}

func neighbours(c Matrix, starts []int32, values []float64, v Factor) {
	for g := range c.Rows {
		sums, value := c.Row(g), 1.0
		for cell := starts[g]; cell < starts[g+1]; cell++ {
			if values != nil {
				value = values[cell]
			}
			for j, x := range v.Row(int(v.Index[cell])) {
				sums[j] += value * x
			}
		}
	}
}
