package sbm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenmix/tenmix/internal/store"
)

func TestLayersBecomeSymmetricFromAnyStorage(t *testing.T) {
	const n = 9
	random := rand.New(rand.NewPCG(1, 1))
	var listed [n][n]float64
	for i := range n {
		for j := range n {
			listed[i][j] = float64(random.IntN(2) * (1 + random.IntN(4)))
		}
		listed[i][(i+1)%n] = 2 // so that no node is left out
	}
	for name, c := range map[string]struct {
		weight func(i, j int) float64
		share  float64 // of A + A'
	}{
		"directed":         {func(i, j int) float64 { return listed[i][j] }, 1},
		"directed, equal":  {func(i, j int) float64 { return 3 * min(listed[i][j], 1) }, 1},
		"one triangle":     {func(i, j int) float64 { return float64(min(max(j-i, 0), 1)) }, 1},
		"symmetric":        {func(i, j int) float64 { return listed[i][j] + listed[j][i] }, 0.5},
		"symmetric, equal": {func(i, j int) float64 { return min(listed[i][j]+listed[j][i], 0.5) }, 0.5},
		"but for rounding": {func(i, j int) float64 { return (listed[i][j] + listed[j][i]) * (1 + 1e-8*float64(i)) }, 0.5},
	} {
		values, cells := make([]float64, n*n), store.Cells{Index: make([][]int32, 2), Absent: store.Missing}
		for cell := range values {
			values[cell] = c.weight(cell/n, cell%n)
			cells.Add([]int{cell / n, cell % n}, values[cell])
		}
		before := slices.Clone(values)
		for _, x := range []*store.Tensor{
			must(store.FromArray(store.Axes(n, n), values, store.RowMajor)),
			must(store.FromArray(store.Axes(n, n), values, store.ColumnMajor)),
			must(store.Sparse(t.Context(), store.Axes(n, n), cells)),
		} {
			x.Nodes = []int{0, 1}
			a := must(From(t.Context(), x)).layers[0]
			for i := range n {
				var got [n]float64
				others, weights := a.row(i)
				for cell, j := range others {
					got[j] = a.unit * weights.at(cell)
				}
				for j, w := range got {
					if want := c.share * (c.weight(i, j) + c.weight(j, i)); math.Abs(w-want) > 1e-12 || w != 0 && i == j && !a.loops {
						t.Errorf("%s: the weight at %d, %d is %g, want %g", name, i, j, w, want)
					}
				}
				if !slices.IsSorted(others) || len(others) != len(slices.DeleteFunc(got[:], func(w float64) bool { return w == 0 })) {
					t.Errorf("%s: row %d has the columns %v", name, i, others)
				}
			}
		}
		if !slices.Equal(values, before) {
			t.Errorf("%s: the array was written to", name)
		}
	}
}
