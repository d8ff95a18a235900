package tenmix_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// A story is a network in time. Its volume has seasons, and its degrees waver.
type story struct {
	seed     uint64
	group    func(layer, i int) int        // by default, three equal ones; -1 is away
	affinity func(layer, a, b int) float64 // by default, 6 within and 1 between; negative for negative edges
	volume   func(layer int) float64
	persist  float64 // the share of the edges that last into the next layer
	counts   bool
	directed bool
}

const storyLayers, storyNodes = 24, 90

func assortative(_, a, b int) float64 { return 1 + when(a == b, 5) }

func (s story) groupOf(layer, i int) int {
	if s.group == nil {
		return i % 3
	}
	return s.group(layer, i)
}

func (s story) tensor() *tensor.Tensor {
	const n = storyNodes
	if s.affinity == nil {
		s.affinity = assortative
	}
	random, weights := rand.New(rand.NewPCG(s.seed, 1)), make([][n][n]float64, storyLayers)
	for l := range weights {
		var sizes [n]float64
		for i := range sizes {
			sizes[i] = (0.6 + 0.2*float64(i/3%5)) * math.Exp(0.3*random.NormFloat64())
		}
		volume := 0.05 * (1 + 0.3*math.Sin(float64(l)/2)) * (1 - when(l > 0, s.persist))
		if s.volume != nil {
			volume *= s.volume(l)
		}
		for cell := range n * n {
			i, j := cell/n, cell%n
			a, b := s.groupOf(l, i), s.groupOf(l, j)
			if i == j || min(a, b) < 0 || volume == 0 || i > j && !s.directed {
				continue
			}
			affinity := s.affinity(l, a, b)
			w := distuv.Poisson{Lambda: volume * sizes[i] * sizes[j] * math.Abs(affinity), Src: random}.Rand()
			if !s.counts {
				w = min(w, 1)
			}
			if weights[l][i][j] = math.Copysign(w, affinity); l > 0 && w == 0 && random.Float64() < s.persist {
				weights[l][i][j] = weights[l-1][i][j]
			}
			if !s.directed {
				weights[l][j][i] = weights[l][i][j]
			}
		}
	}
	x := networkOf(storyLayers, n, func(l, i, j int) float64 { return weights[l][i][j] })
	x.Modes[0] = tensor.Numbered("day", storyLayers, 0)
	return x
}

func changesOf(t *testing.T, x *tensor.Tensor) *tenmix.Fit {
	t.Helper()
	fit, err := tenmix.Changes(t.Context(), x, tenmix.Options{})
	if err = cmp.Or(err, fit.Check()); err != nil {
		t.Fatal(err)
	}
	return fit
}

func told(line *tenmix.Timeline) string {
	var changes []string
	for _, c := range line.Changes {
		changes = append(changes, line.Layers[c.Layer]+" "+string(c.Kind))
	}
	return strings.Join(changes, ", ")
}

// strayed is the share of the nodes over all layers that are not in the community that has most of their group.
func (s story) strayed(line *tenmix.Timeline) float64 {
	met, best := map[[2]int]int{}, map[int]int{}
	for l, communities := range line.Communities {
		for i, c := range communities {
			pair := [2]int{s.groupOf(l, i), c}
			met[pair]++
			best[pair[0]] = max(best[pair[0]], met[pair])
		}
	}
	share := 1.0
	for _, right := range best {
		share -= float64(right) / (storyLayers * storyNodes)
	}
	return share
}

func loosened(l, a, b int) float64 { return assortative(l, a, b) + when(l >= 8 && a+b == 1, 2) }

func nineMove(l, i int) int { return (i + int(when(l >= 16 && i < 9, 1))) % 3 }

