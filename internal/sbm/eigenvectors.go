package sbm

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// An operator sets c to a symmetric matrix times v. Both have a row for each node.
// Its maker leaves it to the caller to check ctx.
type operator func(c *Matrix, v Matrix)

// A workspace is memory that one thread reuses from solve to solve.
type workspace struct {
	solver        linalg.Solver
	in, half, out Matrix
}

// leading solves for the s.K greatest eigenvalues. The caller checks ctx.
func (w *workspace) leading(ctx context.Context, n int, s Search, guess Matrix, apply operator) *linalg.Solver {
	solver := &w.solver
	solver.Reset(ctx, linalg.Eigenproblem{Size: n, Count: s.K, Tolerance: s.Tolerance, MaxSteps: s.MaxSteps, Guess: guess, Seed: s.Seed})
	for first := true; first || !solver.Done() && ctx.Err() == nil; first = false {
		block := solver.Block()
		w.in.ResetAligned(n, block.Rows)
		kernel.Transpose(w.in, block)
		apply(&w.out, w.in)
		images := kernel.Over(w.in.Data, block.Rows, n)
		kernel.Transpose(images, w.out)
		solver.Step(ctx, images)
	}
	return solver
}

// dominant returns, as columns, the s.K eigenvectors whose values have the largest
// magnitudes, and the roots of those. It works on the operator's square, which
// needs as many products but half as many of the solver's steps.
func (w *workspace) dominant(ctx context.Context, n int, s Search, guess Matrix, apply operator) (vectors Matrix, roots []float64, converged bool) {
	solver := w.leading(ctx, n, s, guess, func(c *Matrix, v Matrix) {
		apply(&w.half, v)
		apply(c, w.half)
	})
	// The images are one product further on, and their short rows far more accurate.
	roots = make([]float64, s.K)
	for j, square := range solver.Values {
		if image := solver.Images.Row(j); square > 1e-13*math.Abs(solver.Values[0]) {
			roots[j] = math.Sqrt(math.Sqrt(square))
			floats.Scale(1/square, image)
		} else {
			clear(image) // rounding
		}
	}
	return solver.Images.Transposed(), roots, solver.Converged
}

// blurred returns the columns of m as rows, each with noise of half its length.
// The noise keeps a solver from settling on a guess that is exact but not leading.
func blurred(m Matrix, seed uint64) Matrix {
	guess, random := m.Transposed(), rand.New(rand.NewPCG(seed, 0))
	for i := range guess.Rows {
		row := guess.Row(i)
		width := linalg.Norm(row) * math.Sqrt(3/float64(len(row)))
		for j := range row {
			row[j] += width * (random.Float64() - 0.5)
		}
	}
	return guess
}
