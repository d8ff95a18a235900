package sbm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// rows returns a run of the rows of m.
func rows(m Matrix, from, to int) Matrix { return m.Part(from, 0, to-from, m.Cols) }

// cleared sets a run of the rows of m to 0, and returns it. A run that is cleared
// just before it is summed into is still in the cache.
func cleared(m Matrix, from, to int) Matrix {
	part := rows(m, from, to)
	clear(part.Data)
	return part
}

// resize gives m a size and aligned rows, with any values.
func resize(m *Matrix, rows, cols int) {
	if m.Rows != rows || m.Cols != cols {
		m.ResetAligned(rows, cols)
	}
}

// ontoSphere scales each row to length 1. One that is shorter than 1e-9 of the
// longest is rounding, and becomes 0.
func ontoSphere(ctx context.Context, m Matrix) {
	squares := make([]float64, m.Rows)
	eachRun(ctx, m.Rows, m.Rows*m.Cols, func(from, to int) {
		for i := from; i < to; i++ {
			squares[i] = square(m.Row(i))
		}
	})
	least := 1e-18 * floats.Max(squares)
	eachRun(ctx, m.Rows, m.Rows*m.Cols, func(from, to int) {
		for i := from; i < to; i++ {
			toUnitLength(m.Row(i), squares[i], least)
		}
	})
}

func square(row []float64) (square float64) {
	for _, v := range row {
		square += v * v
	}
	return square
}

// toUnitLength makes a row 0 instead if its square is not above the least.
func toUnitLength(row []float64, square, least float64) {
	scale := 0.0
	if square > least {
		scale = 1 / math.Sqrt(square)
	}
	for j := range row {
		row[j] *= scale
	}
}
