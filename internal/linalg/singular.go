package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
)

// Leading returns the r leading left singular vectors of y, as columns with
// fixed signs, and their singular values. Past the rank of y the values are 0 and
// the vectors arbitrary. guess may hold columns near the answer.
//
// It works through y y', which resolves only the directions within a factor of
// 1000 of the strongest to full accuracy. Weaker ones are found in further
// rounds, with the stronger taken out of y.
func Leading(ctx context.Context, y Matrix, r int, guess Matrix) (Matrix, []float64, error) {
	u, values := kernel.NewMatrix(r, y.Rows), make([]float64, r)
	found, most := 0, min(r, y.Cols)
	for found < most {
		if found > 0 {
			parts := Mul(head(u, found), y)
			floats.Scale(-1, parts.Data)
			y, guess = clone(y), Matrix{}
			kernel.MulT(y, head(u, found), parts.Tile())
		}
		squares, vectors, err := gramEigen(ctx, y, most-found, guess)
		if err != nil {
			return Matrix{}, nil, err
		}
		end, rounding := found, 1e-14*values[0]
		for i, square := range squares {
			if square > 1e-6*squares[0] && math.Sqrt(square) > rounding {
				values[end] = math.Sqrt(square)
				copy(u.Row(end), vectors.Row(i))
				end++
			}
		}
		if end = extend(u, found, end); end == found {
			break
		}
		found = end
	}
	clear(values[found:])
	complete(u, found, r, 0)
	FixSigns(u)
	return u.Transposed(), values, nil
}

// gramEigen returns the r leading eigenvalues of y y' and their vectors, as
// rows of any length. The matrix is formed only on a short side of y.
func gramEigen(ctx context.Context, y Matrix, r int, guess Matrix) ([]float64, Matrix, error) {
	switch short, long := min(y.Rows, y.Cols), max(y.Rows, y.Cols); {
	case short > max(40, 4*r) && (short > 200 || short*short > long):
		problem := Eigenproblem{Size: y.Rows, Count: r, Tolerance: 1e-10, MaxSteps: 200, Guess: guess.Transposed()}
		s, err := Solve(ctx, problem, func(block Matrix) Matrix { return Dots(Mul(block, y), y) })
		return s.Values, s.Vectors, err
	case y.Rows <= y.Cols:
		values, vectors := symmetricEigen(Dots(y, y), false)
		return values[:r], head(vectors, r), ctx.Err()
	default:
		values, vectors := symmetricEigen(MulT(y, y), false)
		return values[:r], Dots(head(vectors, r), y), ctx.Err()
	}
}
