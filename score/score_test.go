package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
)

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-13) {
		t.Errorf("%s = %.15g, want %.15g", name, got, want)
	}
}

func TestAssignEqualsExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		n := 1 + trial%6
		m := 1 + trial/6%n
		gain := mat.NewDense(m, n, nil)
		gain.Apply(func(_, _ int, _ float64) float64 { return float64(random.IntN(9) - 4) }, gain) // many ties
		total := func(columns []int) (sum float64) {
			for i, j := range columns {
				sum += gain.At(i, j)
			}
			return sum
		}
		best := math.Inf(-1)
		for _, columns := range combin.Permutations(n, m) {
			best = max(best, total(columns))
		}
		got := assign(gain)
		if distinct := slices.Compact(slices.Sorted(slices.Values(got))); len(distinct) != m || total(got) != best {
			t.Fatalf("assignment %v gains %g, want %g, in\n%v", got, total(got), best, mat.Formatted(gain))
		}
	}
}

func TestMemberships(t *testing.T) {
	nan := math.NaN()
	truth := mat.NewDense(4, 2, []float64{1, 0, 0, 1, 0.6, 0.4, nan, nan})
	for name, c := range map[string]struct {
		estimate *mat.Dense
		want     RowErrors
		match    []int
	}{
		"swapped": {
			mat.NewDense(4, 2, []float64{0.1, 0.9, 1, 0, 0.6, 0.4, 1, 0}),
			RowErrors{0.2 * math.Sqrt2, 0.1 * math.Sqrt2, math.Sqrt(0.1)}, []int{1, 0},
		},
		"blank row": {
			mat.NewDense(4, 2, []float64{nan, nan, 0, 1, 0.6, 0.4, 1, 0}),
			RowErrors{1, 1.0 / 3, 1}, []int{0, 1},
		},
		"one community too many": {
			mat.NewDense(4, 3, []float64{0, 0, 1, 1, 0, 0, 0, 0.4, 0.6, 0, 1, 0}),
			RowErrors{0.4 * math.Sqrt2, 0.4 * math.Sqrt2 / 3, 0.4 * math.Sqrt2}, []int{2, 0, 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Memberships(c.estimate, truth)
			if err != nil {
				t.Fatal(err)
			}
			near(t, "max", got.Max, c.want.Max)
			near(t, "mean", got.Mean, c.want.Mean)
			near(t, "Frobenius", got.Frobenius, c.want.Frobenius)
			if !slices.Equal(got.Match, c.match) {
				t.Errorf("match = %v, want %v", got.Match, c.match)
			}
		})
	}
}

func TestThirtyCommunitiesAreMatched(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	truth, estimate, match := mat.NewDense(200, 30, nil), mat.NewDense(200, 30, nil), random.Perm(30)
	truth.Apply(func(_, _ int, _ float64) float64 { return random.Float64() }, truth)
	for c, column := range match {
		estimate.SetCol(column, mat.Col(nil, c, truth))
	}
	got, err := Memberships(estimate, truth)
	if err != nil || got.Max != 0 || !slices.Equal(got.Match, match) {
		t.Errorf("got %+v, %v; want no error under %v", got, err, match)
	}
}

func TestLoadings(t *testing.T) {
	truth := mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0, 0})
	reflection := mat.NewDense(2, 2, []float64{0.6, 0.8, 0.8, -0.6})
	for _, angle := range []float64{0, 1e-10, 0.3, 1.5} {
		sin, cos := math.Sincos(angle)
		var estimate mat.Dense
		estimate.Mul(mat.NewDense(3, 2, []float64{1, 0, 0, cos, 0, sin}), reflection)
		got, err := Loadings(&estimate, truth)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "sine", got.Sine, sin)
		near(t, "l2,inf", got.Max, sin)
		near(t, "Frobenius", got.Frobenius, 2*math.Sin(angle/2))
	}
}

func TestCommunities(t *testing.T) {
	for name, c := range map[string]struct {
		estimate, truth []int
		want            CommunityErrors
	}{
		"renamed":        {[]int{7, 7, 2, 90}, []int{0, 0, 1, 2}, CommunityErrors{0, 1}},
		"one community":  {[]int{1, 1, 1}, []int{0, 0, 0}, CommunityErrors{0, 1}},
		"split":          {[]int{0, 0, 1, 2}, []int{0, 0, 1, 1}, CommunityErrors{0.25, 4.0 / 7}},
		"merged":         {[]int{0, 0, 0, 0}, []int{0, 0, 1, 1}, CommunityErrors{0.5, 0}},
		"crossed":        {[]int{0, 1, 0, 1}, []int{0, 0, 1, 1}, CommunityErrors{0.5, -0.5}},
		"blank estimate": {[]int{0, 0, -1, -1}, []int{0, 0, 1, 1}, CommunityErrors{0.5, 4.0 / 7}},
		"all blank":      {[]int{-1, -1, -1}, []int{0, 0, 1}, CommunityErrors{1, 0}},
		"blank truth":    {[]int{0, 0, 1, 1}, []int{0, 0, 1, -1}, CommunityErrors{0, 1}},
		"greed is wrong": {[]int{0, 0, 0, 0, 0, 1, 1}, []int{0, 0, 0, 1, 1, 0, 0}, CommunityErrors{3.0 / 7, -8.0 / 55}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Communities(c.estimate, c.truth)
			if err != nil {
				t.Fatal(err)
			}
			near(t, "misclustering", got.Misclustering, c.want.Misclustering)
			near(t, "ARI", got.ARI, c.want.ARI)
		})
	}
}

func TestInputsThatCannotBeCompared(t *testing.T) {
	one, two, blank := mat.NewDense(1, 1, nil), mat.NewDense(2, 1, nil), mat.NewDense(1, 1, []float64{math.NaN()})
	var errs [5]error
	_, errs[0] = Memberships(one, two)
	_, errs[1] = Memberships(one, blank)
	_, errs[2] = Loadings(two, one)
	_, errs[3] = Communities([]int{0}, []int{0, 1})
	_, errs[4] = Communities([]int{0}, []int{-1})
	if i := slices.Index(errs[:], nil); i >= 0 {
		t.Errorf("case %d gave no error", i)
	}
}
