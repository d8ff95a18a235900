// Package parallel runs numbered tasks on as many threads as a context allows.
//
// Callers cut their work into tasks by the shape of the data alone, and add up
// partial sums with [Ordered], so results do not depend on the thread count.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

type threadsKey struct{}

// WithThreads returns a context under which work takes at most n threads. With n under 1 it is ctx.
func WithThreads(ctx context.Context, n int) context.Context {
	if n < 1 {
		return ctx
	}
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads returns the number of threads that ctx allows: by default GOMAXPROCS.
func Threads(ctx context.Context) int {
	if n, ok := ctx.Value(threadsKey{}).(int); ok {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// Serial is the context of work that is too small to share or to cancel.
var Serial = WithThreads(context.Background(), 1)

// For runs task(i) for each i in [0, n). Once ctx is done it starts no more
// tasks, and returns the context's error. If a task panics, so does the caller of For.
func For(ctx context.Context, n int, task func(i int)) error {
	return With(ctx, n, func(_ *struct{}, i int) { task(i) })
}

// With is [For] with one scratch value for each thread, zero at first.
func With[S any](ctx context.Context, n int, task func(scratch *S, i int)) error {
	var next atomic.Int64
	work := func() {
		defer next.Store(int64(n)) // which stops the others if this thread panics
		var scratch S
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			task(&scratch, i)
		}
	}
	together(min(n, Threads(ctx))-1, work)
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
		defer func() { // even after a panic, or the later tasks would wait for ever
			<-turns[i]
			close(turns[i+1])
		}()
		task(scratch, i)
		<-turns[i]
		merge(scratch, i)
	})
}

// Shares runs a task on each of some parts of [0, n), to the end. It is for work that
// is too brief to need cancelling, or of no use half done.
func Shares(ctx context.Context, n, parts int, task func(part, from, to int)) {
	if parts == 1 {
		task(0, 0, n)
		return
	}
	_ = For(context.WithoutCancel(ctx), parts, func(part int) {
		from, to := Share(n, parts, part)
		task(part, from, to)
	})
}

// Share returns the i-th of parts nearly equal ranges that cover [0, n).
func Share(n, parts, i int) (from, to int) {
	return n * i / parts, n * (i + 1) / parts
}

// together runs work here, and on as many helpers as start before it is done, so
// that a busy machine is not waited for. Once one call of work has returned, any
// new one must find nothing to do.
func together(helpers int, work func()) {
	var (
		busy    sync.RWMutex
		failure atomic.Pointer[Panic]
	)
	share := func() {
		busy.RLock()
		defer busy.RUnlock()
		defer CatchFaults()()
		defer func() {
			if v := recover(); v != nil {
				failure.CompareAndSwap(nil, newPanic(v))
			}
		}()
		work()
	}
	for range helpers {
		go share()
	}
	share()
	busy.Lock()
	defer busy.Unlock()
	if p := failure.Load(); p != nil {
		panic(p)
	}
}
