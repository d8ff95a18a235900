package tenmix_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

var withHubs = simulate.Design{Shape: []int{90, 70, 12}, Ranks: []int{3, 3, 2}, Cells: 20_000, DegreeSpread: 1}

// meanError is the mean distance between a node's shares and its true parts of counts.
func meanError(fit *tenmix.Fit, model *simulate.Model) (total float64) {
	for k, m := range fit.Modes {
		total += must(score.Memberships(m.Memberships, model.PartsOfCounts(k))).Mean / float64(len(fit.Modes))
	}
	return total
}

// halved makes half the cells missing: as NaN, or by listing only the others.
func halved(x *tensor.Tensor, absent tensor.Absent) *tensor.Tensor {
	shape, random := x.Shape(), rand.New(rand.NewPCG(1, 2))
	cells := tensor.Cells{Absent: absent}
	for c := range int(x.Size()) {
		at := []int{c / shape[2] / shape[1], c / shape[2] % shape[1], c % shape[2]}
		if random.IntN(2) == 0 {
			cells.Add(at, x.At(at...))
		} else if absent == tensor.Zero {
			cells.Add(at, math.NaN())
		}
	}
	return must(tensor.Sparse(context.Background(), x.Modes, cells))
}

func TestCountsWithHubsAreRecovered(t *testing.T) {
	model, x := drawTensor(t, withHubs)
	leastSquares := meanError(must(tenmix.Mixed(t.Context(), x, tenmix.Options{Ranks: withHubs.Ranks, Family: tenmix.Gaussian})), model)
	for name, c := range map[string]struct {
		x     *tensor.Tensor
		error float64
	}{
		"Poisson":         {x, min(0.1, leastSquares/2)},
		"in bursts":       {must(simulate.InBursts(t.Context(), x, 1, 0)), 0.13},
		"0 or 1":          {must(x.Transform(t.Context(), tensor.Binary)), 0.15},
		"half not listed": {halved(x, tensor.Missing), 0.14},
		"half NaN":        {halved(x, tensor.Zero), 0.14},
	} {
		fit := mixed(t, c.x, tenmix.Auto)
		if fit.Family != tenmix.Counts || !slices.Equal(ranksOf(fit), withHubs.Ranks) {
			t.Fatalf("%s: family %s, ranks %v", name, fit.Family, ranksOf(fit))
		}
		if e := meanError(fit, model); !(e < c.error) || fit.Modes[0].Shares != tenmix.PartOfCounts || !fit.Converged {
			t.Errorf("%s: error %.3f, shares %q, converged %t", name, e, fit.Modes[0].Shares, fit.Converged)
		}
	}
}

func TestSharesOfAmountsDoNotDependOnTheUnit(t *testing.T) {
	_, x := drawTensor(t, withHubs)
	x = must(simulate.InBursts(t.Context(), x, 1, 0))
	want := mixed(t, x, tenmix.Auto)
	got := mixed(t, must(x.Rewrite(t.Context(), 0, func(_ int, v float64) float64 { return v / 1024 })), tenmix.Auto)
	if floats.Scale(1024, got.Core.Values); !floats.EqualApprox(numbers(got), numbers(want), 1e-9) || !floats.EqualApprox(got.Core.Values, want.Core.Values, 1e-9) {
		t.Error("the unit changes the result")
	}
}

func TestNoiseWithHubsAndBurstsHasOneCommunity(t *testing.T) {
	for _, seed := range some(1, []uint64{0, 1, 2, 3, 4, 5}) {
		_, x := drawTensor(t, simulate.Design{Shape: withHubs.Shape, Ranks: []int{1}, Cells: 10_000, DegreeSpread: 1.5, Seed: seed})
		if fit := mixed(t, must(simulate.InBursts(t.Context(), x, 1, seed)), tenmix.Auto); slices.Max(ranksOf(fit)) > 1 || !fit.Diagnostics.Has(tenmix.OneCommunity) {
			t.Errorf("seed %d: ranks %v", seed, ranksOf(fit))
		}
	}
}

