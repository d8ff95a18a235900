package tenmix_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/comm/commtest"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// Layers that repeat each other lower the confidence, which processes can see only
// by comparing the edges of each other.
func TestProcessesSeeThatLayersRepeatEachOther(t *testing.T) {
	const n = 90
	drawn, _ := drawNetwork(t, simulate.NetworkDesign{Nodes: n, Layers: 1, Communities: 2, Degree: 8, Contrast: 4})
	weight := weightsOf(drawn)
	x := networkOf(4, n, func(_, i, j int) float64 { return weight(0, i, j) })
	want := communitiesOf(t, x, 2, tenmix.Auto).Modes[0]

	commtest.Run(3, func(member comm.Communicator) {
		cells := store.Cells{Index: make([][]int32, 3)}
		for at, w := range x.Stored() {
			if w != 0 && member.Rank() == 0 {
				cells.Add(at, w)
			}
		}
		share := must(store.DistributeCells(t.Context(), member, x.Modes, 1, cells))
		share.Nodes = x.Nodes
		got := must(tenmix.Communities(t.Context(), (*tensor.Tensor)(share), tenmix.Options{Ranks: []int{2}})).Modes[0]
		if !slices.Equal(got.Communities, want.Communities) || floats.Distance(got.Confidence, want.Confidence, 1) > 1e-6 {
			t.Errorf("process %d:\n got %.3f\nwant %.3f", member.Rank(), got.Confidence, want.Confidence)
		}
	})
}
