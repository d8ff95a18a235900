package tenmix_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// undirected lays out layers whose weights are drawn once for each pair.
func undirected(layers, n int, draw func(i, j int) float64) *tensor.Tensor {
	drawn := map[[3]int]float64{}
	return networkOf(layers, n, func(l, i, j int) float64 {
		if i < j {
			drawn[[3]int{l, i, j}] = draw(i, j)
		}
		return drawn[[3]int{l, min(i, j), max(i, j)}]
	})
}

func groupsOf(n int, group func(i int) int) []int {
	groups := make([]int, n)
	for i := range groups {
		groups[i] = group(i)
	}
	return groups
}

// plantedPairs lists each edge once: a node draws ten, each within its group or, with the chance of mixing, anywhere.
func plantedPairs(t testing.TB, groups, size int, mixing float64) (x *tensor.Tensor, truth []int) {
	n, random, seen := groups*size, rand.New(rand.NewPCG(1, 1)), map[[2]int]bool{}
	cells := store.Cells{Index: make([][]int32, 2)}
	for edge := range 10 * n {
		i, j := edge/10, random.IntN(n)
		if random.Float64() > mixing {
			j = j - j%groups + i%groups
		}
		if pair := [2]int{min(i, j), max(i, j)}; i != j && !seen[pair] {
			seen[pair] = true
			cells.Add(pair[:], 1)
		}
	}
	x = (*tensor.Tensor)(must(store.FromCells(t.Context(), tensor.Axes(n, n), cells)))
	x.Nodes = []int{0, 1}
	return x, groupsOf(n, func(i int) int { return i % groups })
}

func checkLevels(t *testing.T, fit *tenmix.Fit) {
	t.Helper()
	levels := fit.Network.Levels
	if len(levels) > 8 || !slices.ContainsFunc(levels, func(z tenmix.Partition) bool { return slices.Equal(z.Communities, fit.Modes[0].Communities) }) {
		t.Errorf("the fit is not one of at most 8 levels, of which there are %d", len(levels))
	}
	for l, fine := range levels[1:] {
		hosts := map[int]int{}
		for i, c := range fine.Communities {
			if host, met := hosts[c]; met && host != levels[l].Communities[i] {
				t.Fatalf("community %d of %d lies in two of the %d", c, fine.Rank, levels[l].Rank)
			}
			hosts[c] = levels[l].Communities[i]
		}
		if len(hosts) != fine.Rank || fine.Rank <= levels[l].Rank {
			t.Errorf("a level of %d, after one of %d, has %d communities", fine.Rank, levels[l].Rank, len(hosts))
		}
	}
}

func TestLevelsHoldBothScalesOfAHierarchy(t *testing.T) {
	const n = 240
	random := rand.New(rand.NewPCG(1, 1))
	fit := communitiesOf(t, undirected(1, n, func(i, j int) float64 {
		return when(random.Float64() < 0.01+when(i%2 == j%2, 0.15)+when(i%6 == j%6, 0.35), 1)
	}), 0, tenmix.Auto)
	checkLevels(t, fit)
	for _, k := range []int{2, 6} {
		truth := groupsOf(n, func(i int) int { return i % k })
		if !slices.ContainsFunc(fit.Network.Levels, func(z tenmix.Partition) bool { return must(score.Communities(z.Communities, truth)).ARI > 0.98 }) {
			t.Errorf("no level has the %d groups", k)
		}
	}
}

func TestAThousandCommunities(t *testing.T) {
	const k = 1100
	x, truth := plantedPairs(t, k, 16, 0.3)
	fit := communitiesOf(t, x, 0, tenmix.Auto)
	if m := fit.Modes[0]; m.Rank != k || misplaced(fit, truth) > 0.001 || m.Loadings.RawMatrix().Cols != 32 {
		t.Errorf("%d communities, with %.3f misclustered", m.Rank, misplaced(fit, truth))
	}
	if edges := x.Count(); fit.Core.Values != nil || len(fit.Network.Means) > 2*edges || len(fit.Network.Bins) > 400 || fit.Check() != nil {
		t.Errorf("%d values, %d means and %d bins, for %d edges", len(fit.Core.Values), len(fit.Network.Means), len(fit.Network.Bins), edges)
	}
	checkLevels(t, fit)
}

func TestAnyNumberOfCommunitiesCanBeAskedFor(t *testing.T) {
	x, truth := plantedPairs(t, 100, 16, 0.3)
	for k, most := range map[int]float64{70: 0.301, 100: 0.001, 150: 0.15, 1600: 1} {
		fit := communitiesOf(t, x, k, tenmix.Auto)
		if got := slices.Max(fit.Modes[0].Communities) + 1; got != k || misplaced(fit, truth) > most {
			t.Errorf("asked for %d and got %d, with %.3f misclustered", k, got, misplaced(fit, truth))
		}
	}
}

