package tenmix_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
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

var networkMethods = []tenmix.Method{tenmix.Paper, tenmix.Auto}

func drawNetwork(t testing.TB, d simulate.NetworkDesign) (x *tensor.Tensor, truth []int) {
	t.Helper()
	model := must(simulate.Network(d))
	return must(model.Tensor(t.Context())), model.Communities
}

// networkOf lays out layers of n nodes as a dense tensor.
func networkOf(layers, n int, weight func(l, i, j int) float64) *tensor.Tensor {
	values := make([]float64, layers*n*n)
	for cell := range values {
		values[cell] = weight(cell/(n*n), cell/n%n, cell%n)
	}
	x := dense([]int{layers, n, n}, values)
	x.Nodes = []int{1, 2}
	return x
}

// weightsOf reads the cells of a network whose first mode is its layers.
func weightsOf(x *tensor.Tensor) func(l, i, j int) float64 {
	cells := map[[3]int]float64{}
	for at, v := range x.Stored() {
		cells[[3]int(at)] = v
	}
	return func(l, i, j int) float64 { return cells[[3]int{l, i, j}] }
}

func when(condition bool, weight float64) float64 {
	if condition {
		return weight
	}
	return 0
}

// communitiesOf chooses the number of communities if k is 0.
func communitiesOf(t testing.TB, x *tensor.Tensor, k int, method tenmix.Method) *tenmix.Fit {
	t.Helper()
	fit, err := tenmix.Communities(t.Context(), x, tenmix.Options{Ranks: []int{k}, Method: method})
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func misplaced(fit *tenmix.Fit, truth []int) float64 {
	return must(score.Communities(fit.Modes[0].Communities, truth)).Misclustering
}

func TestAutoMisclustersFewerThanDCMASE(t *testing.T) {
	for layers, ratio := range map[int]float64{5: 2.5, 10: 5} {
		var paper, auto float64
		for design := range 6 * 4 {
			x, truth := drawNetwork(t, simulate.NetworkDesign{
				Layers: layers, Seed: uint64(design),
				Affinities:  []simulate.Variation{simulate.Same, simulate.Different}[design%2],
				Corrections: []simulate.Variation{simulate.Same, simulate.Different, simulate.Alternating}[design%3],
			})
			paper += misplaced(communitiesOf(t, x, 3, tenmix.Paper), truth) / 24
			auto += misplaced(communitiesOf(t, x, 3, tenmix.Auto), truth) / 24
		}
		// The published means over the designs, give or take three standard errors of 24 draws.
		published := map[int][2]float64{5: {0.214, 0.10}, 10: {0.073, 0.05}}[layers]
		if t.Logf("%d layers: %.4f against %.4f", layers, auto, paper); math.Abs(paper-published[0]) > published[1] || ratio*auto > paper {
			t.Errorf("%d layers: paper misclusters %.3f, and auto %.3f", layers, paper, auto)
		}
	}
}

func TestTheNumberOfCommunitiesIsChosen(t *testing.T) {
	for _, k := range []int{1, 2, 5, 8} {
		x, _ := drawNetwork(t, simulate.NetworkDesign{Communities: k, Corrections: simulate.Different, Seed: uint64(k)})
		if m := communitiesOf(t, x, 0, networkMethods[k%2]).Modes[0]; m.Rank != k || m.RankRule == "" {
			t.Errorf("chose %d by %q, want %d", m.Rank, m.RankRule, k)
		}
	}
	cliques := networkOf(1, 14*6, func(_, i, j int) float64 { return when(i != j && i/6 == j/6, 1) })
	if k := communitiesOf(t, cliques, 0, tenmix.Paper).Modes[0].Rank; k != 14 {
		t.Errorf("chose %d for 14 cliques", k)
	}
	x, _ := drawNetwork(t, simulate.NetworkDesign{Communities: 1, Layers: 1, Nodes: 80})
	noise := weightsOf(x)
	copies := networkOf(8, 80, func(_, i, j int) float64 { return noise(0, i, j) })
	if k := communitiesOf(t, copies, 0, tenmix.Auto).Modes[0].Rank; k != 1 {
		t.Errorf("chose %d for copies of one layer of noise", k)
	}
}

func TestANoiseFreeNetworkGivesItsParameters(t *testing.T) {
	const n, layers = 30, 2
	community := func(i int) int { return min(i/7, 2) } // of 7, 7 and 16 nodes
	affinities := [layers][3][3]float64{{{9, 1, 2}, {1, 7, 1}, {2, 1, 5}}, {{1, 6, 2}, {6, 1, 3}, {2, 3, 8}}}
	weight := func(l, i, j int) float64 {
		return affinities[l][community(i)][community(j)] * float64(2+(i+l)%3) * float64(2+(j+l)%3)
	}
	for _, method := range networkMethods {
		fit := communitiesOf(t, networkOf(layers, n, weight), 3, method)
		z, network := fit.Modes[0].Communities, fit.Network
		if z[0] != 1 || z[7] != 2 || z[14] != 0 || math.Abs(fit.Explained-1) > 1e-12 || fit.Diagnostics.Warnings() != nil {
			t.Fatalf("%s: communities %v, explained %g, warnings %q", method, z, fit.Explained, fit.Diagnostics.Warnings())
		}
		total := 0.0
		for at, want := range networkOf(layers, n, weight).Stored() {
			l, i, j := at[0], at[1], at[2]
			if got := network.Degrees.At(i, l) * network.Degrees.At(j, l) * fit.Core.Values[l*9+z[i]*3+z[j]]; math.Abs(got-want) > 1e-9 {
				t.Fatalf("%s: the fit at %v is %g, want %g", method, at, got, want)
			}
			total += want
		}
		if mean := floats.Sum(mat.Col(nil, 1, network.Degrees)[:7]) / 7; math.Abs(mean-1) > 1e-12 {
			t.Errorf("%s: a community's mean degree correction is %g", method, mean)
		}
		if len(network.Bins) != n || math.Abs(mat.Sum(network.Adjacency)-total) > 1e-6 ||
			!slices.IsSortedFunc(network.Bins, func(a, b tenmix.Bin) int { return a.Community - b.Community }) {
			t.Errorf("%s: bins %v hold %g of %g", method, network.Bins, mat.Sum(network.Adjacency), total)
		}
	}
}

func TestEveryKindOfNetwork(t *testing.T) {
	const n = 60
	x, truth := drawNetwork(t, simulate.NetworkDesign{Nodes: n, Layers: 4, Degree: 15, Contrast: 12, Corrections: simulate.Alternating})
	edge, random := weightsOf(x), rand.New(rand.NewPCG(1, 1))
	together := func(i, j int) bool { return i != j && truth[i] == truth[j] }
	for name, x := range map[string]*tensor.Tensor{
		"directed":      networkOf(4, n, func(l, i, j int) float64 { return when(i < j == ((i+j)%2 == 0), edge(l, i, j)) }),
		"self-loops":    networkOf(4, n, func(l, i, j int) float64 { return edge(l, i, j) + when(i == j, 1) }),
		"huge weights":  networkOf(4, n, func(l, i, j int) float64 { return edge(l, i, j) * 1e200 * (1 + random.Float64()) }),
		"tiny weights":  networkOf(4, n, func(l, i, j int) float64 { return edge(l, i, j) * 1e-200 * (1 + random.Float64()) }),
		"missing cells": networkOf(4, n, func(l, i, j int) float64 { return edge(l, i, j) + when((i*j+l)%5 == 1, math.NaN()) }),
		"empty layers":  networkOf(7, n, func(l, i, j int) float64 { return edge(l-2, i, j) }),
		"absent nodes":  networkOf(8, n, func(l, i, j int) float64 { return when((i+l)%3 > 0 && (j+l)%3 > 0, edge(l%4, i, j)) }),
		"equal cliques": networkOf(1, n, func(_, i, j int) float64 { return when(together(i, j), 1) }),
		"repelling":     networkOf(2, n, func(_, i, j int) float64 { return when(truth[i] != truth[j] && random.IntN(3) > 0, 1) }),
	} {
		for _, method := range networkMethods {
			fit := communitiesOf(t, x, 3, method)
			if e := misplaced(fit, truth); e > 0 || fit.Method != method || !fit.Converged {
				t.Errorf("%s, %s: misclustered %.2f by %s, warnings %q", name, method, e, fit.Method, fit.Diagnostics.Warnings())
			}
		}
	}
}

func TestFaintSimilaritiesAreNotTakenForCounts(t *testing.T) {
	random, truth := rand.New(rand.NewPCG(1, 1)), slices.Repeat([]int{0, 1, 2}, 20)
	x := networkOf(2, len(truth), func(_, i, j int) float64 {
		return when(i != j, 0.5+when(truth[i] == truth[j], 0.05)+random.Float64()/20)
	})
	if fit := communitiesOf(t, x, 3, tenmix.Auto); misplaced(fit, truth) > 0 {
		t.Errorf("found %v", fit.Modes[0].Communities)
	}
}

func TestManyThinLayersPoolTheirEdges(t *testing.T) {
	x, truth := drawNetwork(t, simulate.NetworkDesign{Nodes: 45, Layers: 1000, Degree: 0.2, Contrast: 4})
	if fit := communitiesOf(t, x, 3, tenmix.Auto); misplaced(fit, truth) > 0 || len(fit.Network.Layers) != 1000 {
		t.Errorf("misclustered %.2f in %d layers", misplaced(fit, truth), len(fit.Network.Layers))
	}
}

func TestCorrelationsAreModelled(t *testing.T) {
	random, truth := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]int{0, 1, 2}, 15)
	x := networkOf(3, len(truth), func(_, i, j int) float64 {
		return min(1, when(i == j, 9)+when(truth[i] == truth[j], 0.6)-0.2+random.NormFloat64()/10)
	})
	fit := communitiesOf(t, x, 0, tenmix.Auto)
	if fit.Method != tenmix.Auto || !fit.Diagnostics.Has(tenmix.NegativeWeights) || fit.Modes[0].Rank != 3 || misplaced(fit, truth) > 0 {
		t.Errorf("%s found %v, with notes %q", fit.Method, fit.Modes[0].Communities, fit.Diagnostics.Notes())
	}
}

