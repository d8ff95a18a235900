package tenmix_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

var cube = []int{40, 40, 40}

func drawTensor(t *testing.T, d simulate.Design) (*simulate.Model, *tensor.Tensor) {
	t.Helper()
	if d.Shape == nil {
		d.Shape = cube
	}
	model := must(simulate.Mixed(d))
	return model, must(model.Tensor(t.Context()))
}

func mixed(t *testing.T, x *tensor.Tensor, method tenmix.Method, ranks ...int) *tenmix.Fit {
	t.Helper()
	return must(tenmix.Mixed(t.Context(), x, tenmix.Options{Ranks: ranks, Method: method}))
}

func hasNote(fit *tenmix.Fit, text string) bool {
	return strings.Contains(strings.Join(fit.Diagnostics.Notes(), "\n"), text)
}

func TestAutoBeatsThePaper(t *testing.T) {
	for _, c := range some(1, []struct {
		design simulate.Design
		gain   float64
		note   string
	}{
		{simulate.Design{Level: 3}, 2, "heavy tails"},
		{simulate.Design{Level: 3, Shape: []int{20, 18, 16, 14}}, 2, "heavy tails"},
		{simulate.Design{Noise: simulate.Outliers, Level: 1.5}, 5, "heavy tails"},
		{simulate.Design{Noise: simulate.Gaussian, Level: 6}, 1.2, "least squares"},
		{simulate.Design{Noise: simulate.Poisson, Level: 4}, 1.1, "least squares"},
		{simulate.Design{Noise: simulate.Gaussian, Level: 1, FlatMargins: true}, 0.99, "is a weighted average"},
		{simulate.Design{Level: 2, DegreeSpread: 0.5}, 0.9999, "its scale times"},
	}) {
		var paper, auto float64
		for c.design.Seed = range uint64(8) {
			model, x := drawTensor(t, c.design)
			fit := mixed(t, x, tenmix.Auto, 3)
			auto += rowError(fit, model.Memberships)
			paper += rowError(mixed(t, x, tenmix.Paper, 3), model.Memberships)
			if !hasNote(fit, c.note) || !fit.Converged {
				t.Errorf("%+v: converged %t, notes %q", c.design, fit.Converged, fit.Diagnostics.Notes())
			}
		}
		if !(paper/auto >= c.gain) {
			t.Errorf("%+v: the error falls by %.3g, want %g", c.design, paper/auto, c.gain)
		}
	}
}

func TestOneAbsurdCellDoesNotTakeTheFit(t *testing.T) {
	for _, size := range some(1, []float64{1e6, 1e3, 1e12}) {
		model, values := draw(t, simulate.Design{Shape: cube, Noise: simulate.Gaussian, Level: 1})
		clean := rowError(mixed(t, dense(cube, values), tenmix.Auto, 3), model.Memberships)
		values[12345] = size
		fit := mixed(t, dense(cube, values), tenmix.Auto)
		if e := rowError(fit, model.Memberships); !(e < 1.5*clean) || !slices.Equal(ranksOf(fit), []int{3, 3, 3}) {
			t.Errorf("a cell of %g: ranks %v, error %g against %g", size, ranksOf(fit), e, clean)
		}
		if fit := mixed(t, dense(cube, values), tenmix.Paper, 3); size == 1e6 && !hasWarning(fit, "lone outlier") {
			t.Errorf("warnings %q", fit.Diagnostics.Warnings())
		}
	}
}

