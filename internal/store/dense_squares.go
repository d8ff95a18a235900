package store

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Squares sees the array as a matrix, sums the squares of its rows and of its
// columns in one pass, and folds those sums into the axes.
func (a *dense) Squares(ctx context.Context) ([][]float64, error) {
	cut := 1
	cost := func(cut int) int { return 8*product(a.sizes[:cut]) + maxTasks*product(a.sizes[cut:]) }
	for next := 2; next < len(a.sizes); next++ {
		if cost(next) < cost(cut) {
			cut = next
		}
	}
	u := a.unfold(cut, len(a.sizes))
	byRow, byColumn := make([]float64, u.batches), make([]float64, u.nodes)
	tasks := countTasks(u.batches*u.nodes, u.nodes)
	err := sumTasks(ctx, byColumn, tasks, func(scratch *kernel.Matrix, byColumn []float64, task int) {
		for i, end := parallel.Share(u.strips(), tasks, task); i < end && ctx.Err() == nil; i++ {
			s := u.strip(i, scratch)
			for node := 0; node < u.nodes; node += u.depth {
				kernel.Squares(byRow[s.first:], byColumn[node:], s.tile(node, min(u.depth, u.nodes-node)))
			}
		}
	})
	byMode := make([][]float64, len(a.sizes))
	for axis, sums := range append(axisSums(byRow, a.sizes[:cut]), axisSums(byColumn, a.sizes[cut:])...) {
		byMode[a.modes[axis]] = sums
	}
	return byMode, err
}

// axisSums returns, for each axis of a row-major array, the sums over the others.
func axisSums(values []float64, sizes []int) [][]float64 {
	if len(sizes) == 1 {
		return [][]float64{values}
	}
	p := sizes[len(sizes)-1]
	last, rest := make([]float64, p), make([]float64, len(values)/p)
	for i := range rest {
		row := values[i*p:][:p]
		floats.Add(last, row)
		rest[i] = linalg.Sum(row)
	}
	return append(axisSums(rest, sizes[:len(sizes)-1]), last)
}
