package inspect_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func draw(t *testing.T, d simulate.Design) *tensor.Tensor {
	t.Helper()
	return must(must(simulate.Blocks(d)).Tensor(t.Context()))
}

func drawNetwork(t *testing.T, contrast float64) *tensor.Tensor {
	t.Helper()
	return must(must(simulate.Network(simulate.NetworkDesign{Nodes: 150, Layers: 3, Communities: 3, Degree: 25, Contrast: contrast})).Tensor(t.Context()))
}

var three = tenmix.Options{Ranks: []int{3}}

func TestFlowsAndProfilesOfAKnownTable(t *testing.T) {
	x := must(tensor.FromArray(tensor.Axes(4, 3), []float64{
		9, 8, -1,
		1, 2, 7,
		7, 8, math.NaN(),
		1, 0, 9,
	}, tensor.RowMajor))
	d := must(inspect.Describe(t.Context(), x, must(tenmix.Blocks(t.Context(), x, tenmix.Options{Ranks: []int{2}}))))
	if want := []tenmix.Mean{{Cell: 0, Value: 32}, {Cell: 1, Value: -1}, {Cell: 2, Value: 4}, {Cell: 3, Value: 16}}; !slices.Equal(d.Flows.Totals, want) {
		t.Errorf("flows %v", d.Flows.Totals)
	}
	p := d.Profiles[0][0]
	if !slices.Equal(p.Means.RawMatrix().Data, []float64{8, 1, 8, 1, -1, 8}) || !slices.Equal(p.Overall, []float64{4.5, 4.5, 5}) {
		t.Errorf("means %v, overall %v", p.Means.RawMatrix().Data, p.Overall)
	}
	if traits := inspect.Traits(d.Profiles[0], 1); len(traits) != 1 || !slices.Equal(traits[0].High, []string{"2"}) || len(traits[0].Low) != 2 {
		t.Errorf("traits %v", traits)
	}
}

func TestFlowsAddUpToTheCells(t *testing.T) {
	hubs, network := draw(t, simulate.Design{Shape: []int{200, 30, 8}, Cells: 3000, DegreeSpread: 1.5}), drawNetwork(t, 5)
	for x, fit := range map[*tensor.Tensor]*tenmix.Fit{hubs: must(tenmix.Mixed(t.Context(), hubs, three)), network: must(tenmix.Communities(t.Context(), network, three))} {
		total := 0.0
		for _, flow := range must(inspect.Describe(t.Context(), x, fit)).Flows.Totals {
			total += flow.Value
		}
		if want := must(x.Census(t.Context())).Sum; math.Abs(total-want) > 1e-9*want {
			t.Errorf("%s: the flows add up to %g, not %g", fit.Model, total, want)
		}
	}
}

func TestTheErrorOnHiddenCellsIsTheNoise(t *testing.T) {
	x := draw(t, simulate.Design{Shape: []int{40, 30, 20}, Noise: simulate.Gaussian, Level: 2})
	v := must(inspect.Holdout(t.Context(), x, must(tenmix.Tucker(t.Context(), x, three)), 0.2, three))
	if math.Abs(v.RMSE.Fit-2) > 0.06 || v.RMSE.Baseline < 4 || math.Abs(float64(v.Cells)-4800) > 200 || v.AUC != nil {
		t.Errorf("%+v on %d cells", *v.RMSE, v.Cells)
	}
	// The deviance of a Poisson count with a large mean is chi-squared.
	x = draw(t, simulate.Design{Shape: []int{40, 30, 20}, Noise: simulate.Poisson, Level: 200, DegreeSpread: 0.3})
	if e := must(inspect.Holdout(t.Context(), x, must(tenmix.Blocks(t.Context(), x, three)), 0.2, three)).Deviance; math.Abs(e.Fit-1) > 0.1 || e.Baseline < 5 {
		t.Errorf("deviance %+v", *e)
	}
}

func TestHiddenLinksAreFoundOnlyWhereThereAreCommunities(t *testing.T) {
	for contrast, gains := range map[float64]bool{8: true, 1: false} {
		x := drawNetwork(t, contrast)
		auc := must(inspect.Holdout(t.Context(), x, must(tenmix.Communities(t.Context(), x, three)), 0.1, three)).AUC
		if gain := auc.Fit - auc.Baseline; gains && gain < 0.08 || !gains && gain > 0.01 {
			t.Errorf("a contrast of %g: AUC %+v", contrast, *auc)
		}
	}
	x := draw(t, simulate.Design{Shape: []int{400, 300, 20}, Cells: 30_000, DegreeSpread: 0.5})
	if v := must(inspect.Holdout(t.Context(), x, must(tenmix.Mixed(t.Context(), x, three)), 0.1, three)); v.Deviance.Fit > 0.95*v.Deviance.Baseline || v.AUC.Fit < v.AUC.Baseline+0.05 {
		t.Errorf("sparse counts: deviance %+v, AUC %+v", *v.Deviance, *v.AUC)
	}
}

func TestOnlyRealCommunitiesAreStable(t *testing.T) {
	shape := []int{60, 30, 20}
	for name, c := range map[string]struct {
		x        *tensor.Tensor
		estimate func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error)
		stable   bool
	}{
		"blocks":        {draw(t, simulate.Design{Shape: shape, Noise: simulate.Gaussian, Level: 5}), tenmix.Mixed, true},
		"noise":         {draw(t, simulate.Design{Shape: shape, Ranks: []int{1}, Core: []float64{0}, Noise: simulate.Gaussian}), tenmix.Blocks, false},
		"network":       {drawNetwork(t, 8), tenmix.Communities, true},
		"random graphs": {drawNetwork(t, 1), tenmix.Communities, false},
	} {
		fit := must(c.estimate(t.Context(), c.x, three))
		if err := inspect.Resample(t.Context(), c.x, fit, 4, three); err != nil {
			t.Fatal(err)
		}
		var byCommunity [3][]float64
		for i, community := range fit.Modes[0].Partition() {
			byCommunity[community] = append(byCommunity[community], fit.Modes[0].Stability[i])
		}
		mean := min(stat.Mean(byCommunity[0], nil), stat.Mean(byCommunity[1], nil), stat.Mean(byCommunity[2], nil))
		if c.stable && mean < 0.98 || !c.stable && mean > 0.6 || fit.Diagnostics.Has(inspect.Unstable) == c.stable {
			t.Errorf("%s: the least stability is %.2f, with the warnings %q", name, mean, fit.Diagnostics.Warnings())
		}
	}
}