func TestChangesAndMoversAreFound(t *testing.T) {
	for name, s := range map[string]story{
		"edges":           {volume: func(int) float64 { return 2 }},
		"edges that last": {persist: 0.6, volume: func(int) float64 { return 2.5 }},
		"counts":          {counts: true, volume: func(int) float64 { return 10 }},
		"directed":        {directed: true},
	} {
		s.group, s.affinity = nineMove, loosened
		line := changesOf(t, s.tensor()).Timeline
		if got := told(line); got != "8 affinity, 16 membership" {
			t.Errorf("%s: found %q", name, got)
			continue
		}
		var movers []int
		for _, m := range line.Moves {
			if movers = append(movers, m.Node); m.From != line.Communities[0][m.Node] || m.To != line.Communities[storyLayers-1][m.Node] || m.Confidence < 0.5 {
				t.Errorf("%s: a wrong move, %+v", name, m)
			}
		}
		if slices.Sort(movers); fmt.Sprint(movers) != "[0 1 2 3 4 5 6 7 8]" || s.strayed(line) > 0.005 {
			t.Errorf("%s: the movers are %v, and %.3f have strayed", name, movers, s.strayed(line))
		}
		looser, first := []int{line.Communities[0][0], line.Communities[0][1]}, line.Changes[0].Shifts
		if !slices.ContainsFunc(first, func(s tenmix.Shift) bool {
			return s.From != s.To && slices.Contains(looser, s.From) && slices.Contains(looser, s.To) && s.Ratio > 1.3
		}) {
			t.Errorf("%s: communities %v drew closer, but the shifts are %+v", name, looser, first)
		}
		if size := line.Changes[1].Size; size < 0.05 || size > 0.15 {
			t.Errorf("%s: a tenth of the nodes moved, and the size is %.3f", name, size)
		}
	}
}

func TestChangesOfDirectionAndSign(t *testing.T) {
	for name, s := range map[string]story{
		"a cycle turns about": {directed: true, affinity: func(l, a, b int) float64 {
			return assortative(l, a, b) + when((a+1+l/12)%3 == b, 2)
		}},
		"friends fall out": {affinity: func(l, a, b int) float64 {
			return assortative(l, a, b) * (1 - when(a != b && (a+b != 1 || l >= 12), 2))
		}},
	} {
		if line := changesOf(t, s.tensor()).Timeline; told(line) != "12 affinity" || line.Moves != nil {
			t.Errorf("%s: found %q, and %d moves", name, told(line), len(line.Moves))
		}
	}
}

func TestCommunitiesAreBornAndMerge(t *testing.T) {
	for name, c := range map[string]struct {
		group func(l, i int) int
		lives string // of the communities, sorted
		at    []int
	}{
		"a birth":  {func(l, i int) int { return max(i%3, int(when(l >= 14 && i < 18, 3))) }, "[[0 23] [0 23] [0 23] [14 23]]", []int{14}},
		"a merger": {func(l, i int) int { return int(when(l < 10 || i%5 < 4, float64(i%5%3+i%5/4*2))) }, "[[0 9] [0 23] [0 23] [0 23]]", []int{10}},
		"a split, undone": {func(l, i int) int {
			return max(i%5/2, int(when(8 <= l && l < 16 && i%5 < 2 && i < 36, 3)))
		}, "[[0 23] [0 23] [0 23] [8 15]]", []int{8, 16}},
	} {
		s := story{group: c.group, volume: func(int) float64 { return 2 }}
		fit := changesOf(t, s.tensor())
		lives := make([][]int, fit.Modes[0].Rank)
		for community := range lives {
			first, last := fit.Timeline.Life(community)
			lives[community] = []int{first, last}
		}
		slices.SortFunc(lives, slices.Compare)
		found := slices.EqualFunc(fit.Timeline.Changes, c.at, func(c tenmix.Change, at int) bool { return c.Layer == at && c.Kind != tenmix.AffinityChange })
		if !found || fmt.Sprint(lives) != c.lives || s.strayed(fit.Timeline) > 0.005 {
			t.Errorf("%s: found %q, with the lives %v, and %.3f have strayed", name, told(fit.Timeline), lives, s.strayed(fit.Timeline))
		}
	}
}

func TestVolumeAndDegreesAreNoChange(t *testing.T) {
	triples := func(l int) float64 { return 1 + when(l >= 12, 2) }
	for name, s := range map[string]story{
		"seasons":            {},
		"edges that last":    {persist: 0.6},
		"more edges":         {volume: triples},
		"more lasting edges": {volume: triples, persist: 0.6},
		"higher counts":      {volume: func(l int) float64 { return 8 * triples(l) }, counts: true},
		"one odd layer":      {affinity: func(l, a, b int) float64 { return assortative(l, a, b) + when(l == 9 && a != b, 8) }},
	} {
		for s.seed = range 3 {
			fit := changesOf(t, s.tensor())
			if line := fit.Timeline; line.Changes != nil || line.Moves != nil || fit.Diagnostics.Has(tenmix.VolumeChange) != (s.volume != nil) ||
				fit.Diagnostics.Has(tenmix.OddLayers) != (s.affinity != nil) {
				t.Errorf("%s, seed %d: found %q and %d moves, with the notes %q", name, s.seed, told(line), len(line.Moves), fit.Diagnostics.Notes())
			}
		}
	}
}

