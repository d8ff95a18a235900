package assign

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/store"
)

// A regression sums over each node's cells. Their design z is the gradient of the fit in the node's row.
// Its passes keep their first error in err, and return 0 after it.
type regression struct {
	*Slices
	fit  *store.LowRank
	rows kernel.Matrix
	err  error
}

// newRegression starts every row at the given value.
func newRegression(s *Slices, fit *store.LowRank, start float64) *regression {
	r := fit.Ranks()[s.Modes[0]]
	return &regression{Slices: s, fit: fit, rows: kernel.Over(slices.Repeat([]float64{start}, len(s.Labels)*r), len(s.Labels), r)}
}

// model returns the fit with the nodes' rows at one end.
func (r *regression) model(end int) *store.LowRank {
	m := &store.LowRank{Core: r.fit.Core, Factors: slices.Clone(r.fit.Factors)}
	m.Factors[r.Modes[end]] = r.rows.Dense()
	return m
}

func (r *regression) list(ctx context.Context, pick func(v float64) (float64, bool)) []*store.List {
	lists := make([]*store.List, len(r.Ends))
	for end := 0; end < len(lists) && r.err == nil; end++ {
		lists[end], r.err = r.Ends[end].List(ctx, r.Ends[end].Count(), pick)
	}
	return lists
}

// sums returns each node's sum of weight times z over the listed cells.
func (r *regression) sums(ctx context.Context, lists []*store.List, weigh store.Weigher) kernel.Matrix {
	total := kernel.NewMatrix(r.rows.Rows, r.rows.Cols)
	for end := 0; end < len(lists) && r.err == nil; end++ {
		var g *store.LowRank
		if g, r.err = lists[end].Gradient(ctx, r.model(end), weigh); r.err == nil {
			floats.Add(total.Data, linalg.Clone(kernel.From(g.Factors[r.Modes[end]])).Data)
		}
	}
	return total
}

// moments is sums for z z', packed.
func (r *regression) moments(ctx context.Context, lists []*store.List, weigh store.Weigher) kernel.Matrix {
	total := kernel.NewMatrix(r.rows.Rows, pairing.Count(r.rows.Cols))
	for end := 0; end < len(lists) && r.err == nil; end++ {
		var m [][]kernel.Matrix
		if m, r.err = lists[end].Moments(ctx, r.model(end), weigh); r.err == nil {
			floats.Add(total.Data, m[0][r.Modes[end]].Data)
		}
	}
	return total
}

// observed applies sums or moments to all the cells that are not missing. whole gives the row of a slice that lacks none.
func (r *regression) observed(ctx context.Context, sum func(context.Context, []*store.List, store.Weigher) kernel.Matrix, whole func(m *store.LowRank, k int) []float64) kernel.Matrix {
	listsAll := r.Ends[0].Absent() == store.Missing
	total := sum(ctx, r.list(ctx, func(v float64) (float64, bool) {
		if listsAll {
			return 1, !math.IsNaN(v)
		}
		return -1, math.IsNaN(v)
	}), func(weights, signs []float64) { copy(weights, signs) })
	for end := 0; end < len(r.Ends) && !listsAll; end++ {
		row := whole(r.model(end), r.Modes[end])
		for i := range total.Rows {
			floats.Add(total.Row(i), row)
		}
	}
	return total
}

// finish blanks the rows of the nodes that have no cell but 0.
func (r *regression) finish(rows kernel.Matrix) (kernel.Matrix, error) {
	hasData := make([]bool, rows.Rows)
	for end, x := range r.Ends {
		for at, v := range x.Stored() {
			hasData[at[r.Modes[end]]] = hasData[at[r.Modes[end]]] || math.Abs(v) > 0
		}
	}
	for i, has := range hasData {
		if !has {
			linalg.Blank(rows.Row(i))
		}
	}
	return rows, r.err
}
