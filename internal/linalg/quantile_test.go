package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantileIsTheSortedValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 200; n++ {
		values := make([]float64, n)
		for i := range values {
			values[i] = []float64{random.NormFloat64(), float64(random.IntN(3)), math.Inf(1)}[random.IntN(1+n%3)]
		}
		sorted, share := slices.Sorted(slices.Values(values)), random.Float64()
		if got, want := Quantile(values, share), sorted[int(share*float64(n-1))]; got != want {
			t.Errorf("%d values, share %g: got %g, want %g", n, share, got, want)
		}
	}
}
