package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a thread stays awake for more work. Waking one can take as
// long as a whole pass over a small tensor, and a fit makes hundreds of those.
const linger = 2 * time.Millisecond

var (
	idle    atomic.Int64 // helpers that linger, and have no job on its way
	offered = make(chan func(), 1024)
)

// together runs work here, and on as many helpers as arrive before it is done.
// Once one call of work has returned, any new one must find nothing to do.
func together(helpers int, work func()) {
	var busy sync.RWMutex
	help := func() {
		busy.RLock()
		defer busy.RUnlock()
		work()
	}
	for range helpers {
		if takeIdle() {
			offered <- help
		} else {
			go helper(help)
		}
	}
	work()
	if helpers > 0 {
		if !soon(busy.TryLock) {
			busy.Lock()
		}
		defer busy.Unlock()
	}
}

func takeIdle() bool {
	for n := idle.Load(); n > 0; n = idle.Load() {
		if idle.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

func helper(job func()) {
	next := func() bool {
		select {
		case job = <-offered:
			return true
		default:
			return false
		}
	}
	for {
		job()
		idle.Add(1)
		if !soon(next) {
			if takeIdle() {
				return
			}
			job = <-offered // one is on its way
		}
	}
}

// soon polls ready, without sleeping, until it is true or the time to linger is up.
func soon(ready func() bool) bool {
	for began := time.Now(); !ready(); runtime.Gosched() {
		if time.Since(began) > linger {
			return false
		}
	}
	return true
}
