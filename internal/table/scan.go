package table

import (
	"cmp"
	"context"
	"sync"

	"github.com/tenmix/tenmix/internal/parallel"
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
				err = unlocked(&turn, func() error { return w.pour(sink) })
			}
			if err != nil && (first == nil || run < failed) {
				first, failed = err, run
			}
		}
	}
	workers, sinks := []worker{newWorker()}, []Sink{newSink()}
	for len(workers) < parallel.Threads(ctx) && !short {
		workers, sinks = append(workers, newWorker()), append(sinks, newSink())
	}
	parallel.Shares(ctx, len(workers), len(workers), func(i, _, _ int) { work(workers[i], sinks[i]) })
	return cmp.Or(first, ctx.Err())
}

// unlocked lets go of a lock for as long as some work takes, however that ends.
func unlocked(lock sync.Locker, work func() error) error {
	lock.Unlock()
	defer lock.Lock()
	return work()
}
