package linalg

import (
	"context"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

func orthonormal(rows, cols int, seed uint64) Matrix {
	m := kernel.NewMatrix(rows, cols)
	complete(context.Background(), m, 0, rows, seed)
	return m
}

// compose returns left' diag(values) right.
func compose(left Matrix, values []float64, right Matrix) Matrix {
	scaled := Clone(left)
	for i, v := range values {
		floats.Scale(v, scaled.Row(i))
	}
	return MulT(context.Background(), scaled, right)
}

func TestSolverFindsKnownPairs(t *testing.T) {
	for _, n := range []int{6, 13, 25, 200} {
		values := make([]float64, n)
		copy(values, []float64{-9, 5, 5, 5})
		for i := 4; i < n; i++ {
			values[i] = 4.5 * math.Cos(float64(i))
		}
		vectors := orthonormal(n, n, 7)
		a := compose(vectors, values, vectors)
		p := Eigenproblem{Size: n, Count: 3, Tolerance: 1e-10, MaxSteps: 200}
		s, err := Solve(t.Context(), p, func(block Matrix) Matrix { return Mul(t.Context(), block, a) })
		if err != nil || !s.Converged || !floats.EqualApprox(s.Values, values[1:4], 1e-9) {
			t.Errorf("size %d: values %v, converged %t, error %v; want %v", n, s.Values, s.Converged, err, values[1:4])
		}
		if d := Sines(t.Context(), s.Vectors.Transposed(), vectors.Part(1, 0, p.Count, n).Transposed()); d > 1e-8 {
			t.Errorf("size %d: vectors are %g from the truth", n, d)
		}
	}
}

func TestLeadingResolvesWideRangesAndLowRanks(t *testing.T) {
	for _, size := range [][2]int{{300, 9}, {9, 300}, {120, 90}, {5, 5}} {
		for _, values := range [][]float64{{4, 3, 2, 1.5, 1}, {1e9, 3e4, 2, 1, 0.1}, {2, 1, 0, 0, 0}, {0, 0, 0, 0, 0}} {
			t.Run(fmt.Sprint(size, values), func(t *testing.T) {
				left := orthonormal(5, size[0], 1)
				u, got, err := Leading(t.Context(), compose(left, values, orthonormal(5, size[1], 2)), Subspace{Rank: 4})
				rounding := 1e-13 * values[0]
				if err != nil || floats.Distance(got, values[:4], 2) > rounding {
					t.Fatalf("values %v, error %v", got, err)
				}
				if !mat.EqualApprox(MulT(t.Context(), u, u).Dense(), mat.NewDiagDense(4, []float64{1, 1, 1, 1}), 1e-13) {
					t.Error("the vectors are not orthonormal")
				}
				for i, v := range values[:4] {
					if d := Sines(t.Context(), left.Part(i, 0, 1, size[0]).Transposed(), u); v > 0 && d > 1e-9+rounding/v {
						t.Errorf("vector %d is %g from the truth", i, d)
					}
				}
			})
		}
	}
}

func TestProductsCutAlongAnySideMatchGonum(t *testing.T) {
	for _, size := range [][3]int{{20_000, 9, 7}, {9, 20_000, 7}, {9, 7, 20_000}} {
		draw := func(rows, cols int) Matrix {
			m := kernel.NewMatrix(rows, cols)
			for i := range m.Data {
				m.Data[i] = float64(i*i%17 - 8) // whole numbers add up exactly in any order
			}
			return m
		}
		a, b, used := draw(size[0], size[1]), draw(size[1], size[2]), draw(size[0], size[2])
		var want mat.Dense
		want.Mul(a.Dense(), b.Dense())
		SetMul(t.Context(), &used, a, b)
		for name, got := range map[string]Matrix{"SetMul": used, "MulT": MulT(t.Context(), a.Transposed(), b), "Dots": Dots(t.Context(), a, b.Transposed())} {
			if !mat.Equal(got.Dense(), &want) {
				t.Errorf("%s of the sizes %v is wrong", name, size)
			}
		}
	}
}