func TestNodesComeAndGo(t *testing.T) {
	s := story{group: func(l, i int) int {
		if i < 15 && l < 10 || i >= 75 && l >= 14 || i == 40 && 8 <= l && l < 16 {
			return -1
		}
		return i % 3
	}}
	if line := changesOf(t, s.tensor()).Timeline; line.Changes != nil || line.Moves != nil || s.strayed(line) > 0.005 {
		t.Errorf("found %q and %d moves, and %.3f have strayed", told(line), len(line.Moves), s.strayed(line))
	}
}

func TestLayersAreOrderedByTheirDates(t *testing.T) {
	// The days run backwards, and two in seven are empty.
	x := story{affinity: loosened, volume: func(l int) float64 { return when(l%7 < 5, 2) }}.tensor()
	for l := range storyLayers {
		x.Modes[0].Labels[l] = fmt.Sprintf("2021-03-%02d", 30-l)
	}
	fit := changesOf(t, x)
	if line := fit.Timeline; told(line) != "2021-03-23 affinity" || len(line.Layers) != 18 || !slices.IsSorted(line.Layers) || !fit.Diagnostics.Has(tenmix.EmptyLayers) {
		t.Errorf("found %q in %v", told(line), line.Layers)
	}
}

func TestTwoLayersShowWhoMoved(t *testing.T) {
	fit := changesOf(t, networkOf(2, 40, func(l, i, j int) float64 { return when(i != j && (i/20 == j/20) != (l == 1 && min(i, j) == 0), 1) }))
	if moves := fit.Timeline.Moves; len(moves) != 1 || moves[0].Node != 0 || moves[0].Layer != 1 || !fit.Diagnostics.Has(tenmix.FewLayers) {
		t.Errorf("the moves are %+v", moves)
	}
}

