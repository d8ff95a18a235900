// Package membership takes loadings to shares: the corners, each node's weights
// on them, their standard errors, and the test of two nodes.
package membership

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// findCorners is successive projection: take the longest row, project it out
// of all rows, and repeat.
func findCorners(ctx context.Context, u kernel.Matrix) []int {
	rest, pure := u.Transposed(), make([]int, u.Cols)
	lengths, ignored := make([]float64, u.Rows), make([]float64, u.Cols)
	for j := range pure {
		clear(lengths)
		kernel.Squares(ignored, lengths, rest.Tile())
		pure[j] = linalg.Largest(lengths, 1)
		corner := kernel.Over(mat.Col(nil, pure[j], rest.Dense()), 1, u.Cols)
		parts := linalg.Mul(ctx, corner, rest)
		floats.Scale(-1/lengths[pure[j]], corner.Data)
		kernel.MulT(rest, corner, parts.Tile())
	}
	return pure
}

// Weigher returns the matrix that takes a row of loadings to its weights on the
// pure nodes.
func Weigher(u *mat.Dense, pure []int) (toWeights kernel.Matrix, err error) {
	corners := mat.NewDense(len(pure), len(pure), nil)
	for j, i := range pure {
		corners.SetCol(j, u.RawRowView(i))
	}
	var inverse mat.Dense
	if err := inverse.Inverse(corners); err != nil {
		return kernel.Matrix{}, err
	}
	return kernel.From(&inverse), nil
}

// OntoSimplex moves a row to the nearest one that is non-negative and sums to 1.
func OntoSimplex(row []float64) {
	// The shift rises to its answer as the weights below it are left out.
	shift := math.Inf(-1)
	for {
		total, n := -1.0, 0.0
		for _, w := range row {
			if w > shift {
				total, n = total+w, n+1
			}
		}
		if total/n <= shift {
			break
		}
		shift = total / n
	}
	for j, w := range row {
		row[j] = max(w-shift, 0)
	}
}