func TestGroupsThatDifferOnlyInDirection(t *testing.T) {
	const n = 60
	for name, chances := range map[string][][]float64{
		"a cycle":      {{0.2, 0.36, 0.04}, {0.04, 0.2, 0.36}, {0.36, 0.04, 0.2}},
		"a flow":       {{0.3, 0.58}, {0.02, 0.3}},
		"only senders": {{0, 0.5}, {0, 0}},
	} {
		k, random := len(chances), rand.New(rand.NewPCG(1, 1))
		x := networkOf(1, n, func(_, i, j int) float64 { return when(i != j && random.Float64() < chances[i%k][j%k], 1) })
		x.Directed = true
		fit := communitiesOf(t, x, 0, tenmix.Auto)
		if fit.Modes[0].Rank != k || misplaced(fit, groupsOf(n, func(i int) int { return i % k })) > 0.02 || !fit.Diagnostics.Has(tenmix.DirectionKept) {
			t.Errorf("%s: found %v", name, fit.Modes[0].Communities)
		}
	}
}

func TestADirectedNetworkWithoutNoiseGivesItsParameters(t *testing.T) {
	const n = 12
	weight := func(_, i, j int) float64 {
		return [2][2]float64{{9, 3}, {1, 7}}[i/6][j/6] * float64(1+i%3) * float64(1+j%2)
	}
	fit := communitiesOf(t, networkOf(1, n, weight), 2, tenmix.Auto)
	z := fit.Modes[0].Communities
	for at, want := range networkOf(1, n, weight).Stored() {
		i, j := at[1], at[2]
		if got := fit.Network.Out.At(i, 0) * fit.Network.In.At(j, 0) * fit.Core.Values[2*z[i]+z[j]]; math.Abs(got-want) > 1e-9 {
			t.Fatalf("the fit at %v is %g, want %g", at, got, want)
		}
	}
}

func TestSignsAreModelled(t *testing.T) {
	const n = 90
	truth := groupsOf(n, func(i int) int { return i % 3 })
	var random *rand.Rand
	for name, draw := range map[string]func(i, j int) float64{
		"only the signs tell": func(i, j int) float64 { return when(random.Float64() < 0.3, when(i%3 == j%3, 2)-1) },
		"all are negative":    func(i, j int) float64 { return when(random.Float64() < 0.05+when(i%3 != j%3, 0.5), -1) },
		"one is negative": func(i, j int) float64 {
			return when(i+j == 1, -2) + when(random.Float64() < 0.05+when(i%3 == j%3, 0.5), 1)
		},
	} {
		random = rand.New(rand.NewPCG(1, 1))
		if fit := communitiesOf(t, undirected(1, n, draw), 0, tenmix.Auto); fit.Modes[0].Rank != 3 || misplaced(fit, truth) > 0 {
			t.Errorf("%s: found %v", name, fit.Modes[0].Communities)
		}
	}
}

func TestWeightsAloneTellUnequalGroupsApart(t *testing.T) {
	random, truth := rand.New(rand.NewPCG(1, 1)), groupsOf(60, func(i int) int { return min(i/10, 2) })
	for _, between := range []float64{0.2, 0.9} {
		x := undirected(1, len(truth), func(i, j int) float64 { return max(between, when(truth[i] == truth[j], 1)) + random.NormFloat64()/100 })
		if fit := communitiesOf(t, x, 0, tenmix.Auto); fit.Modes[0].Rank != 3 || misplaced(fit, truth) > 0 {
			t.Errorf("with %g between groups, found %v", between, fit.Modes[0].Communities)
		}
	}
}

func TestMeansCountNeitherMissingCellsNorAnEmptyDiagonal(t *testing.T) {
	const n = 20
	for name, missing := range map[string]func(i, j int) bool{
		"none":           func(int, int) bool { return false },
		"one, one way":   func(i, j int) bool { return i == 0 && j == 1 },
		"half, mirrored": func(i, j int) bool { return (i+j)%2 == 1 },
	} {
		for _, method := range networkMethods {
			fit := communitiesOf(t, networkOf(1, n, func(_, i, j int) float64 {
				return when(i != j, 1+when(i/10 == j/10, 4)) + when(missing(i, j), math.NaN())
			}), 2, method)
			if method == tenmix.Paper && name == "half, mirrored" {
				continue // its embedding takes those cells for 0, as published
			}
			if got := fmt.Sprintf("%.6g", fit.Core.Values); got != "[5 1 1 5]" || fit.Network.In != nil || fit.Explained < 1-1e-9 {
				t.Errorf("%s, %s: the means are %s, and explain %g", name, method, got, fit.Explained)
			}
		}
	}
}

