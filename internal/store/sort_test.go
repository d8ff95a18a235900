package store_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenmix/tenmix/internal/store"
)

func TestSortIsStableAndCarriesFurtherIndices(t *testing.T) {
	for name, c := range map[string]struct {
		shape []int
		n     int
		hub   float64 // the share of the cells in the first slice
	}{
		"few":                {[]int{3, 1, 5}, 40, 0},
		"many buckets":       {[]int{700, 900, 7}, 70_000, 0},
		"a hub":              {[]int{1 << 20, 300}, 150_000, 0.95},
		"one place":          {[]int{1, 1}, 9000, 0},
		"a key of 64 bits":   {[]int{1 << 30, 1 << 30, 4}, 20_000, 0.5},
		"too wide for a key": {[]int{1 << 17, 1 << 17, 1 << 17, 1 << 17}, 5000, 0.5},
	} {
		t.Run(name, func(t *testing.T) {
			random, order := rand.New(rand.NewPCG(1, 2)), len(c.shape)
			cells := store.Cells{Index: make([][]int32, order+1)}
			rows := make([][]int32, c.n)
			for cell := range rows {
				for _, size := range append(c.shape, 3) {
					rows[cell] = append(rows[cell], random.Int32N(int32(size)))
				}
				if random.Float64() < c.hub {
					rows[cell][0] = 0
				}
				for k, i := range rows[cell] {
					cells.Index[k] = append(cells.Index[k], i)
				}
				cells.Values = append(cells.Values, float64(cell))
			}
			if err := cells.Sort(t.Context(), c.shape); err != nil {
				t.Fatal(err)
			}
			for cell, v := range cells.Values {
				row := rows[int(v)]
				for k, index := range cells.Index {
					if index[cell] != row[k] {
						t.Fatalf("cell %d has index %d in mode %d, and was listed at %v", cell, index[cell], k, row)
					}
				}
				before := cells.Values[max(0, cell-1)]
				if step := slices.Compare(rows[int(before)][:order], row[:order]); cell > 0 && (step > 0 || step == 0 && before >= v) {
					t.Fatalf("row %v at %v follows row %v at %v", v, row, before, rows[int(before)])
				}
			}
		})
	}
}