func TestANodeWithThreeCountsIsUnsure(t *testing.T) {
	_, x := drawTensor(t, withHubs)
	cells, kept := tensor.Cells{}, 0
	for at, v := range x.Stored() {
		if at[0] != 9 {
			cells.Add(at, v)
		} else if v > 0 && kept < 3 {
			cells.Add(at, 1)
			kept++
		}
	}
	m := mixed(t, must(tensor.FromCells(t.Context(), x.Modes, cells)), tenmix.Auto, withHubs.Ranks...).Modes[0]
	if shares, errors := m.Memberships.RawRowView(9), m.Errors.RawRowView(9); slices.Max(shares) > 0.95 || slices.Min(errors) < 0.15 || slices.Max(errors) > 0.5 {
		t.Errorf("shares %.2f ± %.2f", shares, errors)
	}
}

// Steps of EM alone leave such a mode where it started.
func TestCommunitiesThatDifferLittleAreFound(t *testing.T) {
	const layers = 20
	drift := mat.NewDense(layers, 2, nil)
	for l := range layers {
		drift.SetRow(l, []float64{float64(l) / (layers - 1), 1 - float64(l)/(layers-1)})
	}
	model, x := drawTensor(t, simulate.Design{
		Shape: []int{40, 40, layers}, Ranks: []int{2}, Memberships: []*mat.Dense{nil, nil, drift}, Concentration: 0.1,
		Noise: simulate.Poisson, DegreeSpread: 0.5, Core: []float64{420, 380, 20, 24, 20, 16, 380, 420},
	})
	if e := must(score.Memberships(mixed(t, x, tenmix.Auto, 2).Modes[2].Memberships, model.PartsOfCounts(2))); e.Mean > 0.1 {
		t.Errorf("the layers' shares are off by %.3f", e.Mean)
	}
}

func TestSymmetricCountsGiveBothModesOneAnswer(t *testing.T) {
	_, x := drawTensor(t, simulate.Design{Shape: []int{50, 50, 8}, Ranks: []int{3, 3, 2}, Noise: simulate.Poisson, Level: 2, DegreeSpread: 1, Symmetric: []int{0, 1}})
	x.Nodes = nil
	if m := mixed(t, x, tenmix.Auto, 3, 3, 2).Modes; !mat.EqualApprox(m[0].Memberships, m[1].Memberships, 1e-6) || m[0].Shares != tenmix.PartOfCounts {
		t.Errorf("the modes differ: %v and %v", m[0].Pure, m[1].Pure)
	}
}

func TestTheFamilyFollowsTheValues(t *testing.T) {
	_, hubs := drawTensor(t, withHubs)
	_, signed := drawTensor(t, simulate.Design{Shape: []int{20, 20, 20}, Level: 1})
	_, even := drawTensor(t, simulate.Design{Shape: []int{20, 20, 20}, Noise: simulate.Poisson, Level: 20})
	for name, c := range map[string]struct {
		x    *tensor.Tensor
		want tenmix.Family
	}{
		"hubs": {hubs, tenmix.Counts}, "signed": {signed, tenmix.Gaussian}, "one scale": {even, tenmix.Gaussian},
		"standardized": {must(hubs.Standardize(t.Context(), 2)), tenmix.Gaussian},
	} {
		if fit := mixed(t, c.x, tenmix.Auto, 3); fit.Family != c.want || !fit.Diagnostics.Has(tenmix.FamilyChosen) {
			t.Errorf("%s: %s, as %q", name, fit.Family, fit.Diagnostics.Notes())
		}
	}
	for want, opts := range map[string]tenmix.Options{
		"negative":       {Family: tenmix.Counts},
		"least squares":  {Family: tenmix.Counts, Method: tenmix.Paper},
		"unknown family": {Family: "poisson"},
	} {
		if _, err := tenmix.Mixed(t.Context(), signed, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}

func TestBlocksOfCountsDoNotSortHubsBySize(t *testing.T) {
	var sure, right float64
	for seed := range uint64(4) {
		model := must(simulate.Blocks(simulate.Design{Shape: []int{400, 60, 10}, Ranks: []int{3, 3, 2}, Cells: 4000, DegreeSpread: 1, Seed: seed}))
		m := must(tenmix.Blocks(t.Context(), must(model.Tensor(t.Context())), tenmix.Options{Ranks: []int{3, 3, 2}})).Modes[0]
		var table [3][3]float64
		for i, found := range m.Communities {
			if found >= 0 {
				table[found][model.Communities[0][i]]++
				sure += m.Confidence[i]
			}
		}
		for _, row := range table {
			right += slices.Max(row[:])
		}
	}
	if right < 0.8*1600 || math.Abs(sure/right-1) > 0.03 {
		t.Errorf("%g nodes of 1600 are right, and the confidence expects %.0f", right, sure)
	}
}
