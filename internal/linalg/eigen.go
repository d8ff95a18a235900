package linalg

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// An Eigenproblem asks for the eigenpairs of greatest value of a symmetric operator.
type Eigenproblem struct {
	Size, Count int
	// Tolerance bounds each pair's residual, as a share of its value.
	Tolerance float64
	MaxSteps  int
	// Guess may hold, as rows, vectors to start from.
	Guess Matrix
	Seed  uint64
}

// A Solver solves an [Eigenproblem] by block Lanczos with thick restarts. Its
// block is wider than the count asked for, so repeated eigenvalues are found.
// The caller applies the operator, which lets several solvers share a pass:
//
//	for !s.Done() { s.Step(apply(s.Block())) }
type Solver struct {
	Eigenproblem
	// Values and Vectors (as rows) are the best pairs so far, and Images the
	// operator applied to Vectors. The next step overwrites them.
	Values          []float64
	Vectors, Images Matrix
	Converged       bool

	workspace
	known, next  int // rows known to next of basis are the block to apply
	width, steps int
}

type workspace struct {
	basis, image Matrix // the first known rows of image are the operator on those of basis
	projected    Matrix // the operator within the basis
	best, mapped Matrix // the best vectors within the basis, and the operator on them
}

// NewSolver returns a solver at its first block.
func NewSolver(ctx context.Context, p Eigenproblem) *Solver {
	s := new(Solver)
	s.Reset(ctx, p)
	return s
}

// Reset puts the solver at the first block of another problem, on its old memory.
func (s *Solver) Reset(ctx context.Context, p Eigenproblem) {
	*s = Solver{Eigenproblem: p, workspace: s.workspace, width: min(p.Count+1, p.Size)}
	if p.Size <= 2*s.width { // one step on the whole space is cheaper than several
		s.width = p.Size
	}
	room := min(p.Size, max(4*s.width, 24))
	s.basis.Resize(room+s.width, p.Size)
	s.image.Resize(room, p.Size)
	s.projected.Reset(room, room)
	guessed := min(p.Guess.Rows, s.width)
	for i := range guessed {
		copy(s.basis.Row(i), p.Guess.Row(i))
	}
	complete(ctx, s.basis, extend(ctx, s.basis, 0, guessed), s.width, p.Seed)
	s.next = s.width
}

// Solve runs a solver to its end. apply returns the image of each row of its block.
func Solve(ctx context.Context, p Eigenproblem, apply func(block Matrix) Matrix) (*Solver, error) {
	s := NewSolver(ctx, p)
	for !s.Done() && ctx.Err() == nil {
		s.Step(ctx, apply(s.Block()))
	}
	return s, ctx.Err()
}

// Done reports whether the solver has converged or run out of steps.
func (s *Solver) Done() bool { return s.Converged || s.steps >= s.MaxSteps }

// Block returns, as rows, the vectors to apply the operator to next.
func (s *Solver) Block() Matrix { return s.basis.Part(s.known, 0, s.next-s.known, s.Size) }

// Step takes the image of the last block.
func (s *Solver) Step(ctx context.Context, images Matrix) {
	s.steps++
	n := s.next
	products := Dots(ctx, images, head(s.basis, n))
	for i := s.known; i < n; i++ {
		copy(s.image.Row(i), images.Row(i-s.known))
		for j, v := range products.Row(i - s.known)[:i+1] {
			s.projected.Row(j)[i] = v
		}
	}
	values, mix := symmetricEigen(s.projected.Part(0, 0, n, n))

	keep := s.width
	restart := n+s.width > s.image.Rows && s.image.Rows < s.Size
	if restart {
		keep = s.image.Rows / 2
	}
	s.best.Reset(keep, s.Size)
	s.mapped.Reset(keep, s.Size)
	vectors, mapped := s.best, s.mapped
	kernel.Mul(vectors, head(mix, keep), head(s.basis, n).Tile())
	kernel.Mul(mapped, head(mix, keep), head(s.image, n).Tile())
	s.Values, s.Vectors, s.Images = values[:s.Count], head(vectors, s.Count), head(mapped, s.Count)
	if restart {
		n = keep
		copy(s.basis.Data, vectors.Data)
		copy(s.image.Data, mapped.Data)
		clear(s.projected.Data)
		for i := range n {
			s.projected.Row(i)[i] = values[i]
		}
	}

	// The residuals of the pairs still open are the next block.
	rounding := 1e-14 * max(slices.Max(values), -slices.Min(values))
	open, end := false, n
	for i := range s.width {
		residual := floats.AddScaledTo(s.basis.Row(end), mapped.Row(i), -values[i], vectors.Row(i))
		if Norm(residual) > s.Tolerance*math.Abs(values[i])+rounding {
			open = open || i < s.Count
			end++
		}
	}
	if open {
		s.known, s.next = n, min(extend(ctx, s.basis, n, end), s.image.Rows)
	}
	s.Converged = !open || s.next == n
}

// symmetricEigen decomposes the finite matrix whose upper triangle is a. It
// returns the values in falling order, and their vectors as rows.
func symmetricEigen(a Matrix) ([]float64, Matrix) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(a.Rows, Clone(a).Data), true) {
		panic("linalg: no eigenvalues of a matrix that should be finite")
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	values, vectors := eigen.Values(nil), kernel.NewMatrix(a.Rows, a.Rows)
	slices.Reverse(values)
	for i := range a.Rows {
		mat.Col(vectors.Row(i), a.Rows-1-i, &columns)
	}
	return values, vectors
}
