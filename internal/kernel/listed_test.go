package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

func TestListedLoopsMatchTheirTwins(t *testing.T) {
	for n := range 80 {
		cols, terms := 1+n%13, 1+n%6
		var want []float64
		eachSet(func() {
			random := rand.New(rand.NewPCG(uint64(n), 0))
			factor := func(rows, cols int) (f Factor) {
				f.ResetPadded(rows, cols)
				for c := range rows * cols {
					f.Row(c / cols)[c%cols] = float64(random.IntN(9) - 4)
				}
				for range n {
					f.Index = append(f.Index, random.Int32N(int32(rows)))
				}
				return f
			}
			a, b, toA, toB, thin := factor(5, cols), factor(9, cols), factor(5, cols), factor(9, cols), factor(7, terms)
			products := make([]float64, n+1) // the last is not to be written
			Sampled(products[:n], a, b)
			Exchange(toA.Matrix, toB.Matrix, products[:n], a, b)
			Transform(n, a, thin, factor(terms, cols).Matrix)
			if got := slices.Concat(products, toA.Data, toB.Data, a.Data); vector == nil {
				want = got
			} else if !slices.Equal(got, want) {
				t.Fatalf("%s, %d cells, %d columns:\n got %v\nwant %v", Name(), n, cols, got, want)
			}
		})
	}
}

func TestBurstsAreNearTheDigammas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	rates, counts := make([]float64, 1003), make([]float64, 1003)
	for c := range rates {
		rates[c], counts[c] = math.Exp(4*random.NormFloat64()), math.Ceil(math.Exp(4*random.NormFloat64()))
	}
	var twin []float64
	eachSet(func() {
		got := slices.Clone(rates)
		if Bursts(got, counts, 3); vector == nil {
			twin = got
		} else if !floats.EqualFunc(got, twin, func(a, b float64) bool { return math.Abs(a/b-1) < 1e-8 }) {
			t.Errorf("%s differs from plain Go", Name())
		}
		for c, rate := range rates {
			if want := 3 * (mathext.Digamma(3*rate+counts[c]) - mathext.Digamma(3*rate)); math.Abs(got[c]/want-1) > 0.015 {
				t.Fatalf("%s: a count of %g at rate %g gives %g, not %g", Name(), counts[c], rate, got[c], want)
			}
		}
	})
}