func TestNodesWithoutEdgesKeepEmptyRows(t *testing.T) {
	x := networkOf(2, 12, func(_, i, j int) float64 { return when(i/6 == j/6 && i%6 > 0 && j%6 > 0 || i+j == 0, 1) })
	for _, method := range networkMethods {
		fit := communitiesOf(t, x, 2, method)
		m := fit.Modes[0]
		if want := []int{-1, 0, 0, 0, 0, 0, -1, 1, 1, 1, 1, 1}; !slices.Equal(m.Communities, want) || !hasWarning(fit, `"0", "6" have no edge`) {
			t.Errorf("%s: communities %v, warnings %q", method, m.Communities, fit.Diagnostics.Warnings())
		}
		if !math.IsNaN(m.Confidence[6]) || !math.IsNaN(m.Loadings.At(6, 0)) || !math.IsNaN(fit.Network.Degrees.At(6, 1)) || m.Confidence[7] < 0.9 {
			t.Errorf("%s: confidence %v", method, m.Confidence)
		}
	}
}

// networkNumbers flattens what a fit of a network found.
func networkNumbers(fit *tenmix.Fit) string {
	m := fit.Modes[0]
	return fmt.Sprint(m.Communities, m.Confidence, m.Loadings, m.Spectrum, fit.Explained, fit.Network.Degrees, fit.Network.Adjacency)
}

