package tenmix_test

import (
	"errors"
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
// constant, full of missing cells or of one huge cell.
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
	zeros, missing := []float64{0, 0, 0.5, 0.95}[random.IntN(4)], []float64{0, 0, 0.1, 0.8}[random.IntN(4)]
	values := make([]float64, n)
	for c := range values {
		if random.Float64() < missing {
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

// linkedNodes marks, for each of the fit's modes, the nodes that have a cell other than 0. For a network, loops do not count.
func linkedNodes(x *tensor.Tensor, fit *tenmix.Fit) [][]bool {
	linked := make([][]bool, len(x.Modes))
	for k, n := range x.Shape() {
		linked[k] = make([]bool, n)
	}
	if x.Nodes != nil {
		linked[1] = linked[0]
	}
	for at, v := range x.Stored() {
		for k, i := range at {
			linked[k][i] = linked[k][i] || math.Abs(v) > 0 && (fit.Network == nil || at[0] != at[1])
		}
	}
	if x.Nodes != nil {
		return slices.Delete(linked, 1, 2)
	}
	return linked
}

// named counts the nodes of a mode that the warning with a code is about.
func named(fit *tenmix.Fit, code tenmix.Code, mode string) (nodes int) {
	for _, d := range fit.Diagnostics {
		if d.Code == code && d.Mode == mode {
			var more int
			_, rest, _ := strings.Cut(d.Message.String(), `" and `)
			_, _ = fmt.Sscan(rest, &more) // there may be no more
			nodes += strings.Count(d.Message.String(), `"`)/2 + more
		}
	}
	return nodes
}

// checkWellFormed fails if a number is not finite, other than in the row of a node that has no data or is named as cut off.
func checkWellFormed(x *tensor.Tensor, fit *tenmix.Fit) error {
	finite := func(values ...float64) bool { return math.Abs(floats.Sum(values)) < math.Inf(1) }
	if !finite(fit.Core.Values...) || !(0 <= fit.Explained && fit.Explained <= 1) {
		return fmt.Errorf("core %v explains %v", fit.Core.Values, fit.Explained)
	}
	linked := linkedNodes(x, fit)
	for s, m := range fit.Modes {
		if !finite(m.Spectrum...) || !finite(m.NoiseEdge) {
			return fmt.Errorf("spectrum %v, edge %v", m.Spectrum, m.NoiseEdge)
		}
		var empty, cutOff int
		for i := range m.Labels {
			var sound, blank bool
			switch {
			case m.Memberships != nil:
				row := m.Memberships.RawRowView(i)
				sound = math.Abs(floats.Sum(row)-1) < 1e-6 && slices.Min(row) >= 0 && finite(m.Errors.RawRowView(i)...)
				blank = floats.Count(math.IsNaN, row) == m.Rank
			case m.Confidence != nil:
				sound, blank = m.Communities[i] >= 0 && 0 <= m.Confidence[i] && m.Confidence[i] <= 1, m.Communities[i] < 0
			default:
				sound, blank = finite(m.Loadings.RawRowView(i)...), floats.Count(math.IsNaN, m.Loadings.RawRowView(i)) == m.Rank
			}
			switch {
			case blank && !linked[s][i]:
				empty++
			case blank:
				cutOff++
			case !sound || !linked[s][i]:
				return fmt.Errorf("node %d of %s is unsound", i, m.Name)
			}
		}
		if empty != named(fit, tenmix.EmptyNodes, m.Name) || cutOff != named(fit, tenmix.CutOffNodes, m.Name) {
			return fmt.Errorf("%s has %d empty and %d cut-off nodes, but the warnings are %q", m.Name, empty, cutOff, fit.Diagnostics.Warnings())
		}
	}
	return fit.Check()
}

// isJustified checks a refusal against the data. Too high a rank must give way to a lower one.
func isJustified(t *testing.T, err error, x *tensor.Tensor, estimate estimator, opts tenmix.Options, network bool) bool {
	t.Helper()
	r := opts.Ranks[0]
	if errors.As(err, new(tenmix.OptionError)) {
		return r > slices.Min(x.Shape()) && !network
	}
	var nonzero, loops, negative int
	for at, v := range x.Stored() {
		if math.Abs(v) > 0 {
			if nonzero++; x.Nodes != nil && at[0] == at[1] {
				loops++
			} else if v < 0 {
				negative++
			}
		}
	}
	refusal, _ := errors.AsType[tenmix.DataError](err)
	switch refusal.Code {
	case tenmix.NoData:
		return nonzero == 0 || network && nonzero == loops
	case tenmix.NeedsAllCells:
		return opts.Method == tenmix.HOSVD && must(x.Census(t.Context())).Missing > 0
	case tenmix.NothingExplained:
		return x.Nodes != nil && (!network || negative > 0)
	case tenmix.RankTooHigh:
		if opts.Ranks = []int{r - 1}; r < 2 {
			return false
		}
		_, err := estimate(t.Context(), x, opts)
		return err == nil || isJustified(t, err, x, estimate, opts, network)
	}
	return false
}

func TestOddTensorsGiveSoundFitsOrReasons(t *testing.T) {
	for seed := range uint64(*oddDraws) {
		random := rand.New(rand.NewPCG(seed, 0))
		x := oddTensor(random)
		opts := tenmix.Options{Ranks: []int{random.IntN(4)}, Method: methods[random.IntN(5)%3], MaxSweeps: 20}
		estimate := []estimator{tenmix.Mixed, tenmix.Mixed, tenmix.Tucker, tenmix.Blocks}[random.IntN(4)]
		network := x.Nodes != nil && opts.Method != tenmix.HOSVD && random.IntN(2) == 0
		if network {
			estimate = tenmix.Communities
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fit, err := estimate(t.Context(), x, opts)
			if err == nil {
				err = checkWellFormed(x, fit)
			} else if isJustified(t, err, x, estimate, opts, network) {
				err = nil
			}
			if err != nil {
				t.Errorf("%v, %+v, network %t: %v", x.Shape(), opts, network, err)
			}
		})
	}
}
