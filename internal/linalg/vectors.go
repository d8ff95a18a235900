// Package linalg finds leading eigenvectors and singular vectors. Sets of long
// vectors are held as the rows of a matrix, which is how the kernels like them.
package linalg

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Matrix is the kernels' row-major matrix.
type Matrix = kernel.Matrix

// Sum adds in order. The rounding of gonum's floats.Sum depends on the slice's address.
func Sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}

// ScaleRows sets c to diag(scales) v.
func ScaleRows(c Matrix, scales []float64, v Matrix) {
	for i, scale := range scales {
		in, out := v.Data[i*v.Stride:][:v.Cols], c.Data[i*c.Stride:][:v.Cols]
		for j, x := range in {
			out[j] = scale * x
		}
	}
}

// Norm returns the length of v.
func Norm(v []float64) float64 { return math.Sqrt(floats.Dot(v, v)) }

func head(m Matrix, n int) Matrix { return m.Part(0, 0, n, m.Cols) }

// Clone returns a copy of m whose rows lie end to end.
func Clone(m Matrix) Matrix {
	c := kernel.NewMatrix(m.Rows, m.Cols)
	for i := range m.Rows {
		copy(c.Row(i), m.Row(i))
	}
	return c
}

// reject removes from each row of v its part in the span of the orthonormal rows of basis.
func reject(ctx context.Context, v, basis Matrix) {
	parts := Dots(ctx, v, basis)
	floats.Scale(-1, parts.Data)
	AddMul(ctx, v, parts, basis)
}

// extend makes rows n to end of m orthonormal to all before them, dropping those
// that add nothing to the span, and returns the number of orthonormal rows.
func extend(ctx context.Context, m Matrix, n, end int) int {
	for i := n; i < end; i++ {
		if norm := Norm(m.Row(i)); norm > 0 {
			floats.Scale(1/norm, m.Row(i))
		}
	}
	for range 2 { // Gram-Schmidt twice is orthogonal to rounding
		cancelled := false
		reject(ctx, m.Part(n, 0, end-n, m.Cols), head(m, n))
		kept := n
		for i := n; i < end; i++ {
			reject(ctx, m.Part(i, 0, 1, m.Cols), m.Part(n, 0, kept-n, m.Cols))
			if norm := Norm(m.Row(i)); norm > 1e-10 {
				floats.ScaleTo(m.Row(kept), 1/norm, m.Row(i))
				kept, cancelled = kept+1, cancelled || norm < 0.25
			}
		}
		if end = kept; !cancelled { // and once, if little was lost
			break
		}
	}
	return end
}

// complete fills rows n to end of m with random directions, orthonormal to all before them.
func complete(ctx context.Context, m Matrix, n, end int, seed uint64) {
	random := rand.New(rand.NewPCG(seed, uint64(m.Cols)))
	for n < end {
		for i := n; i < end; i++ {
			row := m.Row(i)
			for j := range row {
				row[j] = random.Float64() - 0.5
			}
		}
		n = extend(ctx, m, n, end)
	}
}

// FixSigns makes the largest entry of each row positive.
func FixSigns(m Matrix) {
	for i := range m.Rows {
		if row := m.Row(i); row[Largest(row, 1)] < 0 {
			floats.Scale(-1, row)
		}
	}
}

// FixColumnSigns makes the largest entry of each column positive.
func FixColumnSigns(m Matrix) {
	for j := range m.Cols {
		if column := m.Part(0, j, m.Rows, 1).Data; column[Largest(column, m.Stride)] < 0 {
			for i := 0; i < len(column); i += m.Stride {
				column[i] = -column[i]
			}
		}
	}
}

// Largest returns the index of the largest in size among every step-th value. Sizes equal
// but for rounding go to the first, so that the choice is the same on every machine.
func Largest(values []float64, step int) int {
	best, bar := 0, -1.0
	for i := 0; i < len(values); i += step {
		if size := math.Abs(values[i]); size > bar {
			best, bar = i, size*(1+1e-9)
		}
	}
	return best
}

// Sines returns the Frobenius norm of the sines of the angles between the
// orthonormal columns of u and the span of the orthonormal columns of v.
func Sines(ctx context.Context, u, v Matrix) float64 {
	const run = 256 // rows
	parts, bands := MulT(ctx, v, u), countBands(u.Rows, u.Rows*u.Cols*v.Cols)
	squares := make([]float64, bands)
	parallel.Shares(ctx, u.Rows, bands, func(i, from, end int) {
		var rest Matrix
		for ; from < end; from += run {
			n := min(run, end-from)
			rest.Resize(n, u.Cols)
			kernel.Residuals(rest, u.Part(from, 0, n, u.Cols).Tile(), v.Part(from, 0, n, v.Cols), parts, kernel.Loss{})
			squares[i] += floats.Dot(rest.Data, rest.Data)
		}
	})
	return math.Sqrt(Sum(squares))
}

// SumOfSquares adds up the squares of the values.
func SumOfSquares(values []float64) float64 { return floats.Dot(values, values) }

// ScaledRows returns a copy of m with each row times its scale.
func ScaledRows(m Matrix, by []float64) Matrix {
	scaled := kernel.NewMatrix(m.Rows, m.Cols)
	ScaleRows(scaled, by, m)
	return scaled
}

// Blank fills a row with NaN, which marks a node without data.
func Blank(row []float64) {
	for j := range row {
		row[j] = math.NaN()
	}
}

// Identity returns the identity matrix of order n.
func Identity(n int) Matrix {
	m := kernel.NewMatrix(n, n)
	for i := range n {
		m.Row(i)[i] = 1
	}
	return m
}

// Filled returns a copy of m with v in place of NaN.
func Filled(m Matrix, v float64) Matrix {
	m = Clone(m)
	for at, entry := range m.Data {
		if math.IsNaN(entry) {
			m.Data[at] = v
		}
	}
	return m
}

// ScaleColumns multiplies m by diag(scales), in place.
func ScaleColumns(m Matrix, scales []float64) {
	for i := range m.Rows {
		row := m.Row(i)
		for j, scale := range scales {
			row[j] *= scale
		}
	}
}