func TestThreadsChangeNoCommunity(t *testing.T) {
	x, _ := drawNetwork(t, simulate.NetworkDesign{Nodes: 6000, Layers: 3, Degree: 24, Contrast: 5})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	// Three communities are plain, and two take the whole search.
	for _, c := range []struct {
		k      int
		method tenmix.Method
	}{{3, tenmix.Paper}, {3, tenmix.Auto}, {2, tenmix.Auto}} {
		runtime.GOMAXPROCS(1)
		want := networkNumbers(communitiesOf(t, x, c.k, c.method))
		if runtime.GOMAXPROCS(5); networkNumbers(communitiesOf(t, x, c.k, c.method)) != want {
			t.Errorf("%v: one thread and five disagree", c)
		}
	}
}

func TestStorageAndModeOrderChangeNoCommunity(t *testing.T) {
	const n = 40
	x, _ := drawNetwork(t, simulate.NetworkDesign{Nodes: n, Layers: 6, Contrast: 6})
	edge := weightsOf(x)
	// The modes are source, year, target and month; layer l is month l%3 of year l/3.
	values := make([]float32, n*2*n*3)
	for cell := range values {
		values[cell] = float32(edge(cell/n%2*3+cell/(2*n*n), cell%n, cell/(2*n)%n))
	}
	shuffled := must(tensor.FromArray(tensor.Axes(n, 2, n, 3), values, tensor.ColumnMajor))
	shuffled.Nodes = []int{0, 2}
	for _, method := range networkMethods {
		want := communitiesOf(t, sparse(networkOf(6, n, edge), tensor.Missing, nil), 3, method)
		for _, x := range []*tensor.Tensor{networkOf(6, n, edge), shuffled, sparse(shuffled, tensor.Zero, nil)} {
			if networkNumbers(communitiesOf(t, x, 3, method)) != networkNumbers(want) {
				t.Errorf("%s: shape %v gives another fit", method, x.Shape())
			}
		}
		fit := communitiesOf(t, shuffled, 3, method)
		if got, mean := fit.Core.Values[((2*2+1)*3+0)*3+1], want.Core.Values[4*9+2*3+0]; got != mean || fit.Network.Layers[4] != "1/1" {
			t.Errorf("%s: layer %q has the mean %g, want %g", method, fit.Network.Layers[4], got, mean)
		}
	}
}

