package tenmix_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

var oddDraws = flag.Int("odd", 300, "how many odd tensors to fit")

// oddTensor draws what no model describes: tiny, lopsided, nearly empty, nearly
// constant, full of gaps or of one huge cell.
func oddTensor(random *rand.Rand) *tensor.Tensor {
	shape := make([]int, 2+random.IntN(3))
	n := 1
	for k := range shape {
		shape[k] = []int{1, 2, 3, 5, 9, 24}[random.IntN(8-len(shape))]
	}
	tied := random.IntN(4) == 0
	if tied {
		shape[1] = shape[0]
	}
	for _, p := range shape {
		n *= p
	}
	value := []func() float64{
		random.NormFloat64,
		func() float64 { return 1 },
		func() float64 { return float64(random.IntN(3)) },
		func() float64 { return math.Exp(6 * random.NormFloat64()) },
		func() float64 { return 1e9 + random.Float64() },
	}[random.IntN(5)]
	zeros, gaps := []float64{0, 0, 0.5, 0.95}[random.IntN(4)], []float64{0, 0, 0.1, 0.8}[random.IntN(4)]
	values := make([]float64, n)
	for c := range values {
		if random.Float64() < gaps {
			values[c] = math.NaN()
		} else if random.Float64() >= zeros {
			values[c] = value()
		}
	}
	x := dense(shape, values)
	if tied {
		x.Nodes = []int{0, 1}
	}
	if storage := random.IntN(3); storage < 2 {
		return sparse(x, tensor.Absent(storage), nil)
	}
	return x
}

// checkWellFormed fails if a number is not finite, other than in a row that a warning explains.
func checkWellFormed(fit *tenmix.Fit) error {
	finite := func(values ...float64) bool { return math.Abs(floats.Sum(values)) < math.Inf(1) }
	if !finite(fit.Core.Values...) || !(0 <= fit.Explained && fit.Explained <= 1) {
		return fmt.Errorf("core %v explains %v", fit.Core.Values, fit.Explained)
	}
	for _, m := range fit.Modes {
		if !finite(m.Spectrum...) || !finite(m.NoiseEdge) {
			return fmt.Errorf("spectrum %v, edge %v", m.Spectrum, m.NoiseEdge)
		}
		for i := range m.Labels {
			sound := true
			if m.Memberships != nil {
				row := m.Memberships.RawRowView(i)
				sound = math.Abs(floats.Sum(row)-1) < 1e-6 && slices.Min(row) >= 0 && finite(m.Errors.RawRowView(i)...)
			} else if m.Confidence != nil {
				sound = 0 <= m.Confidence[i] && m.Confidence[i] <= 1
			}
			if !sound && !hasWarning(fit, "empty") {
				return fmt.Errorf("node %d of %s is unsound", i, m.Name)
			}
		}
	}
	return nil
}

func TestOddTensorsGiveSoundFitsOrReasons(t *testing.T) {
	for seed := range uint64(*oddDraws) {
		random := rand.New(rand.NewPCG(seed, 0))
		x := oddTensor(random)
		opts := tenmix.Options{Ranks: []int{random.IntN(4)}, Method: methods[random.IntN(5)%3], MaxSweeps: 20}
		estimate := []estimator{tenmix.Mixed, tenmix.Mixed, tenmix.Tucker, tenmix.Blocks}[random.IntN(4)]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fit, err := estimate(t.Context(), x, opts)
			switch {
			case err == nil:
				err = checkWellFormed(fit)
			case strings.Contains(err.Error(), "every cell is zero") || strings.Contains(err.Error(), "hosvd needs") || strings.Contains(err.Error(), "--nodes"):
				err = nil
			case opts.Ranks[0] > 0 && strings.Contains(err.Error(), "--ranks"):
				err = nil
			}
			if err != nil {
				t.Errorf("%v, %+v: %v", x.Shape(), opts, err)
			}
		})
	}
}
