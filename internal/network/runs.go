package network

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/parallel"
)

// runs returns into how many runs of nodes a pass over so many cells is cut.
// It depends on sizes alone, so sums come out the same on any number of threads.
func runs(nodes, cells int) int {
	const runCells, leastNodes = 64 << 10, 16
	return max(1, min((nodes+cells)/runCells, nodes/leastNodes))
}

// eachRun visits the runs of nodes in parallel. The caller checks ctx.
func eachRun(ctx context.Context, nodes, cells int, visit func(from, to int)) {
	parts := runs(nodes, cells)
	_ = parallel.For(ctx, parts, func(run int) { visit(parallel.Share(nodes, parts, run)) })
}

// sumRuns is [eachRun] for visits that add to so many sums, with one scratch value for each thread.
func sumRuns[S any](ctx context.Context, nodes, cells, count int, visit func(scratch *S, sums []float64, from, to int)) []float64 {
	type worker struct {
		scratch S
		sums    Matrix
	}
	total, parts := make([]float64, count), runs(nodes, cells)
	_ = parallel.Ordered(ctx, parts,
		func(w *worker, run int) {
			w.sums.Reset(1, count)
			from, to := parallel.Share(nodes, parts, run)
			visit(&w.scratch, w.sums.Data, from, to)
		},
		func(w *worker, _ int) { floats.Add(total, w.sums.Data) })
	return total
}

// none is the scratch value of visits that need none.
type none struct{}

// rows returns a run of the rows of m.
func rows(m Matrix, from, to int) Matrix { return m.Part(from, 0, to-from, m.Cols) }

// cleared sets a run of the rows of m to 0, and returns it. A run that is cleared
// just before it is summed into is still in the cache.
func cleared(m Matrix, from, to int) Matrix {
	part := rows(m, from, to)
	clear(part.Data)
	return part
}

// resize gives m a size and aligned rows, with any values.
func resize(m *Matrix, rows, cols int) {
	if m.Rows != rows || m.Cols != cols {
		m.ResetAligned(rows, cols)
	}
}

// scaleRows sets c to diag(scales) v.
func scaleRows(c Matrix, scales []float64, v Matrix) {
	for i, scale := range scales {
		in, out := v.Data[i*v.Stride:][:v.Cols], c.Data[i*c.Stride:][:v.Cols]
		for j, x := range in {
			out[j] = scale * x
		}
	}
}

// scaleColumns multiplies m by diag(scales).
func scaleColumns(m Matrix, scales []float64) {
	for i := range m.Rows {
		row := m.Row(i)
		for j, scale := range scales {
			row[j] *= scale
		}
	}
}

// sum adds in order. The rounding of gonum's floats.Sum depends on the slice's address.
func sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}
