package store

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/comm/commtest"
)

func TestCentringTakesOutEachSliceMeanInEveryStorage(t *testing.T) {
	useSlabsOf(t, 200)
	shape := []int{7, 9, 5}
	for _, absent := range []Absent{Zero, Missing} {
		_, cells := storages(t, shape, 0.05)
		cells.Absent, cells.Values[0] = absent, math.NaN()
		values := cells.spread(t.Context(), shape)
		array, _ := FromArray(Axes(shape...), values, RowMajor)
		stream, _ := Stream(array.Modes, []int{0, 1, 2}, sourceOver(values))
		share := func(member comm.Communicator) Cells {
			own := dealt(member, cells)
			own.Absent = absent
			return own
		}
		list, _ := Sparse(t.Context(), array.Modes, share(nil))
		for k := range shape {
			sums, counts := make([]float64, shape[k]), make([]float64, shape[k])
			for at, v := range array.Stored() {
				if !math.IsNaN(v) {
					sums[at[k]] += v
					counts[at[k]]++
				}
			}
			check := func(name string, x *Tensor) {
				y, means, err := x.Center(t.Context(), k, nil, 0)
				if err != nil {
					t.Errorf("%s: %v", name, err)
					return
				}
				if y.Absent() != x.Absent() || x.Absent() == Missing && y.Count() != x.Count() || x.Absent() == Zero && y.Count() != len(values) {
					t.Errorf("%s: %d stored cells became %d", name, x.Count(), y.Count())
				}
				for at, got := range y.Stored() {
					mean := sums[at[k]] / max(1, counts[at[k]])
					if want := array.At(at...) - mean; math.Abs(got-want) > 1e-14 || math.IsNaN(got) != math.IsNaN(want) || math.Abs(means[at[k]]-mean) > 1e-14 {
						t.Errorf("%s, mode %d: the cell at %v is %g, not %g", name, k, at, got, want)
						return
					}
				}
			}
			check("array", array)
			check("stream", stream)
			check("list", list)
			commtest.Run(3, func(member comm.Communicator) {
				x, _ := DistributeCells(t.Context(), member, array.Modes, 1, share(member))
				check("processes", x)
			})
		}
	}
}

func TestAConstantSliceCentresToZero(t *testing.T) {
	x, _ := FromArray(Axes(1, 1001), slices.Repeat([]float64{0.1}, 1001), RowMajor)
	y, _, err := x.Center(t.Context(), 0, nil, 0)
	if err != nil || y.At(0, 0) != 0 {
		t.Errorf("the cell is %g: %v", y.At(0, 0), err)
	}
}

func TestCentringAListNeedsMemoryForItsZeros(t *testing.T) {
	x, _ := Sparse(t.Context(), Axes(100, 100), Cells{Index: [][]int32{{1}, {2}}, Values: []float64{3}})
	if _, _, err := x.Center(t.Context(), 0, nil, 1000); err == nil || !strings.Contains(err.Error(), "160 kB") {
		t.Error(err)
	}
}
