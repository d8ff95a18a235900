package simulate

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// must stops the test binary on an error that only a broken test can cause.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %g, want %g within %g", name, got, want, tolerance)
	}
}

// definition sums a cell's mean term by term.
func definition(m *Model, position int) (mean float64) {
	at := locate(position, m.Design.Shape)
	for c, term := range m.Core {
		for k, l := range locate(c, m.Design.Ranks) {
			term *= m.Degrees[k][at[k]] * m.Memberships[k].At(at[k], l)
		}
		mean += term
	}
	return mean
}

func TestCellsWithoutNoiseFollowTheDefinition(t *testing.T) {
	for _, d := range []Design{
		{Shape: []int{300, 200}, Ranks: []int{2}},
		{Shape: []int{7, 5, 6}, Ranks: []int{4, 2, 3}, DegreeSpread: 1},
		{Shape: []int{5, 4, 5, 1}, Ranks: []int{3, 2, 3, 1}, Symmetric: []int{0, 2}},
		{Shape: []int{3, 4, 3, 4, 3}, Ranks: []int{2}},
	} {
		d.Noise = None
		m := must(Mixed(d))
		for position, v := range must(m.Values(t.Context())) {
			if want := definition(m, position); math.Abs(v-want) > 1e-11 {
				t.Fatalf("shape %v: cell %d = %g, want %g", d.Shape, position, v, want)
			}
		}
	}
}

func TestMembershipsAreDirichletWithPureNodes(t *testing.T) {
	for _, a := range []float64{1e-4, 0.2, 1, 5} {
		m := must(Mixed(Design{Shape: []int{20000, 3}, Concentration: a}))
		if err := checkMemberships(m.Memberships[0], 20000, 3); err != nil {
			t.Error(err)
		}
		if !slices.Equal(m.Pure[0], []int{0, 1, 2}) || mat.Trace(m.Memberships[0].Slice(0, 3, 0, 3)) != 3 {
			t.Errorf("concentration %g: the first nodes are not the pure ones: %v", a, m.Pure[0])
		}
		want := 2.0 / 9 / (3*a + 1)
		near(t, "variance of a share", stat.Variance(mat.Col(nil, 1, m.Memberships[0]), nil), want, 0.04*want)
	}
}

func TestBlocksArePure(t *testing.T) {
	m := must(Blocks(Design{Shape: []int{3000, 3}}))
	for i, c := range m.Communities[0] {
		if row := m.Memberships[0].RawRowView(i); row[c] != 1 || floats.Sum(row) != 1 {
			t.Fatalf("node %d of community %d has memberships %v", i, c, row)
		}
	}
	for _, share := range m.averageNode(0) {
		near(t, "share of a community", share, 1.0/3, 1e-12)
	}
}

func TestSignalIsTheLeastSingularValue(t *testing.T) {
	core := must(Mixed(Design{Ranks: []int{2, 3, 4}, Signal: 7})).Core
	unfoldings := []*mat.Dense{mat.NewDense(2, 12, core), mat.NewDense(3, 8, nil), mat.NewDense(6, 4, core)}
	unfoldings[1].Augment(mat.NewDense(3, 4, core[:12]), mat.NewDense(3, 4, core[12:]))
	least := math.Inf(1)
	for _, unfolding := range unfoldings {
		var svd mat.SVD
		svd.Factorize(unfolding, mat.SVDNone)
		least = min(least, floats.Min(svd.Values(nil)))
	}
	near(t, "signal", least, 7, 1e-12)
}

func TestFlatMargins(t *testing.T) {
	shape := []int{9, 8, 7}
	m := must(Mixed(Design{Shape: shape, FlatMargins: true, Noise: None}))
	values := must(m.Values(t.Context()))
	for k, p := range shape {
		for start := range values {
			if locate(start, shape)[k] != 0 {
				continue
			}
			sum := 0.0
			for i := range p {
				sum += values[start+i*stride(shape, k)]
			}
			near(t, "mean of a fibre", sum/float64(p), stat.Mean(values, nil), 1e-11)
		}
	}
}

