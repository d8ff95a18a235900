package store

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A LowRank is a tensor given as a small core times a factor in each mode.
type LowRank struct {
	Core    []float64    // the last mode runs fastest
	Factors []*mat.Dense // a row for each node, a column for each index of the core
}

// Constant returns the tensor whose cells all equal v. Its factors have length 1.
func Constant(shape []int, v float64) *LowRank {
	m := &LowRank{Core: []float64{v * math.Sqrt(dims.Volume(shape))}}
	for _, p := range shape {
		m.Factors = append(m.Factors, mat.NewDense(p, 1, slices.Repeat([]float64{1 / math.Sqrt(float64(p))}, p)))
	}
	return m
}

// Ranks returns the shape of the core.
func (m *LowRank) Ranks() []int {
	ranks := make([]int, len(m.Factors))
	for k, factor := range m.Factors {
		_, ranks[k] = factor.Dims()
	}
	return ranks
}

func (m *LowRank) core() *dense { return rowMajor(m.Core, m.Ranks()) }

// Unfold returns the core's unfolding along mode k, with a [Projector]'s columns.
func (m *LowRank) Unfold(k int) *mat.Dense { return m.core().matrix(parallel.Serial, k).Dense() }

// Fold sets the core from its unfolding along mode k.
func (m *LowRank) Fold(k int, unfolding *mat.Dense) {
	s, across := kernel.From(unfolding), product(m.Ranks()[k+1:])
	m.Core = make([]float64, s.Rows*s.Cols)
	for run := range len(m.Core) / across {
		copy(m.Core[run*across:][:across], s.Row(run % s.Rows)[run/s.Rows*across:])
	}
}

// times replaces axis k of a small float64 array by its products with the rows of w.
func (a *dense) times(ctx context.Context, axis int, w kernel.Matrix) *dense {
	return a.timesIn(ctx, new(kernel.Matrix), axis, w)
}

func (a *dense) timesIn(ctx context.Context, memory *kernel.Matrix, axis int, w kernel.Matrix) *dense {
	out := &dense{sizes: slices.Clone(a.sizes), modes: a.modes}
	out.sizes[axis] = w.Rows
	batches, n, across := product(a.sizes[:axis]), a.sizes[axis], product(a.sizes[axis+1:])
	if across == 1 {
		linalg.SetMul(ctx, memory, kernel.Over(a.values.F64, batches, n), w.Transposed())
		out.values.F64 = memory.Data
		return out
	}
	memory.Resize(batches*w.Rows, across)
	for b := range batches {
		part := memory.Part(b*w.Rows, 0, w.Rows, across)
		linalg.SetMul(ctx, &part, w, kernel.Over(a.values.F64[b*n*across:], n, across))
	}
	out.values.F64 = memory.Data
	return out
}

// Values multiplies the tensor out. The last mode runs fastest.
func (m *LowRank) Values(ctx context.Context) []float64 {
	a := m.core()
	for k, factor := range m.Factors {
		a = a.times(ctx, k, kernel.From(factor))
	}
	return a.values.F64
}

// In returns the part of m that lies in the span of orthonormal factors, in their terms.
func (m *LowRank) In(ctx context.Context, factors []*mat.Dense) *LowRank {
	return &LowRank{Core: m.overlaps(ctx, factors, -1).values.F64, Factors: slices.Clone(factors)}
}

// overlaps contracts each mode but k with its factor. Mode k stays an index of the core.
func (m *LowRank) overlaps(ctx context.Context, factors []*mat.Dense, k int) *dense {
	a := m.core()
	for axis, factor := range factors {
		if axis != k {
			a = a.times(ctx, axis, linalg.MulT(ctx, kernel.From(factor), kernel.From(m.Factors[axis])))
		}
	}
	return a
}

// AddProjection adds to y what a [Projector] of m would return.
func (m *LowRank) AddProjection(ctx context.Context, y *mat.Dense, factors []*mat.Dense, k int) {
	linalg.AddMul(ctx, kernel.From(y), kernel.From(m.Factors[k]), m.overlaps(ctx, factors, k).matrix(ctx, k))
}

// squares returns the sum of squares of each slice of mode k.
func (m *LowRank) squares(ctx context.Context, k int) []float64 {
	u := kernel.From(m.Factors[k])
	weighed := linalg.Mul(ctx, u, m.Moments(ctx, k))
	sums := make([]float64, u.Rows)
	for i := range sums {
		sums[i] = floats.Dot(weighed.Row(i), u.Row(i))
	}
	return sums
}

// Gradient returns that of the sum over all cells of m times other, in m's core and in each of its factors.
func (m *LowRank) Gradient(ctx context.Context, other *LowRank) *LowRank {
	g := other.In(ctx, m.Factors)
	for k := range g.Factors {
		g.Factors[k] = m.FactorGradient(ctx, other, k).Dense()
	}
	return g
}

// FactorGradient is the part of [LowRank.Gradient] for one factor.
func (m *LowRank) FactorGradient(ctx context.Context, other *LowRank, k int) kernel.Matrix {
	through := linalg.Dots(ctx, other.overlaps(ctx, m.Factors, k).matrix(ctx, k), m.core().matrix(ctx, k))
	return linalg.Mul(ctx, kernel.From(other.Factors[k]), through)
}

// Moments returns the sum of z z' over the cells of a slice of mode k, where z is the gradient of m in the slice's row.
func (m *LowRank) Moments(ctx context.Context, k int) kernel.Matrix {
	return linalg.Dots(ctx, m.overlaps(ctx, m.Factors, k).matrix(ctx, k), m.core().matrix(ctx, k))
}

// AddScaled adds a multiple of other's core to m's, and likewise for each factor.
func (m *LowRank) AddScaled(by float64, other *LowRank) {
	floats.AddScaled(m.Core, by, other.Core)
	for k, factor := range m.Factors {
		for i := range factor.RawMatrix().Rows {
			floats.AddScaled(factor.RawRowView(i), by, other.Factors[k].RawRowView(i))
		}
	}
}
