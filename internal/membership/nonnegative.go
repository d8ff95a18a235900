package membership

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
)

// A RowSolver minimises w' B w / 2 - b' w over the weights w that are not negative
// and, in a simplex, sum to 1. It guesses which are 0, solves for the others, and mends the guess.
type RowSolver struct {
	curvature kernel.Matrix
	simplex   bool
	lift      float64 // added to all of B, which in a simplex changes nothing but makes it definite

	free    []int
	factor  linalg.Packed
	w, ones []float64
}

// NewRowSolver returns one for the given B.
func NewRowSolver(curvature kernel.Matrix, simplex bool) *RowSolver {
	r := curvature.Rows
	s := &RowSolver{curvature: curvature, simplex: simplex, factor: make(linalg.Packed, pairing.Count(r)), w: make([]float64, r), ones: make([]float64, r)}
	if simplex {
		s.lift = mat.Trace(curvature.Dense())/float64(r) + math.SmallestNonzeroFloat64
	}
	return s
}

// Solve takes its guess from the signs in row, and leaves the answer there.
func (s *RowSolver) Solve(row, b []float64) {
	s.free = s.free[:0]
	for j, w := range row {
		if w > 0 {
			s.free = append(s.free, j)
		}
	}
	if len(s.free) == 0 {
		s.free = append(s.free, floats.MaxIdx(row))
	}
	for range 4 * len(row) { // more changes than that are a cycle among equal answers
		w, multiplier := s.solveFree(b)
		if len(w) > 0 && slices.Min(w) < 0 {
			lowest := floats.MinIdx(w)
			s.free = slices.Delete(s.free, lowest, lowest+1)
			continue
		}
		clear(row)
		for place, j := range s.free {
			row[j] = w[place]
		}
		wanted, pull := -1, 0.0
		for j, v := range b {
			if slope := v + multiplier - floats.Dot(s.curvature.Row(j), row); slope > pull+1e-12*math.Abs(v) && !slices.Contains(s.free, j) {
				wanted, pull = j, slope
			}
		}
		if wanted < 0 {
			return
		}
		s.free = append(s.free, wanted)
	}
}

// solveFree returns the best weights among the free ones, and the Lagrange multiplier of their sum.
func (s *RowSolver) solveFree(b []float64) (w []float64, multiplier float64) {
	n := len(s.free)
	w, ones := s.w[:n], s.ones[:n]
	for p, j := range s.free {
		for q, k := range s.free[:p+1] {
			s.factor[pairing.Index(q, p)] = s.curvature.Row(j)[k] + s.lift
		}
		w[p], ones[p] = b[j]+s.lift, 1
	}
	s.factor.Factor(n, 0)
	if s.factor.Solve(w); s.simplex {
		s.factor.Solve(ones)
		multiplier = (1 - linalg.Sum(w)) / linalg.Sum(ones)
		floats.AddScaled(w, multiplier, ones)
	}
	return w, multiplier
}
