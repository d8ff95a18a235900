package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Packed is a small symmetric matrix, held as its entries (0,0), (0,1), (1,1), (0,2), ...
// Each node has its own, so these methods work in place and allocate nothing.
type Packed []float64

func (a Packed) row(i int) []float64 { return a[i*(i+1)/2:][:i+1] }

// Factor replaces a, of order n, by the Cholesky factor of a + ridge I. A
// direction with next to no weight is given a little, so that it always succeeds.
func (a Packed) Factor(n int, ridge float64) {
	for i := range n {
		row := a.row(i)
		diagonal := row[i] + ridge
		for j := range i {
			above := a.row(j)
			for k, v := range above[:j] {
				row[j] -= v * row[k]
			}
			row[j] /= above[j]
			row[i] -= row[j] * row[j]
		}
		row[i] = math.Sqrt(max(row[i]+ridge, 1e-13*diagonal, 1e-300))
	}
}

// Solve replaces b by the solution for the matrix whose factor is a.
func (a Packed) Solve(b []float64) {
	for i := range b {
		row := a.row(i)
		for k, v := range row[:i] {
			b[i] -= v * b[k]
		}
		b[i] /= row[i]
	}
	for i := len(b) - 1; i >= 0; i-- {
		row := a.row(i)
		b[i] /= row[i]
		for k, v := range row[:i] {
			b[k] -= v * b[i]
		}
	}
}

// Times sets y to a x.
func (a Packed) Times(y, x []float64) {
	clear(y)
	for i, u := range x {
		row := a.row(i)
		for j, v := range row[:i] {
			y[j] += v * u
			y[i] += v * x[j]
		}
		y[i] += row[i] * u
	}
}

// Transform sets a to l b l'. scratch has the length of l's rows.
func (a Packed) Transform(l Matrix, b Packed, scratch []float64) {
	for i := range l.Rows {
		b.Times(scratch, l.Row(i))
		for j := range i + 1 {
			a.row(i)[j] = floats.Dot(l.Row(j), scratch)
		}
	}
}

// Pack returns a symmetric matrix, packed.
func Pack(m Matrix) (a Packed) {
	for i := range m.Rows {
		a = append(a, m.Row(i)[:i+1]...)
	}
	return a
}

// Unpack writes a into a square matrix.
func (a Packed) Unpack(m Matrix) {
	for i := range m.Rows {
		for j, v := range a.row(i) {
			m.Row(i)[j], m.Row(j)[i] = v, v
		}
	}
}
