package tenmix_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// firstNodes keeps the first n nodes of some modes.
func firstNodes(t *testing.T, x *tensor.Tensor, n int, modes ...int) *tensor.Tensor {
	t.Helper()
	kept, cells := slices.Clone(x.Modes), tensor.Cells{Absent: x.Absent()}
	for _, k := range modes {
		kept[k].Labels = kept[k].Labels[:n]
	}
	for at, v := range x.Stored() {
		if !slices.ContainsFunc(modes, func(k int) bool { return at[k] >= n }) {
			cells.Add(at, v)
		}
	}
	y := must(tensor.FromCells(t.Context(), kept, cells))
	y.Nodes = x.Nodes
	return y
}

// reopened returns a fit as its folder gives it back.
func reopened(t *testing.T, fit *tenmix.Fit) *tenmix.Fit {
	t.Helper()
	dir := t.TempDir()
	must(result.Write(t.Context(), dir, &result.Result{Fit: fit}))
	return must(result.Read(dir)).Fit
}

// meanDistance is that between some rows of two matrices, whose columns match as given. It leaves out empty rows.
func meanDistance(got, want *mat.Dense, match []int, from, to int) float64 {
	var sum, rows float64
	for i := from; i < to; i++ {
		squares := 0.0
		for c, j := range match {
			squares += math.Pow(got.At(i, j)-want.At(i, c), 2)
		}
		if !math.IsNaN(squares) {
			sum, rows = sum+math.Sqrt(squares), rows+1
		}
	}
	return sum / rows
}

func TestAssignedNodesAreAsGoodAsFittedOnes(t *testing.T) {
	const old, all = 150, 300
	shape := []int{all, 30, 12}
	for name, d := range map[string]simulate.Design{
		"least squares": {Noise: simulate.Gaussian, Level: 1},
		"robust":        {Noise: simulate.Outliers, Level: 1},
		"missing cells": {Level: 1, Missing: 0.4},
		"counts":        {Cells: 60_000, DegreeSpread: 1},
	} {
		d.Shape = shape
		model, x := drawTensor(t, d)
		fit := reopened(t, mixed(t, firstNodes(t, x, old, 0), tenmix.Auto, 3))
		own, truth := fit.Modes[0].Memberships, model.Memberships[0]
		if fit.Family == tenmix.Counts {
			truth = model.PartsOfCounts(0)
		}
		placed := must(fit.Assign(t.Context(), "mode1", x)).Memberships
		match := must(score.Memberships(own, truth.Slice(0, old, 0, 3).(*mat.Dense))).Match
		fitted, assigned := meanDistance(own, truth, match, 0, old), meanDistance(placed, truth, match, old, all)
		if again := meanDistance(placed, own, []int{0, 1, 2}, 0, old); !(assigned < 1.3*fitted) || !(again < 0.2*fitted) {
			t.Errorf("%s: the error is %.4f for fitted nodes and %.4f for new ones; the old move by %.4f", name, fitted, assigned, again)
		}
	}
}

func TestAssignGivesOldNodesTheirOwnRows(t *testing.T) {
	_, x := drawTensor(t, simulate.Design{Shape: []int{30, 25, 20}, Noise: simulate.Gaussian, Level: 1, DegreeSpread: 0.3})
	opts := tenmix.Options{Ranks: []int{3}, Method: tenmix.Paper, Tolerance: 1e-10}
	for _, estimate := range []estimator{tenmix.Mixed, tenmix.Tucker} {
		fit := reopened(t, must(estimate(t.Context(), x, opts)))
		got, want := must(fit.Assign(t.Context(), "mode2", x)), fit.Modes[1]
		if !mat.EqualApprox(cmp.Or(got.Memberships, got.Loadings), cmp.Or(want.Memberships, want.Loadings), 1e-6) {
			t.Errorf("%s: the rows differ", fit.Model)
		}
	}
	for _, d := range []simulate.Design{{Shape: []int{60, 25, 20}, Noise: simulate.Gaussian, Level: 40}, {Shape: []int{60, 25, 20}, Cells: 2000, DegreeSpread: 0.5}} {
		x := must(must(simulate.Blocks(d)).Tensor(t.Context()))
		fit := reopened(t, must(tenmix.Blocks(t.Context(), x, tenmix.Options{Ranks: []int{3}})))
		got, want := must(fit.Assign(t.Context(), "mode1", x)), fit.Modes[0]
		if !slices.Equal(got.Communities, want.Communities) || floats.Distance(got.Confidence, want.Confidence, 1) > 0.01*60 {
			t.Errorf("%s:\n got %.2f\nwant %.2f", fit.Family, got.Confidence, want.Confidence)
		}
	}
}

func TestNewNodesOfANetworkJoinTheirCommunities(t *testing.T) {
	const old, all = 200, 300
	x, known := drawNetwork(t, simulate.NetworkDesign{Nodes: all, Layers: 4, Communities: 3, Degree: 15, Contrast: 5})
	fit := reopened(t, communitiesOf(t, firstNodes(t, x, old, x.Nodes...), 3, tenmix.Auto))
	placed := must(fit.Assign(t.Context(), "node", x))
	if !slices.Equal(placed.Labels, x.Modes[x.Nodes[0]].Labels[old:]) {
		t.Fatalf("placed %v", placed.Labels)
	}
	if wrong := must(score.Communities(slices.Concat(fit.Modes[0].Communities, placed.Communities), known)).Misclustering; wrong > 0.02 {
		t.Errorf("%.3f are misclustered", wrong)
	}
}

func TestAnEdgeIsPredictedByItsBlockAndDegrees(t *testing.T) {
	x, _ := drawNetwork(t, simulate.NetworkDesign{Nodes: 90, Layers: 2, Communities: 3, Degree: 20, Contrast: 5})
	fit, labels := reopened(t, communitiesOf(t, x, 3, tenmix.Auto)), x.Modes[1].Labels
	layer, z, degrees := x.Modes[0].Labels[1], fit.Modes[0].Communities, fit.Network.Degrees
	for j, got := range must(fit.PredictCells(t.Context(), [][]string{slices.Repeat([]string{layer}, 90), slices.Repeat(labels[7:8], 90), labels})) {
		if want := degrees.At(7, 1) * degrees.At(j, 1) * fit.Core.Values[9+3*z[7]+z[j]]; math.Abs(got-want) > 1e-12 || got != must(fit.Predict(layer, labels[7], labels[j])) {
			t.Errorf("node %d: %g, not %g", j, got, want)
		}
	}
	if _, err := fit.Predict(layer, labels[7], "nobody"); err == nil || !strings.Contains(err.Error(), `"nobody"`) {
		t.Errorf("an unknown label gives %v", err)
	}
}
