package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/parallel"
)

// repeat runs n trials side by side, and returns their results in order.
func repeat[T any](ctx context.Context, n int, trial func(i int) (T, error)) ([]T, error) {
	results, errs := make([]T, n), make([]error, n)
	stopped := parallel.For(ctx, n, func(i int) { results[i], errs[i] = trial(i) })
	return results, cmp.Or(stopped, cmp.Or(errs...))
}

// each maps a slice.
func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// inTurn is each for a function that may fail.
func inTurn[T, U any](items []T, f func(T) (U, error)) (mapped []U, err error) {
	mapped = make([]U, len(items))
	for i, item := range items {
		if mapped[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}

// along takes a number of draws side by side, each at every point of a grid.
func along[T any](ctx context.Context, draws int, grid []float64, trial func(draw uint64, x float64) (T, error)) ([][]T, error) {
	outcomes, err := repeat(ctx, draws*len(grid), func(i int) (T, error) {
		return trial(uint64(i/len(grid)), grid[i%len(grid)])
	})
	return slices.Collect(slices.Chunk(outcomes, len(grid))), err
}

// steps returns first, first + step, and so on up to last.
func steps(first, last, step float64) (grid []float64) {
	for x := first; x <= last; x += step {
		grid = append(grid, x)
	}
	return grid
}