func TestCommunitiesStopWhenCancelled(t *testing.T) {
	x, _ := drawNetwork(t, simulate.NetworkDesign{Nodes: 24, Layers: 3, Contrast: 8})
	for _, method := range networkMethods {
		for stage := 1; ; stage++ {
			ctx, cancel := context.WithCancel(t.Context())
			told := 0
			_, err := tenmix.Communities(ctx, x, tenmix.Options{Method: method, Progress: func(string) {
				if told++; told == stage {
					cancel()
				}
			}})
			if cancel(); told < stage && err == nil && stage > 4 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, stage %d: %v", method, stage, err)
			}
		}
	}
}

func TestCommunitiesRefusalsNameTheirCause(t *testing.T) {
	ring := func(weight float64) *tensor.Tensor {
		return networkOf(1, 6, func(_, i, j int) float64 { return when(j == (i+1)%5 && i < 5, weight) })
	}
	for want, c := range map[string]struct {
		x    *tensor.Tensor
		opts tenmix.Options
	}{
		"exceed the 5 nodes that have an edge": {ring(1), tenmix.Options{Ranks: []int{6}}},
		"takes one number":                     {ring(1), tenmix.Options{Ranks: []int{2, 2}}},
		"cannot be -1":                         {ring(1), tenmix.Options{Ranks: []int{-1}}},
		`no method "hosvd"`:                    {ring(1), tenmix.Options{Method: tenmix.HOSVD}},
		"no edge between two nodes":            {ring(0), tenmix.Options{}},
		"has an infinite weight":               {ring(math.Inf(1)), tenmix.Options{}},
		"Options.Nodes":                        {dense([]int{2, 2}, []float64{0, 1, 1, 0}), tenmix.Options{}},
	} {
		if _, err := tenmix.Communities(t.Context(), c.x, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTinyNetworksGiveWholeAnswers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 150 {
		n, sparsity := 2+random.IntN(8), 1+random.IntN(12)
		x := networkOf(1+random.IntN(3), n, func(l, i, j int) float64 {
			return when(l+i == 0 && j == 1 || random.IntN(sparsity) == 0, []float64{1, 1, 7, 1e-9, 1e12}[random.IntN(1+trial%5)])
		})
		k := random.IntN(n + 1)
		fit, err := tenmix.Communities(t.Context(), x, tenmix.Options{Ranks: []int{k}, Method: networkMethods[trial%2]})
		if err != nil {
			if !strings.Contains(err.Error(), "nodes that have an edge") {
				t.Errorf("trial %d: %v", trial, err)
			}
			continue
		}
		m := fit.Modes[0]
		for i, c := range m.Communities {
			if c >= 0 && !(0 <= m.Confidence[i] && m.Confidence[i] <= 1) {
				t.Errorf("trial %d: confidence %v", trial, m.Confidence)
			}
		}
		if slices.Max(m.Communities) != m.Rank-1 || floats.HasNaN(append(fit.Core.Values, fit.Explained)) {
			t.Errorf("trial %d: %d communities %v with means %v", trial, m.Rank, m.Communities, fit.Core.Values)
		}
	}
}

func ExampleCommunities() {
	ctx := context.Background()
	model, _ := simulate.Network(simulate.NetworkDesign{Nodes: 120, Communities: 4, Contrast: 5})
	x, _ := model.Tensor(ctx)

	fit, err := tenmix.Communities(ctx, x, tenmix.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	nodes := fit.Mode("node")
	fmt.Println(nodes.Rank, "communities of", len(nodes.Labels), "nodes in", len(fit.Network.Layers), "layers")
	// Output: 4 communities of 120 nodes in 10 layers
}

func BenchmarkCommunities(b *testing.B) {
	for name, d := range map[string]simulate.NetworkDesign{
		"small":       {Communities: 3},
		"thin-layers": {Communities: 3, Nodes: 200, Layers: 2000, Degree: 2},
		"large":       {Communities: 5, Nodes: 100_000, Degree: 16, Contrast: 10},
	} {
		b.Run(name, func(b *testing.B) {
			x, _ := drawNetwork(b, d)
			for _, method := range networkMethods {
				b.Run(string(method), func(b *testing.B) {
					for b.Loop() {
						communitiesOf(b, x, d.Communities, method)
					}
				})
			}
		})
	}
}