func TestWeakAndLopsidedDataGetWarnings(t *testing.T) {
	_, weak := drawTensor(t, simulate.Design{Level: 60})
	_, strong := drawTensor(t, simulate.Design{Level: 1})
	lopsided := must(strong.Rewrite(t.Context(), 1, func(node int, v float64) float64 {
		if node == 5 {
			return 1000 * v
		}
		return v
	}))
	for want, x := range map[string]*tensor.Tensor{"too weak to trust": weak, `"5" is`: lopsided, `Options.Standardize "mode2"`: lopsided} {
		if fit := mixed(t, x, tenmix.Auto, 3); !hasWarning(fit, want) {
			t.Errorf("warnings %q, want %q", fit.Diagnostics.Warnings(), want)
		}
	}
	if fit := mixed(t, strong, tenmix.Auto, 3); fit.Diagnostics.Warnings() != nil || fit.Diagnostics.Has(tenmix.Misfit) {
		t.Errorf("warnings %q, notes %q", fit.Diagnostics.Warnings(), fit.Diagnostics.Notes())
	}
	if fit := mixed(t, strong, tenmix.Auto, 2, 3, 3); !fit.Diagnostics.Has(tenmix.Misfit) {
		t.Errorf("too low a rank: notes %q", fit.Diagnostics.Notes())
	}
}

func ranksOf(fit *tenmix.Fit) (ranks []int) {
	for _, m := range fit.Modes {
		ranks = append(ranks, m.Rank)
	}
	return ranks
}

func TestRanksAreFound(t *testing.T) {
	for _, d := range some(2, []simulate.Design{
		{Ranks: []int{2, 2, 2}, Level: 1e-4},
		{Ranks: []int{3, 2, 4}, Level: 4},
		{Ranks: []int{4, 5, 6}, Noise: simulate.None},
		{Ranks: []int{12, 12, 12}, Level: 0.005},
		{Ranks: []int{3, 3, 3}, Noise: simulate.Outliers, Level: 0.5},
		{Ranks: []int{3, 3, 3}, Level: 1, DegreeSpread: 0.5},
		{Ranks: []int{3, 3, 3}, Level: 1, FlatMargins: true},
		{Ranks: []int{3, 3, 3}, Level: 1, Missing: 0.6, MissingSpread: 0.5},
		{Ranks: []int{3, 3, 2}, Level: 2, Symmetric: []int{0, 1}},
		{Ranks: []int{3, 2, 2}, Level: 0.1, Shape: []int{9, 6, 12}},
		{Ranks: []int{4, 4}, Level: 0.5, Shape: []int{120, 90}},
		{Ranks: []int{3, 3, 3}, Level: 1, Shape: []int{40_000, 5, 5}},
		{Ranks: []int{3, 3, 3}, Noise: simulate.Poisson, Level: 10, DegreeSpread: 1, Shape: []int{100, 100, 100}},
		{Ranks: []int{7, 4, 3}, Noise: simulate.Gaussian, Level: 0.1, Shape: []int{5000, 4, 4}},
		{Ranks: []int{3, 3}, Noise: simulate.Gaussian, Level: 0.1, Shape: []int{20_000, 8}},
		{Ranks: []int{3, 3, 3}, Cells: 40000, Shape: []int{300, 300, 20}},
		{Ranks: []int{1, 1, 1}, Core: []float64{0}},
		{Ranks: []int{1, 1, 1}, Core: []float64{0}, Symmetric: []int{0, 1}, Noise: simulate.Heavy},
	}) {
		for d.Seed = range uint64(2) {
			_, x := drawTensor(t, d)
			x.Nodes = nil
			var got []int
			for _, choice := range must(tenmix.Ranks(t.Context(), x, tenmix.Options{})) {
				got = append(got, choice.Rank)
			}
			if !slices.Equal(got, d.Ranks) {
				t.Errorf("%+v: ranks %v", d, got)
			}
		}
	}
}

func TestGivenRanksStandBesideChosenOnes(t *testing.T) {
	_, x := drawTensor(t, simulate.Design{Ranks: []int{3, 2, 2}, Level: 1})
	for _, c := range [][2][]int{{{2, 0, 2}, {2, 2, 2}}, {{0, 1, 2}, {2, 1, 2}}, {{6, 2, 0}, {6, 2, 3}}} {
		if got := ranksOf(mixed(t, x, tenmix.Auto, c[0]...)); !slices.Equal(got, c[1]) {
			t.Errorf("ranks %v give %v, want %v", c[0], got, c[1])
		}
	}
}

