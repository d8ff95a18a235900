// Package parallel runs numbered tasks on GOMAXPROCS threads.
//
// Callers cut their work into tasks by the shape of the data alone, and add up
// partial sums with [Ordered], so results do not depend on the thread count.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"
)

// For runs task(i) for each i in [0, n). Once ctx is done it starts no more
// tasks, and returns the context's error.
func For(ctx context.Context, n int, task func(i int)) error {
	return With(ctx, n, func(_ *struct{}, i int) { task(i) })
}

// With is [For] with one scratch value for each thread, zero at first.
func With[S any](ctx context.Context, n int, task func(scratch *S, i int)) error {
	var next atomic.Int64
	work := func() {
		var scratch S
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			task(&scratch, i)
		}
	}
	together(min(n, runtime.GOMAXPROCS(0))-1, work)
	return ctx.Err()
}

// Ordered is [With], each task followed by its merge. Merges run one at a
// time, in the order of i.
func Ordered[S any](ctx context.Context, n int, task, merge func(scratch *S, i int)) error {
	turns := make([]chan struct{}, n+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	return With(ctx, n, func(scratch *S, i int) {
		task(scratch, i)
		<-turns[i]
		merge(scratch, i)
		close(turns[i+1])
	})
}

// Shares runs a task on each of some parts of [0, n), to the end. It is for work that
// is too brief to need cancelling, or of no use half done.
func Shares(n, parts int, task func(part, from, to int)) {
	if parts == 1 {
		task(0, 0, n)
		return
	}
	_ = For(context.Background(), parts, func(part int) {
		from, to := Share(n, parts, part)
		task(part, from, to)
	})
}

// Share returns the i-th of parts nearly equal ranges that cover [0, n).
func Share(n, parts, i int) (from, to int) {
	return n * i / parts, n * (i + 1) / parts
}
