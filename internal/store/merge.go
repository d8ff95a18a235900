package store

import (
	"context"
	"iter"
	"slices"

	"github.com/tenmix/tenmix/internal/parallel"
)

// Drop removes the cells that are marked, and keeps the order of the others.
func (c *Cells) Drop(ctx context.Context, marked []bool) {
	first := slices.Index(marked, true)
	if first < 0 {
		return
	}
	_ = parallel.For(context.WithoutCancel(ctx), len(c.Index)+1, func(k int) { // a list half changed would be of no use
		if k == len(c.Index) {
			c.Values = unmarked(c.Values, marked, first)
		} else {
			c.Index[k] = unmarked(c.Index[k], marked, first)
		}
	})
}

func unmarked[T int32 | float64](s []T, marked []bool, first int) []T {
	kept := first
	for i := first; i < len(s); i++ {
		s[kept] = s[i]
		if !marked[i] {
			kept++
		}
	}
	return s[:kept]
}

// Repeats yields the start and the end of each run of sorted cells that share a place.
func (c *Cells) Repeats(ctx context.Context) iter.Seq2[int, int] { return runs(c.repeats(ctx)) }

func runs(repeats []bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for to := 0; ; {
			gap := slices.Index(repeats[to:], true)
			if gap < 0 {
				return
			}
			from := to + gap - 1
			for to += gap; to < len(repeats) && repeats[to]; {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// repeats marks each cell that has the place of the one before it.
func (c *Cells) repeats(ctx context.Context) []bool {
	n := len(c.Values)
	marked := make([]bool, n)
	parallel.Shares(ctx, max(0, n-1), shares(ctx, n), func(_, from, end int) {
		var buffer [blockCells]int32
		for ; from < end; from += blockCells {
			changes := buffer[:min(blockCells, end-from)]
			clear(changes)
			for _, index := range c.Index {
				before, after := index[from:][:len(changes)], index[from+1:][:len(changes)]
				for i := range changes {
					changes[i] |= before[i] ^ after[i]
				}
			}
			for i, change := range changes {
				marked[from+1+i] = change == 0
			}
		}
	})
	return marked
}

// Merge makes one cell of each run of sorted cells that share a place. Its value
// is what the rule makes of theirs, which the rule may overwrite.
func (c *Cells) Merge(ctx context.Context, rule func(values []float64) float64) {
	repeats := c.repeats(ctx)
	for from, to := range runs(repeats) {
		c.Values[from] = rule(c.Values[from:to])
	}
	c.Drop(ctx, repeats)
}

// addRepeats merges the sorted cells that share a place, and drops the cells
// that say no more than their absence would.
func (c *Cells) addRepeats(ctx context.Context) {
	c.Merge(ctx, func(values []float64) (sum float64) {
		for _, v := range values {
			sum += v
		}
		return sum
	})
	idle := make([]bool, len(c.Values))
	parallel.Shares(ctx, len(idle), shares(ctx, len(idle)), func(_, from, end int) {
		for cell, v := range c.Values[from:end] {
			idle[from+cell] = c.Absent.is(v)
		}
	})
	c.Drop(ctx, idle)
}