func TestMissingCellsArePredictedInEveryStorage(t *testing.T) {
	for _, missing := range some(1, []float64{0.9, 0.3}) {
		d := simulate.Design{Shape: cube, Ranks: []int{3, 2, 3}, Noise: simulate.None}
		_, whole := drawTensor(t, d)
		d.Missing, d.MissingSpread = missing, 0.4
		model, x := drawTensor(t, d)
		values := must(model.Values(t.Context()))
		for name, x := range map[string]*tensor.Tensor{"chosen": x, "dense": dense(cube, values), "listed": sparse(x, tensor.Missing, nil), "NaNs": sparse(dense(cube, values), tensor.Zero, nil)} {
			for _, method := range methods[:2] {
				fit := mixed(t, x, method, d.Ranks...)
				if e := rowError(fit, model.Memberships); !(e < 1e-5) || !fit.Converged || fit.Sweeps >= 50 {
					t.Errorf("%g missing, %s, %s: error %g after %d sweeps", missing, name, method, e, fit.Sweeps)
				}
				for i := range 10 {
					if got := must(fit.Predict(fmt.Sprint(i), "7", "30")); !(math.Abs(got-whole.At(i, 7, 30)) < 1e-4) {
						t.Fatalf("%g missing, %s, %s: predicted %g, want %g", missing, name, method, got, whole.At(i, 7, 30))
					}
				}
			}
		}
	}
}

func TestMissingCellsInASparseNetworkAreNotZeros(t *testing.T) {
	shape := []int{60, 50, 12}
	_, x := drawTensor(t, simulate.Design{Shape: shape, Ranks: []int{2}, Cells: 4000})
	values := make([]float64, 60*50*12)
	for at, v := range x.Stored() {
		values[(at[0]*50+at[1])*12+at[2]] = v
	}
	for c := 0; c < len(values); c += 97 {
		values[c] = math.NaN()
	}
	a, b := mixed(t, dense(shape, values), tenmix.Auto, 2), mixed(t, sparse(dense(shape, values), tensor.Zero, nil), tenmix.Auto, 2)
	if !floats.EqualApprox(numbers(a), numbers(b), 1e-7) || !mat.EqualApprox(a.Modes[0].Errors, b.Modes[0].Errors, 1e-7) || !hasNote(b, "missing") {
		t.Errorf("the storage changes the result; notes %q", b.Diagnostics.Notes())
	}
}

func TestTiedModesShareOneResult(t *testing.T) {
	model, _ := drawTensor(t, simulate.Design{Shape: []int{8, 30, 30}, Ranks: []int{2, 3, 3}})
	// The same nodes at both ends, but slices that are not symmetric.
	shares := []*mat.Dense{model.Memberships[0], model.Memberships[1], model.Memberships[1]}
	_, x := drawTensor(t, simulate.Design{Shape: []int{8, 30, 30}, Ranks: []int{2, 3, 3}, Memberships: shares, Noise: simulate.None})
	x.Nodes = []int{1, 2}
	for _, method := range methods {
		fit := mixed(t, x, method, 2, 3)
		if e := rowError(fit, shares); len(fit.Modes) != 2 || fit.Modes[1].Name != "node" || !(e < 1e-6) {
			t.Errorf("%s: %d modes, error %g", method, len(fit.Modes), e)
		}
		if got := must(fit.Predict("3", "11", "20")); math.Abs(got-x.At(3, 11, 20)) > 1e-5 {
			t.Errorf("%s: predicted %g, want %g", method, got, x.At(3, 11, 20))
		}
	}
}

