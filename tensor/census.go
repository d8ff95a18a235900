package tensor

import (
	"context"
	"math"
	"slices"
)

// A Census counts a tensor's cells by kind.
type Census struct {
	Nonzero int
	Missing float64 // a sparse tensor can miss more cells than an int holds
	Sum     float64 // of the finite cells
	Largest float64 // the largest finite magnitude
	// Infinite is the index of an infinite cell, or nil if there is none.
	Infinite []int
}

// Census counts the cells in one pass.
func (x *Tensor) Census(ctx context.Context) (Census, error) {
	var census Census
	stored := 0
	for at, v := range x.Stored() {
		if stored++; stored%(1<<20) == 0 && ctx.Err() != nil {
			return Census{}, ctx.Err()
		}
		switch {
		case math.IsNaN(v):
			census.Missing++
		case math.IsInf(v, 0):
			census.Infinite = slices.Clone(at)
		case v != 0:
			census.Nonzero++
			census.Sum += v
			census.Largest = max(census.Largest, math.Abs(v))
		}
	}
	if err := x.Err(); err != nil {
		return Census{}, err
	}
	holders, _ := x.Division()
	if census = pooledCensus(holders, census); x.Absent() == Missing {
		census.Missing += volume(x.Shape()) - float64(x.Count())
	}
	return census, nil
}
