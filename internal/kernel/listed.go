package kernel

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// ResetPadded is [Matrix.Reset] with the rows filled up with zeros to whole strips.
// The loops of this file take only such matrices.
func (m *Matrix) ResetPadded(rows, cols int) {
	m.Reset(rows, FibreCols(cols))
	m.Cols = cols
}

// paddedAlike guards the loops, which run along whole strides.
func paddedAlike(first Matrix, others ...Matrix) {
	for _, m := range others {
		if m.Cols != first.Cols || m.Stride != FibreCols(m.Cols) || first.Stride != m.Stride {
			panic("kernel: rows are not padded alike")
		}
	}
}

// Sampled sets each cell of out to the product of its rows of a and b.
func Sampled(out []float64, a, b Factor) {
	paddedAlike(a.Matrix, b.Matrix)
	i, j := a.Index[:len(out)], b.Index[:len(out)]
	if vector != nil && len(out) > 0 {
		vector.sampled(len(out), &out[0], &i[0], &a.Data[0], &j[0], &b.Data[0], 8*a.Stride)
		return
	}
	for cell := range out {
		out[cell] = floats.Dot(a.Row(int(i[cell])), b.Row(int(j[cell])))
	}
}

// Exchange is the gradient of [Sampled]: each cell adds its value times its row
// of b to its row of toA, and its value times its row of a to its row of toB.
func Exchange(toA, toB Matrix, values []float64, a, b Factor) {
	paddedAlike(a.Matrix, b.Matrix, toA, toB)
	i, j := a.Index[:len(values)], b.Index[:len(values)]
	if vector != nil && len(values) > 0 {
		vector.exchange(len(values), &values[0], &i[0], &a.Data[0], &toA.Data[0], &j[0], &b.Data[0], &toB.Data[0], 8*a.Stride)
		return
	}
	for cell, v := range values {
		floats.AddScaled(toA.Row(int(i[cell])), v, b.Row(int(j[cell])))
		floats.AddScaled(toB.Row(int(j[cell])), v, a.Row(int(i[cell])))
	}
}

// Transform adds to the row of c that each of n cells names its row of a times m.
func Transform(n int, c, a Factor, m Matrix) {
	paddedAlike(c.Matrix, m)
	m.fits(a.Cols, c.Cols)
	i, j := c.Index[:n], a.Index[:n]
	if vector != nil && n > 0 {
		vector.transform(n, &i[0], &c.Data[0], 8*c.Stride, &j[0], &a.Data[0], 8*a.Stride, a.Cols, &m.Data[0])
		return
	}
	for cell := range n {
		for term, weight := range a.Row(int(j[cell])) {
			floats.AddScaled(c.Row(int(i[cell])), weight, m.Row(term))
		}
	}
}

// Bursts replaces each rate by scale (digamma(r + x) - digamma(r)), where r is scale times
// the rate, and x is the count, or 1 if that is more. The difference is
// the sum of 1/(r + i) for i under x, of which all terms but the first are taken as an integral.
func Bursts(rates, counts []float64, scale float64) {
	counts, done := counts[:len(rates)], 0
	if vector != nil && len(rates) >= 4 {
		done = len(rates) &^ 3
		vector.bursts(done, &rates[0], &counts[0], scale)
	}
	for cell := done; cell < len(rates); cell++ {
		r := scale * rates[cell]
		rates[cell] = scale * (1/r + math.Log1p((max(1, counts[cell])-1)/(r+0.5)))
	}
}