func TestChangesNeedOrderedLayers(t *testing.T) {
	ring := func(layers int) *tensor.Tensor {
		return networkOf(layers, 6, func(l, i, j int) float64 { return when(l < 2 && (i+1)%6 == j, 1) })
	}
	named, twice := ring(2), dense([]int{2, 2, 2, 2}, slices.Repeat([]float64{0, 1, 1, 0}, 4))
	named.Modes[0].Labels, twice.Nodes = []string{"work", "home"}, []int{2, 3}
	for want, x := range map[string]*tensor.Tensor{"neither all dates nor all numbers": named, "only one layer": ring(1), "there are 2 besides the nodes": twice} {
		var refusal tenmix.DataError
		if _, err := tenmix.Changes(t.Context(), x, tenmix.Options{}); !errors.As(err, &refusal) || refusal.Code != tenmix.Unordered || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChangesKeepThePromisesOfAFit(t *testing.T) {
	x := story{group: nineMove, affinity: loosened}.tensor()
	x.Modes[1].Labels[0], x.Modes[2].Labels[0] = "=1,\"a\"", "=1,\"a\""
	one := must(tenmix.Changes(t.Context(), x, tenmix.Options{Threads: 1}))
	if three := must(tenmix.Changes(t.Context(), x, tenmix.Options{Threads: 3})); !reflect.DeepEqual(one, three) {
		t.Error("the thread count changes the result")
	}
	dir := t.TempDir() + "/fit"
	must(result.Write(t.Context(), dir, &result.Result{Fit: one}))
	if read := must(result.Read(dir)).Fit; !reflect.DeepEqual(read.Timeline, one.Timeline) || len(one.Timeline.Moves) == 0 {
		t.Errorf("%+v was read as %+v", one.Timeline.Moves, read.Timeline.Moves)
	}
	for _, opts := range []tenmix.Options{{Ranks: []int{3}}, {Ranks: []int{3}, Method: tenmix.Paper}, {Start: one}} {
		if got := told(must(tenmix.Changes(t.Context(), x, opts)).Timeline); got != told(one.Timeline) {
			t.Errorf("%v by %q: found %q", opts.Ranks, opts.Method, got)
		}
	}
	for _, stage := range []string{"gathering the layers", "looking for changes", "following the nodes"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := tenmix.Changes(ctx, x, tenmix.Options{Ranks: []int{3}, Progress: func(doing string) {
			if doing == stage {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: %v", stage, err)
		}
	}
}

func TestTinySeriesGiveWholeAnswers(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 150 {
		n, sparsity := 2+random.IntN(8), 1+random.IntN(20)
		x := networkOf(2+random.IntN(9), n, func(l, i, j int) float64 {
			return when(l < 2 && i == 0 && j == 1, 1) + when(i+j > 1 && random.IntN(sparsity) == 0, []float64{1, 7, -1, 1e-9, 1e12, math.NaN()}[random.IntN(1+trial%6)])
		})
		fit, err := tenmix.Changes(t.Context(), x, tenmix.Options{Ranks: []int{random.IntN(4)}})
		if refusal := (tenmix.DataError{}); errors.As(err, &refusal) && refusal.Code == tenmix.RankTooHigh {
			continue
		}
		dir := fmt.Sprint(t.TempDir(), "/fit")
		if err == nil {
			_, err = result.Write(t.Context(), dir, &result.Result{Fit: fit})
		}
		if err == nil {
			_, err = result.Read(dir)
		}
		if err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		for l, communities := range fit.Timeline.Communities {
			for i, c := range communities {
				if p := fit.Timeline.Confidence.At(i, l); c >= 0 != (0 <= p && p <= 1) {
					t.Fatalf("trial %d: community %d has the confidence %g", trial, c, p)
				}
			}
		}
	}
}

func TestFlightsChangedMostInApril2020(t *testing.T) {
	line := changesOf(t, must(tensorio.ReadFile(shared(t, "us-flights", "flights.csv.gz"), tensorio.Options{Network: true}))).Timeline
	if line.Changes == nil || line.Layers[slices.MaxFunc(line.Changes, func(a, b tenmix.Change) int { return cmp.Compare(a.Size, b.Size) }).Layer] != "2020-04" {
		t.Errorf("found %+v", line.Changes)
	}
}

func ExampleChanges() {
	// Two cliques of ten meet on six days. On the fourth, node 0 changes sides.
	const days, n = 6, 20
	values := make([]float64, days*n*n)
	for cell := range values {
		day, i, j := cell/n/n, cell/n%n, cell%n
		side := func(node int) bool { return node >= 10 || node == 0 && day >= 3 }
		if i != j && side(i) == side(j) {
			values[cell] = 1
		}
	}
	x, _ := tensor.FromArray(tensor.Axes(days, n, n), values, tensor.RowMajor)
	x.Nodes = []int{1, 2}

	fit, err := tenmix.Changes(context.Background(), x, tenmix.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, move := range fit.Timeline.Moves {
		fmt.Println("node", fit.Modes[0].Labels[move.Node], "moved in layer", fit.Timeline.Layers[move.Layer])
	}
	// Output: node 0 moved in layer 3
}

func TestAMoverIsPredictedByItsCommunityOfTheTime(t *testing.T) {
	x := networkOf(8, 20, func(l, i, j int) float64 {
		side := func(node int) bool { return node >= 10 || node == 0 && l >= 4 }
		return when(i != j && side(i) == side(j), 1)
	})
	fit := changesOf(t, x)
	for _, cell := range [][]int{{1, 0, 5}, {1, 0, 15}, {6, 0, 5}, {6, 0, 15}} {
		if got := must(fit.Predict(fmt.Sprint(cell[0]), fmt.Sprint(cell[1]), fmt.Sprint(cell[2]))); math.Abs(got-x.At(cell...)) > 1e-9 {
			t.Errorf("the fit at %v is %g, want %g", cell, got, x.At(cell...))
		}
	}
}

func TestCommunitiesThatDrawCloseStayApart(t *testing.T) {
	s := story{counts: true, volume: func(int) float64 { return 20 }, affinity: func(l, a, b int) float64 {
		return when(a == b, 6) + when(a != b, 0.1) + when(l >= 12 && a+b == 1, 3.5)
	}}
	if line := changesOf(t, s.tensor()).Timeline; told(line) != "12 affinity" || line.Moves != nil {
		t.Errorf("found %q, and %d moves", told(line), len(line.Moves))
	}
}