func TestErrorsAndComparisonsAreCalibrated(t *testing.T) {
	for _, d := range some(1, []simulate.Design{
		{Level: 2},
		{Noise: simulate.Gaussian, Level: 1, Symmetric: []int{0, 1}},
		{Noise: simulate.Poisson, Level: 30, DegreeSpread: 0.4},
		{Level: 1, Missing: 0.4},
	}) {
		var covered, shares, rejected, pairs float64
		for d.Seed = range uint64(20) {
			d.Memberships = nil
			model, _ := drawTensor(t, d)
			twins := mat.DenseCopyOf(model.Memberships[0])
			for i := 5; i < 40; i += 2 {
				twins.SetRow(i, twins.RawRowView(i-1))
			}
			d.Memberships = []*mat.Dense{twins, nil, nil}
			model, x := drawTensor(t, d)
			m := &mixed(t, x, tenmix.Auto, 3).Modes[0]
			if m.Shares == tenmix.PartOfCounts {
				twins = model.PartsOfCounts(0)
			}
			for c, j := range must(score.Memberships(m.Memberships, twins)).Match {
				for i := range m.Labels {
					if shares++; math.Abs(m.Memberships.At(i, j)-twins.At(i, c)) <= 1.96*m.Errors.At(i, j) {
						covered++
					}
				}
			}
			for i := 5; i < 40; i += 2 {
				if pairs++; must(m.Compare(m.Labels[i-1], m.Labels[i])).P < 0.05 {
					rejected++
				}
			}
			if c := must(m.Compare("0", "1")); c.P > 1e-6 || c.DF != 2 {
				t.Errorf("two pure nodes: %+v", c)
			}
		}
		// 360 tests at 5% reject a share with sd 0.011.
		if covered /= shares; covered < 0.9 || covered > 0.99 || math.Abs(rejected/pairs-0.05) > 0.03 {
			t.Errorf("noise %q: intervals cover %.3f, and %.3f of true nulls are rejected", d.Noise, covered, rejected/pairs)
		}
	}
}

// unevenNoise returns a model's cells with Gaussian noise whose sd is given for each node of the first mode.
func unevenNoise(t *testing.T, d simulate.Design, sd func(node int) float64) (*simulate.Model, *tensor.Tensor) {
	t.Helper()
	d.Noise = simulate.None
	model, values := draw(t, d)
	random := rand.New(rand.NewPCG(d.Seed, 9))
	for c := range values {
		values[c] += sd(c*d.Shape[0]/len(values)) * random.NormFloat64()
	}
	return model, dense(d.Shape, values)
}

func TestNoiseThatDiffersByNode(t *testing.T) {
	for name, c := range map[string]struct {
		shape []int
		sd    func(node int) float64
	}{
		"a third are noisy": {[]int{120, 30, 20}, func(node int) float64 { return []float64{0.5, 0.5, 2}[node/2%3] }},
		"short slices":      {[]int{120, 4, 3}, func(int) float64 { return 0.05 }},
	} {
		var rejected, pairs float64
		for seed := range uint64(8) {
			d := simulate.Design{Shape: c.shape, Ranks: []int{3, 3, 2}, Seed: seed}
			twins := mat.DenseCopyOf(must(simulate.Mixed(d)).Memberships[0])
			for i := 5; i < 120; i += 2 {
				twins.SetRow(i, twins.RawRowView(i-1))
			}
			d.Memberships = []*mat.Dense{twins, nil, nil}
			_, x := unevenNoise(t, d, c.sd)
			fit := mixed(t, x, tenmix.Auto, 0, 3, 2)
			m := &fit.Modes[0]
			if m.Rank != 3 || fit.Sweeps > 50 {
				t.Fatalf("%s: rank %d after %d sweeps", name, m.Rank, fit.Sweeps)
			}
			for i := 5; i < 120; i += 2 {
				if pairs++; must(m.Compare(m.Labels[i-1], m.Labels[i])).P < 0.05 {
					rejected++
				}
			}
		}
		if math.Abs(rejected/pairs-0.05) > 0.03 { // 3 sds for 464 tests
			t.Errorf("%s: %.3f of true nulls are rejected", name, rejected/pairs)
		}
	}
}

