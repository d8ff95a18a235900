package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
)

// An Embedding gives each node a row, the same for all of a community but for noise.
type Embedding struct {
	Vectors   Matrix    // orthonormal columns
	Values    []float64 // singular values
	Converged bool
}

// Embed is DC-MASE up to its k-means: each layer's scaled eigenvectors, their
// rows of length 1, side by side; and of those the leading singular vectors.
func (g *Network) Embed(ctx context.Context, s Search) (Embedding, error) {
	return staged(ctx, g, s, "embedding", func() (Embedding, error) { return g.embedJointly(ctx, s) })
}

func (g *Network) embedJointly(ctx context.Context, s Search) (Embedding, error) {
	joined := kernel.NewMatrix(g.size(), len(g.layers)*s.K)
	part := func(l int) Matrix { return joined.Part(0, l*s.K, g.size(), s.K) }
	converged := make([]bool, len(g.layers))
	// The layers share their communities, so the first gives the rest a head
	// start. The second would rather start afresh than leave a thread idle.
	var guess Matrix
	guessed := make(chan struct{})
	err := parallel.With(ctx, len(g.layers), func(w *workspace, l int) {
		var start Matrix
		if l > 1 {
			<-guessed
			start = guess
		}
		converged[l] = g.layers[l].embed(ctx, w, part(l), s, start)
		if l == 0 {
			guess = blurred(part(0), s.Seed)
			team.Sum(g.team, guess.Data)
			close(guessed)
		}
		ontoSphere(ctx, part(l))
	})
	if err != nil {
		return Embedding{}, err
	}
	team.Sum(g.team, joined.Data)
	vectors, values, err := linalg.Leading(ctx, joined, linalg.Subspace{Rank: s.K})
	return Embedding{vectors, values, !team.Any(g.team, slices.Contains(converged, false))}, err
}

// embed writes to out the layer's eigenvectors of largest magnitude, each times
// the root of that magnitude. It reports whether they converged.
func (a *layer) embed(ctx context.Context, w *workspace, out Matrix, s Search, guess Matrix) bool {
	nodes := a.occupied()
	if len(nodes) == 0 {
		return true
	}
	core := a.among(nodes)
	if s.K = min(s.K, len(nodes)); len(nodes) < a.size() {
		guess = gathered(guess, nodes)
	}
	vectors, roots, converged := w.dominant(ctx, len(nodes), s, guess, func(c *Matrix, v Matrix) { core.multiply(ctx, c, v) })
	// A component holds a whole number of eigenvectors. If none, its rows are
	// the solver's error, which must not be scaled up to length 1.
	faint := core.faint(func(i int32) float64 { return floats.Dot(vectors.Row(int(i)), vectors.Row(int(i))) }, s.Tolerance)
	for place, i := range nodes {
		if !faint[place] {
			floats.MulTo(out.Row(int(i))[:s.K], vectors.Row(place), roots)
		}
	}
	return converged
}

// occupied lists the nodes that the solver must see: those with cells, or all
// if leaving the others out would save little.
func (a *layer) occupied() []int32 {
	all, busy := make([]int32, 0, a.size()), make([]int32, 0, a.size())
	for i := range int32(a.size()) {
		if all = append(all, i); a.starts[i] < a.starts[i+1] {
			busy = append(busy, i)
		}
	}
	if 4*len(busy) > 3*len(all) {
		return all
	}
	return busy
}

// gathered returns the given columns of m.
func gathered(m Matrix, columns []int32) Matrix {
	out := kernel.NewMatrix(m.Rows, len(columns))
	for i := range m.Rows {
		for place, j := range columns {
			out.Row(i)[place] = m.Row(i)[j]
		}
	}
	return out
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

// A workspace is memory that one thread reuses from solve to solve.
type workspace struct {
	solver        linalg.Solver
	in, half, out Matrix
}

// leading solves for the s.K greatest eigenvalues. The caller checks ctx.
func (w *workspace) leading(ctx context.Context, n int, s Search, guess Matrix, apply operator) *linalg.Solver {
	solver := &w.solver
	solver.Reset(linalg.Eigenproblem{Size: n, Count: s.K, Tolerance: s.Tolerance, MaxSteps: s.MaxSteps, Guess: guess, Seed: s.Seed})
	for first := true; first || !solver.Done() && ctx.Err() == nil; first = false {
		block := solver.Block()
		w.in.ResetAligned(n, block.Rows)
		kernel.Transpose(w.in, block)
		apply(&w.out, w.in)
		images := kernel.Over(w.in.Data, block.Rows, n)
		kernel.Transpose(images, w.out)
		solver.Step(images)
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
