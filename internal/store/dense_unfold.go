package store

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// matrix copies a float64 array into its mode-k unfolding.
func (a *dense) matrix(ctx context.Context, k int) kernel.Matrix {
	// Column by column, sources holds the place of the first node's cell.
	sources, step := []int{0}, 0
	for m := range a.modes {
		axis := slices.Index(a.modes, m)
		across := product(a.sizes[axis+1:])
		if m == k {
			step = across
			continue
		}
		longer := make([]int, 0, len(sources)*a.sizes[axis])
		for _, source := range sources {
			for i := range a.sizes[axis] {
				longer = append(longer, source+i*across)
			}
		}
		sources = longer
	}
	var y kernel.Matrix
	y.Resize(product(a.sizes)/len(sources), len(sources))
	values := a.values.F64
	parallel.Shares(ctx, y.Rows, countTasks(len(y.Data), 0), func(_, from, to int) {
		for i := from; i < to; i++ {
			row, first := y.Row(i), values[i*step:]
			for j, source := range sources {
				row[j] = first[source]
			}
		}
	})
	return y
}