func TestDegrees(t *testing.T) {
	degrees := must(Mixed(Design{Shape: []int{10000, 3}, DegreeSpread: 0.7})).Degrees[0]
	near(t, "mean degree", stat.Mean(degrees, nil), 1, 1e-12)
	near(t, "degree of a pure node", degrees[2], floats.Max(degrees), 0)
	logs := make([]float64, len(degrees))
	for i, v := range degrees {
		logs[i] = math.Log(v)
	}
	near(t, "spread", stat.StdDev(logs, nil), 0.7, 0.02)
}

func TestLoadingsAreAnOrthonormalBasisOfTheFibres(t *testing.T) {
	m := must(Mixed(Design{Shape: []int{20, 6, 5}, DegreeSpread: 1, Noise: None}))
	u, x := m.Loadings(0), mat.NewDense(20, 30, must(m.Values(t.Context())))
	var projected mat.Dense
	projected.Product(u, u.T(), x)
	if !mat.EqualApprox(&projected, x, 1e-11) {
		t.Error("projecting the fibres onto the loadings changes them")
	}
}

func TestGivenCoreAndMemberships(t *testing.T) {
	m := must(Mixed(Design{
		Shape: []int{3, 2}, Ranks: []int{2}, Noise: None, Core: []float64{4, 0, 2, 8},
		Memberships: []*mat.Dense{mat.NewDense(3, 2, []float64{0.5, 0.5, 0, 1, 1, 0}), nil},
	}))
	if got := must(m.Values(t.Context())); !slices.Equal(got, []float64{3, 4, 2, 8, 4, 0}) || !slices.Equal(m.Pure[0], []int{2, 1}) {
		t.Errorf("cells %v, pure nodes %v", got, m.Pure[0])
	}
}

func TestImpossibleDesigns(t *testing.T) {
	square, two := []int{2, 2}, []int{2}
	for want, d := range map[string]Design{
		"from 2 to 32 modes":   {Shape: []int{5}},
		"2 ranks for 3 modes":  {Ranks: square},
		"has -1 nodes":         {Shape: []int{-1, 5}},
		"its 2 nodes":          {Shape: square},
		"exceeds 4":            {Ranks: []int{6, 2, 2}},
		"product of the ranks": {Shape: []int{200, 200, 200}, Ranks: []int{200}},
		"more memberships":     {Shape: []int{1e9, 5}},
		"in each slice":        {Cells: 1e12},
		"too many cells":       {Shape: []int{1e7, 1e7, 1e7}},
		"unknown noise":        {Noise: "pink"},
		"the signal is NaN":    {Signal: math.NaN()},
		"bernoulli noise is 2": {Noise: Bernoulli, Level: 2},
		"missing cells is 1":   {Missing: 1},
		"sets the noise":       {Cells: 10, Noise: Gaussian},
		"cannot be symmetric":  {Cells: 10, Symmetric: []int{0, 1}},
		"follows from their":   {Noise: Poisson, Signal: 3},
		"used as it is":        {Core: make([]float64, 27), Signal: 3},
		"rising order":         {Symmetric: []int{1, 1}},
		"same size and rank":   {Shape: []int{4, 5, 6}, Symmetric: []int{0, 1}},
		"the core has 1 cells": {Core: []float64{1}},
		"the core holds -1":    {Shape: square, Ranks: two, Core: []float64{1, -1, 0, 1}, Noise: Poisson},
		"is not symmetric":     {Shape: square, Ranks: two, Core: []float64{1, 2, 3, 4}, Symmetric: []int{0, 1}},
		"no core of ranks":     {Ranks: []int{4, 2, 2}, FlatMargins: true},
		"given for 1 modes":    {Memberships: []*mat.Dense{nil}},
		"sum to 1":             {Shape: square, Ranks: two, Memberships: []*mat.Dense{nil, mat.NewDense(2, 2, nil)}},
	} {
		if _, err := Mixed(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
}