func TestAFixedDiagonalAddsNoCommunities(t *testing.T) {
	shape := []int{50, 50, 20}
	// One that is as strong as the weakest community hides it.
	for diagonal, rank := range map[float64]int{0: 3, 10: 3, 30: 2} {
		_, values := draw(t, simulate.Design{Shape: shape, Ranks: []int{3, 3, 2}, Level: 0.2, Signal: 30, Symmetric: []int{0, 1}})
		for c := range values {
			if c/20%50 == c/20/50 {
				values[c] = diagonal
			}
		}
		if fit := mixed(t, dense(shape, values), tenmix.Auto); fit.Modes[0].Rank != rank || fit.Modes[1].Rank != rank {
			t.Errorf("a diagonal of %g: ranks %v, notes %q", diagonal, ranksOf(fit), fit.Diagnostics.Notes())
		}
	}
}

func TestRoundingInAFileIsNotACommunity(t *testing.T) {
	_, values := draw(t, simulate.Design{Shape: []int{30, 25, 20}, Ranks: []int{2}, Noise: simulate.None})
	for _, digits := range []int{10, 6} {
		for c, v := range values {
			values[c] = must(strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64))
		}
		_, err := tenmix.Mixed(t.Context(), dense([]int{30, 25, 20}, values), tenmix.Options{Ranks: []int{3}})
		if err == nil || !strings.Contains(err.Error(), "only rank 2") {
			t.Errorf("%d digits: %v", digits, err)
		}
	}
}

func TestExtrapolationsEndWhereSlowSweepsDo(t *testing.T) {
	// A rank of 3 cuts through the close singular values of 8 communities.
	_, x := drawTensor(t, simulate.Design{Ranks: []int{8}, Level: 1, DegreeSpread: 0.5, Seed: 1})
	start := must(tenmix.Tucker(t.Context(), x, tenmix.Options{Ranks: []int{3}, Tolerance: 0.002}))
	auto := must(tenmix.Tucker(t.Context(), x, tenmix.Options{Ranks: []int{3}, Tolerance: 1e-11, MaxSweeps: 1000}))
	paper := must(tenmix.Tucker(t.Context(), x, tenmix.Options{Ranks: []int{3}, Tolerance: 1e-11, MaxSweeps: 1000, Method: tenmix.Paper, Start: start}))
	if math.Abs(auto.Explained-paper.Explained) > 1e-10 || !auto.Converged || 2*(auto.Sweeps-start.Sweeps) > paper.Sweeps {
		t.Errorf("auto explains %v after %d sweeps, and paper %v after %d", auto.Explained, auto.Sweeps, paper.Explained, paper.Sweeps)
	}
}

func TestFlatMarginsDoNotMisleadTheStart(t *testing.T) {
	for _, d := range []simulate.Design{
		{Shape: []int{2000, 10, 10}, Noise: simulate.Gaussian, Level: 0.3, DegreeSpread: 0.1, Seed: 17},
		{Shape: []int{50, 50, 50}, Noise: simulate.Bernoulli, DegreeSpread: 0.5, Seed: 3},
		{Shape: []int{300, 200, 4}, Noise: simulate.Gaussian, Level: 1, DegreeSpread: 0.6},
	} {
		d.Ranks, d.FlatMargins = []int{2}, true
		_, x := drawTensor(t, d)
		auto := must(tenmix.Tucker(t.Context(), x, tenmix.Options{Ranks: d.Ranks}))
		if paper := mixed(t, x, tenmix.Paper, 2); auto.Explained < paper.Explained-1e-3 {
			t.Errorf("%+v: auto explains %g, and paper %g", d, auto.Explained, paper.Explained)
		}
	}
}

func TestOneLargeSliceIsNotACorner(t *testing.T) {
	model, x := drawTensor(t, simulate.Design{Noise: simulate.Gaussian, Level: 0.5})
	fit := mixed(t, must(x.Rewrite(t.Context(), 0, func(node int, v float64) float64 {
		if node == 5 {
			return 3 * v
		}
		return v
	})), tenmix.Auto, 3)
	if e := rowError(fit, model.Memberships); e > 0.05 || math.Abs(fit.Modes[0].Scales[5]-3) > 0.1 {
		t.Errorf("the error is %.3f, and the slice's scale %.2f", e, fit.Modes[0].Scales[5])
	}
}
