package tenmix_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

func misclustered(fit *tenmix.Fit, model *simulate.Model) (total float64) {
	for k, m := range fit.Modes {
		total += must(score.Communities(m.Communities, model.Communities[k+len(model.Communities)-len(fit.Modes)])).Misclustering
	}
	return total
}

func TestBlocksAreRecoveredAtLowNoise(t *testing.T) {
	for _, d := range []simulate.Design{
		{Shape: []int{40, 30}, Ranks: []int{3, 3}, Level: 1},
		{Shape: []int{30, 25, 20}, Ranks: []int{4, 3, 2}, Noise: simulate.None},
		{Shape: []int{30, 25, 20}, Ranks: []int{3, 3, 3}, Level: 2, Missing: 0.5},
		{Shape: []int{30, 30, 10}, Ranks: []int{3, 3, 2}, Level: 2, Symmetric: []int{0, 1}},
		{Shape: []int{12, 10, 9, 8}, Ranks: []int{2, 3, 2, 2}, Level: 2},
	} {
		model := must(simulate.Blocks(d))
		x := must(model.Tensor(t.Context()))
		for _, opts := range []tenmix.Options{{}, {Ranks: d.Ranks, Method: tenmix.Paper}} {
			for _, x := range []*tensor.Tensor{x, sparse(x, x.Absent(), nil)} {
				fit := must(tenmix.Blocks(t.Context(), x, opts))
				if wrong := misclustered(fit, model); wrong > 0 || !fit.Converged || slices.Min(fit.Modes[0].Confidence) < 0.99 {
					t.Errorf("%v, %s: misclustered %g, confidence %v", d.Shape, opts.Method, wrong, slices.Min(fit.Modes[0].Confidence))
				}
				cell, labels := 0, make([]string, len(d.Shape))
				for k, r := range d.Ranks {
					cell, labels[k] = cell*r+model.Communities[k][k+3], strconv.Itoa(k+3)
				}
				if got := must(fit.Predict(labels...)); math.Abs(got-model.Core[cell]) > 0.3 {
					t.Errorf("%v, %s: a block mean is %g, want %g", d.Shape, opts.Method, got, model.Core[cell])
				}
			}
		}
	}
}

func TestBlocksAutoBeatsThePaper(t *testing.T) {
	wrong := map[tenmix.Method]float64{}
	for seed := range uint64(6) {
		model := must(simulate.Blocks(simulate.Design{Shape: []int{60, 60, 60}, Noise: simulate.Gaussian, Level: 80, Seed: seed}))
		x := must(model.Tensor(t.Context()))
		for _, method := range methods[:2] {
			wrong[method] += misclustered(must(tenmix.Blocks(t.Context(), x, tenmix.Options{Ranks: []int{3}, Method: method})), model)
		}
	}
	if wrong[tenmix.Paper] == 0 || 3*wrong[tenmix.Auto] > wrong[tenmix.Paper] {
		t.Errorf("misclustered: %v", wrong)
	}
}

func TestBlocksMayOutnumberTheRank(t *testing.T) {
	// Three kinds of row, of sizes 1, 3 and 2, and an empty one, over two kinds of column.
	x := dense([]int{7, 3}, []float64{1, 1, 5, 4, 4, 2, 4, 4, 2, 0, 0, 0, 9, 9, 9, 4, 4, 2, 9, 9, 9})
	m := must(tenmix.Blocks(t.Context(), x, tenmix.Options{Ranks: []int{3, 2}})).Modes[0]
	if want := []int{2, 0, 0, -1, 1, 0, 1}; !slices.Equal(m.Communities, want) {
		t.Errorf("communities %v, want %v", m.Communities, want)
	}
	if _, err := tenmix.Blocks(t.Context(), x, tenmix.Options{Ranks: []int{4, 2}}); err == nil || !strings.Contains(err.Error(), "only rank 3") {
		t.Errorf("four blocks of three kinds: %v", err)
	}
}
