package sbm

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
