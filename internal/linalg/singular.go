package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// A Subspace asks for the leading left singular vectors of a matrix.
type Subspace struct {
	Rank int
	// Intercept, if set, is a unit vector that must come first. The others are then
	// the leading ones of the matrix with the intercept projected out.
	Intercept []float64
	// Guess may hold columns near the answer.
	Guess Matrix
	// Tolerance bounds the residuals as a share of the values; 0 for 1e-12.
	Tolerance float64
}

// Leading returns the vectors that s asks for, as columns with fixed signs, and
// their singular values. Past the rank of y the values are 0 and the vectors arbitrary.
func Leading(ctx context.Context, y Matrix, s Subspace) (Matrix, []float64, error) {
	mix, values, ok := s.fromColumns(ctx, y)
	if !ok {
		return s.inRounds(ctx, y)
	}
	u := Mul(ctx, y, head(mix, y.Cols))
	if s.Intercept != nil {
		AddMul(ctx, u, kernel.Over(s.Intercept, y.Rows, 1), mix.Part(y.Cols, 0, 1, s.Rank))
	}
	FixColumnSigns(u)
	return u, values, ctx.Err()
}

// Values is [Leading] for the values alone.
func Values(ctx context.Context, y Matrix, s Subspace) (values []float64, err error) {
	_, values, ok := s.fromColumns(ctx, y)
	if !ok {
		_, values, err = s.inRounds(ctx, y)
	}
	return values, err
}

func (s Subspace) tolerance() float64 { return cmp.Or(s.Tolerance, 1e-12) }

// fromColumns serves a tall y without a copy. It returns the mix of y's columns,
// and in a last row of the intercept, that gives the vectors. It works through y' y,
// which squares their rounding, and gives up if that would exceed the tolerance.
func (s Subspace) fromColumns(ctx context.Context, y Matrix) (mix Matrix, values []float64, ok bool) {
	if y.Rows <= y.Cols || y.Cols < s.Rank || iterates(y, s.Rank) {
		return Matrix{}, nil, false
	}
	gram, mix, parts := MulT(ctx, y, y), kernel.NewMatrix(y.Cols+1, s.Rank), kernel.NewMatrix(1, y.Cols)
	floor := mat.Trace(gram.Dense()) * 1e-15 / min(s.tolerance(), 1e-9)
	if s.Intercept != nil {
		parts = MulT(ctx, kernel.Over(s.Intercept, y.Rows, 1), y)
		floats.Sub(gram.Data, MulT(ctx, parts, parts).Data)
		values, mix.Row(y.Cols)[0] = []float64{Norm(parts.Data)}, 1
	}
	squares, vectors := symmetricEigen(gram)
	for i, square := range squares[:s.Rank-len(values)] {
		if square <= floor {
			return Matrix{}, nil, false
		}
		column := slices.Concat(vectors.Row(i), []float64{-floats.Dot(parts.Data, vectors.Row(i))})
		floats.Scale(1/math.Sqrt(square), column)
		mix.Dense().SetCol(len(values), column)
		values = append(values, math.Sqrt(square))
	}
	return mix, values, true
}

// inRounds serves any y. It works through y y', which resolves only the directions
// within a factor of 1000 of the strongest to full accuracy. Weaker ones are
// found in further rounds, with the stronger taken out of y.
func (s Subspace) inRounds(ctx context.Context, y Matrix) (Matrix, []float64, error) {
	u, values, guess := kernel.NewMatrix(s.Rank, y.Rows), make([]float64, s.Rank), s.Guess.Transposed()
	found := 0
	if s.Intercept != nil {
		found = 1
		copy(u.Row(0), s.Intercept)
		values[0] = Norm(Mul(ctx, head(u, 1), y).Data)
	}
	for most := min(s.Rank, found+y.Cols); found < most; {
		if found > 0 {
			parts := Mul(ctx, head(u, found), y)
			floats.Scale(-1, parts.Data)
			y = Clone(y)
			AddMul(ctx, y, head(u, found).Transposed(), parts)
		}
		problem := Eigenproblem{
			Size: y.Rows, Count: most - found, Tolerance: s.tolerance(), MaxSteps: 200,
			Guess: guess.Part(found, 0, max(0, guess.Rows-found), y.Rows),
		}
		squares, vectors, err := gramEigen(ctx, y, problem)
		if err != nil {
			return Matrix{}, nil, err
		}
		end, rounding := found, 1e-14*slices.Max(values)
		for i, square := range squares {
			if square > 1e-6*squares[0] && math.Sqrt(square) > rounding {
				values[end] = math.Sqrt(square)
				copy(u.Row(end), vectors.Row(i))
				end++
			}
		}
		if end = extend(ctx, u, found, end); end == found {
			break
		}
		found = end
	}
	clear(values[found:])
	complete(ctx, u, found, s.Rank, 0)
	FixSigns(u)
	return u.Transposed(), values, nil
}

// gramEigen returns the leading eigenvalues of y y' and their vectors, as rows
// of any length. The matrix is formed only on a short side of y.
func gramEigen(ctx context.Context, y Matrix, p Eigenproblem) ([]float64, Matrix, error) {
	switch r := min(p.Count, y.Cols); {
	case iterates(y, r):
		s, err := Solve(ctx, p, func(block Matrix) Matrix { return Dots(ctx, Mul(ctx, block, y), y) })
		return s.Values, s.Vectors, err
	case y.Rows <= y.Cols:
		values, vectors := symmetricEigen(Dots(ctx, y, y))
		return values[:r], head(vectors, r), ctx.Err()
	default:
		values, vectors := symmetricEigen(MulT(ctx, y, y))
		return values[:r], Dots(ctx, head(vectors, r), y), ctx.Err()
	}
}

// iterates reports whether y's leading vectors are found faster by iteration than from a Gram matrix.
func iterates(y Matrix, rank int) bool {
	short, long := min(y.Rows, y.Cols), max(y.Rows, y.Cols)
	return short > max(40, 4*rank) && (short > 200 || short*short > long)
}

// Completed returns the orthonormal columns of u, which may be none, followed by
// random ones up to the given rank.
func Completed(ctx context.Context, u Matrix, rank int, seed uint64) Matrix {
	rows := kernel.NewMatrix(rank, u.Rows)
	copy(rows.Data, u.Transposed().Data)
	complete(ctx, rows, min(u.Cols, rank), rank, seed)
	return rows.Transposed()
}

// Beside returns the matrices side by side.
func Beside(parts ...Matrix) Matrix {
	if len(parts) == 1 {
		return parts[0]
	}
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	whole := kernel.NewMatrix(parts[0].Rows, cols)
	for i := range whole.Rows {
		row := whole.Row(i)[:0]
		for _, part := range parts {
			row = append(row, part.Row(i)...)
		}
	}
	return whole
}
