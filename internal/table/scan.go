package table

import (
	"cmp"
	"context"
	"runtime"
	"sync"
)

// A worker holds one thread's share of a scan.
type worker interface {
	// take claims the next run of rows. Only one worker takes at a time.
	take() (ok bool, err error)
	// pour passes the claimed run to a sink.
	pour(sink Sink) error
	close()
}

// scan runs workers until the rows run out, and returns the error of the
// earliest run that had one. A short table has one worker.
func scan(ctx context.Context, short bool, newWorker func() worker, newSink func() Sink) error {
	var (
		turn         sync.Mutex
		runs, failed int
		first        error
		threads      sync.WaitGroup
	)
	work := func(w worker, sink Sink) {
		defer w.close()
		turn.Lock()
		defer turn.Unlock()
		for ok := true; ok && first == nil && ctx.Err() == nil; {
			run := runs
			runs++
			var err error
			if ok, err = w.take(); ok {
				turn.Unlock()
				err = w.pour(sink)
				turn.Lock()
			}
			if err != nil && (first == nil || run < failed) {
				first, failed = err, run
			}
		}
	}
	for helpers := runtime.GOMAXPROCS(0) - 1; helpers > 0 && !short; helpers-- {
		w, sink := newWorker(), newSink()
		threads.Go(func() { work(w, sink) })
	}
	work(newWorker(), newSink())
	threads.Wait()
	return cmp.Or(first, ctx.Err())
}
