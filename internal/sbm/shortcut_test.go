package sbm

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/comm/commtest"
	"github.com/tenmix/tenmix/internal/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const nodes = 600

// drawn has layers in which node i is of community i % k, and each edge is listed
// once. Each layer has its own chances of an edge within and between communities.
func drawn(k int, chances ...[2]float64) ([]store.Mode, store.Cells) {
	random, cells := rand.New(rand.NewPCG(1, 1)), store.Cells{Index: make([][]int32, 3)}
	for l, chance := range chances {
		for i := range nodes {
			for j := range i {
				if random.Float64() < chance[min((i-j)%k, 1)] {
					cells.Add([]int{l, i, j}, 1)
				}
			}
		}
	}
	return store.Axes(len(chances), nodes, nodes), cells
}

func modelOf(t *testing.T, x *store.Tensor) *model {
	t.Helper()
	x.Nodes = []int{1, 2}
	return &model{Counts: must(must(From(t.Context(), x)).Counts(t.Context()))}
}

func searchFor(k int) Search {
	return Search{K: k, Tolerance: 1e-3, MaxSteps: 200, Progress: func(string) {}}
}

func TestOnlyPlainCommunitiesEndTheSearchEarly(t *testing.T) {
	attracting, repelling := [2]float64{0.12, 0.02}, [2]float64{0.02, 0.12}
	for name, c := range map[string]struct {
		drawn, asked int
		layers       [][2]float64
		start        string // if plain
	}{
		"attracting":         {4, 4, [][2]float64{attracting, attracting}, normalisedSum},
		"repelling":          {3, 3, [][2]float64{repelling}, normalisedSum},
		"cancelling":         {2, 2, [][2]float64{attracting, repelling}, squaredLayers},
		"too few asked for":  {4, 3, [][2]float64{attracting, attracting}, ""},
		"too many asked for": {4, 5, [][2]float64{attracting, attracting}, ""},
		"noise":              {1, 2, [][2]float64{repelling, repelling}, ""},
	} {
		modes, cells := drawn(c.drawn, c.layers...)
		f := must(modelOf(t, must(store.FromCells(t.Context(), modes, cells))).shortcut(t.Context(), searchFor(c.asked)))
		if f.Separated != (c.start != "") || f.Partition.Start != c.start {
			t.Errorf("%s: plain %t from %q, want %q", name, f.Separated, f.Partition.Start, c.start)
		}
		if !f.Separated {
			continue
		}
		truth := Partition{K: c.drawn, Labels: make([]int, nodes)}
		for i := range truth.Labels {
			truth.Labels[i] = i % c.drawn
		}
		if embedded := must(f.Embedding.Cluster(t.Context(), 0)); !truth.agrees(f.Partition) || !truth.agrees(embedded) {
			t.Errorf("%s: found %v, and in the embedding %v", name, f.Partition.Labels, embedded.Labels)
		}
	}
}

func TestOnlyAPlainNumberIsCounted(t *testing.T) {
	attracting := [2]float64{0.3, 0.05}
	modes, cells := drawn(5, attracting, attracting)
	if k := must(modelOf(t, must(store.FromCells(t.Context(), modes, cells))).plainNumber(t.Context(), 0)); k != 5 {
		t.Errorf("counted %d of 5 communities", k)
	}

	// The sum shows two communities, and hides that each has three parts.
	modes, cells = drawn(3, [2]float64{0.3, 0.05}, [2]float64{0.05, 0.3}, [2]float64{0, 0})
	_, halves := drawn(2, attracting)
	for c, i := range halves.Index[1] {
		cells.Add([]int{2, int(i), int(halves.Index[2][c])}, 1)
	}
	if k := must(modelOf(t, must(store.FromCells(t.Context(), modes, cells))).plainNumber(t.Context(), 0)); k != 0 {
		t.Errorf("counted %d communities, where the sum hides some", k)
	}
}

func TestACommunityNearTheNoiseIsLeftToTheLadder(t *testing.T) {
	_, more := drawn(2, slices.Repeat([][2]float64{{0.3, 0}}, 3)...)
	// One of two large communities has a corner whose nodes know each other better.
	for corner, want := range map[int32]int{0: 2, 50: 0, 80: 3} {
		modes, cells := drawn(2, slices.Repeat([][2]float64{{0.1, 0.04}}, 3)...)
		for c, i := range more.Index[1] {
			if i < corner && i%2 == 0 {
				cells.Add([]int{2 - int(more.Index[0][c]), int(i), int(more.Index[2][c])}, 1)
			}
		}
		l, separated := ladder{model: modelOf(t, must(store.FromCells(t.Context(), modes, cells))), Search: searchFor(0)}, 0
		if must(l.trySeparated(t.Context())) {
			separated = l.choice().K
		}
		if separated != want {
			t.Errorf("with a corner of %d nodes, %d communities are well separated; want %d", corner/2, separated, want)
		}
	}
}

func TestATeamTakesTheSameShortcut(t *testing.T) {
	modes, cells := drawn(2, [2]float64{0.05, 0.01}, [2]float64{0.01, 0.05})
	listed := func() store.Cells {
		return store.Cells{Index: [][]int32{slices.Clone(cells.Index[0]), slices.Clone(cells.Index[1]), slices.Clone(cells.Index[2])}, Values: slices.Clone(cells.Values)}
	}
	want := must(modelOf(t, must(store.FromCells(t.Context(), modes, listed()))).shortcut(t.Context(), searchFor(2)))
	commtest.Run(3, func(member comm.Communicator) { // one has no layer
		own := store.Cells{Index: make([][]int32, 3)}
		if member.Rank() == 0 {
			own = listed()
		}
		got := must(modelOf(t, must(store.DistributeCells(t.Context(), member, modes, 0, own))).shortcut(t.Context(), searchFor(2)))
		if !got.Separated || !slices.Equal(got.Partition.Labels, want.Partition.Labels) ||
			!floats.EqualApprox(got.Partition.Confidence, want.Partition.Confidence, 1e-9) ||
			!floats.EqualApprox(got.Embedding.Vectors.Data, want.Embedding.Vectors.Data, 1e-9) {
			t.Errorf("process %d: plain %t, likelihood %g, want %g", member.Rank(), got.Separated, got.Partition.Likelihood, want.Partition.Likelihood)
		}
	})
}
