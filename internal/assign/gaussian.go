package assign

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/store"
)

// A Constraint is where a row may lie.
type Constraint int

// The constraints.
const (
	Free Constraint = iota
	Cone
	Simplex
	// Corners are hard blocks. The row that is returned holds the log-likelihood of each, times the variance.
	Corners
)

// Gaussian is least squares or, with a width, the pseudo-Huber loss whose score has the given mean slope.
type Gaussian struct{ Width, Slope float64 }

// maxSteps bounds those of Newton's method, which mostly takes under ten.
const maxSteps = 50

// Rows fits each node's row to its slice.
func (g Gaussian) Rows(ctx context.Context, s *Slices, fit *store.LowRank, c Constraint) (kernel.Matrix, error) {
	r := newRegression(s, fit, 1)
	normal := r.observed(ctx, r.moments, func(m *store.LowRank, k int) []float64 { return linalg.Pack(m.Moments(ctx, k)) })
	cells := r.list(ctx, func(v float64) (float64, bool) { return v, !math.IsNaN(v) })
	pulls := r.sums(ctx, cells, nil)
	for step := 0; r.err == nil; step++ {
		before := linalg.Clone(r.rows)
		r.err = membership.EachRun(ctx, r.rows.Rows, func(from, to int) {
			for i := from; i < to; i++ {
				c.solve(r.rows.Row(i), normal.Row(i), pulls.Row(i))
			}
		})
		if g.Width == 0 || step == maxSteps || floats.Distance(before.Data, r.rows.Data, 2) < 1e-6*linalg.Norm(r.rows.Data) {
			break
		}
		pulls = r.sums(ctx, cells, g.pseudoData)
	}
	if c == Corners {
		return r.finish(pulls)
	}
	return r.finish(r.rows)
}

func (g Gaussian) pseudoData(fitted, cells []float64) {
	for c, x := range cells {
		fitted[c] += kernel.Loss{Width: g.Width}.Of(x-fitted[c]) / g.Slope
	}
}

// solve minimises w' B w / 2 - b' w. For corners it leaves their scores in b.
func (c Constraint) solve(row []float64, normal linalg.Packed, b []float64) {
	switch c {
	case Free:
		factor := append(linalg.Packed(nil), normal...)
		factor.Factor(len(row), 0)
		factor.Solve(row[:copy(row, b)])
	case Corners:
		for j := range b {
			b[j] -= normal[pairing.Index(j, j)] / 2
		}
		clear(row)
		row[floats.MaxIdx(b)] = 1
	default:
		curvature := kernel.NewMatrix(len(row), len(row))
		normal.Unpack(curvature)
		membership.NewRowSolver(curvature, c == Simplex).Solve(row, b)
	}
}