func TestNoCommunityIsInvented(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	count := func(rate float64) float64 { return distuv.Poisson{Lambda: rate, Src: random}.Rand() }
	weights := map[string]func(rate float64) float64{
		"counts":         count,
		"edges":          func(rate float64) float64 { return min(count(rate), 1) },
		"random weights": func(rate float64) float64 { return min(count(rate), 1) * math.Exp(random.NormFloat64()) },
	}
	for _, name := range []string{"counts", "edges", "random weights"} {
		for _, d := range []struct {
			layers, n  int
			rate, tail float64
		}{{1, 200, 0.015, 0}, {2, 200, 0.02, 0.7}, {120, 30, 0.1, 0}, {40, 40, 0.03, 0.7}} {
			sizes := make([]float64, d.n)
			for i := range sizes {
				sizes[i] = math.Pow(random.Float64(), -d.tail)
			}
			x := undirected(d.layers, d.n, func(i, j int) float64 { return weights[name](d.rate * sizes[i] * sizes[j]) })
			if k := communitiesOf(t, x, 0, tenmix.Auto).Modes[0].Rank; k != 1 {
				t.Errorf("%s, %+v: %d communities", name, d, k)
			}
		}
	}
	if k := communitiesOf(t, undirected(1, 100, func(int, int) float64 { return random.NormFloat64() }), 0, tenmix.Auto).Modes[0].Rank; k != 1 {
		t.Errorf("%d communities in a full matrix of signed noise", k)
	}
	x := networkOf(1, 100, func(_, i, j int) float64 {
		return when(i < 50 == (j < 50), count(0.3)) + when(i < 50 != (j < 50), math.NaN())
	})
	if k := communitiesOf(t, x, 0, tenmix.Auto).Modes[0].Rank; k != 1 {
		t.Errorf("%d communities in two batches that were never compared", k)
	}
}

func TestConfidenceIsCalibrated(t *testing.T) {
	var nodes, expected, right [3]float64 // by confidence: under 0.7, under 0.95, and the rest
	for seed := range uint64(4) {
		x, truth := drawNetwork(t, simulate.NetworkDesign{Nodes: 1000, Communities: 2, Layers: 1, Degree: 6, Contrast: 5, Seed: seed})
		m := communitiesOf(t, x, 2, tenmix.Auto).Modes[0]
		same := 0
		for i, c := range m.Communities {
			same += int(when(c == truth[i], 1))
		}
		for i, c := range m.Communities {
			if p := m.Confidence[i]; c >= 0 {
				bin := int(when(p > 0.7, 1) + when(p > 0.95, 1))
				nodes[bin], expected[bin], right[bin] = nodes[bin]+1, expected[bin]+p, right[bin]+when(c == truth[i] == (same > 500), 1)
			}
		}
	}
	for bin, n := range nodes {
		if p := expected[bin] / n; math.Abs(right[bin]/n-p) > 0.01+3*math.Sqrt(p*(1-p)/n) {
			t.Errorf("of %.0f nodes with a mean confidence of %.3f, %.3f are right", n, p, right[bin]/n)
		}
	}
}

// Four cliques in a ring pair off in two ways that are equally likely.
func TestConfidenceCoversRivalPartitions(t *testing.T) {
	x := networkOf(1, 40, func(_, i, j int) float64 {
		return when(i != j && (i/10 == j/10 || (i/10+j/10)%2 == 1 && (i+j)%3 == 0), 1)
	})
	m := communitiesOf(t, x, 3, tenmix.Auto).Modes[0]
	if least := slices.Min(m.Confidence); least > 0.9 {
		t.Errorf("no node of %v has a confidence under %.2f", m.Communities, least)
	}
}

func TestNodesCutOffHaveLittleConfidence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	fit := communitiesOf(t, undirected(1, 62, func(i, j int) float64 {
		return when(j < 50 && random.Float64() < 0.03+when(i%2 == j%2, 0.5) || i >= 50 && i/2 == j/2, 1)
	}), 2, tenmix.Auto)
	if p := fit.Modes[0].Confidence; slices.Min(p[:50]) < 0.9 || slices.Max(p[50:]) > 0.6 || !fit.Diagnostics.Has(tenmix.CutOff) {
		t.Errorf("confidence %.2f", p)
	}
}

// Edges within a group recur from layer to layer, while those between groups spread thin and far outnumber them.
func TestManyCommunitiesInManyLayers(t *testing.T) {
	const groups, size, layers = 80, 12, 30
	n, random, cells := groups*size, rand.New(rand.NewPCG(1, 1)), store.Cells{Index: make([][]int32, 3)}
	for edge := range layers * n * 3 {
		i, j := edge%n, random.IntN(n)
		if random.IntN(2) == 0 {
			j += i%groups - j%groups
		}
		cells.Add([]int{edge / n / 3, min(i, j), max(i, j)}, 1)
	}
	x := (*tensor.Tensor)(must(store.FromCells(t.Context(), tensor.Axes(layers, n, n), cells)))
	x.Nodes = []int{1, 2}
	if fit := communitiesOf(t, x, 0, tenmix.Auto); fit.Modes[0].Rank != groups || misplaced(fit, groupsOf(n, func(i int) int { return i % groups })) > 0 {
		t.Errorf("found %d communities", fit.Modes[0].Rank)
	}
}
