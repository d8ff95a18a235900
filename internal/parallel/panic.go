package parallel

import (
	"fmt"
	"runtime/debug"
)

// A Panic is a fault in tenmix, or in a function that the caller gave it, caught on any thread.
type Panic struct {
	Cause error
	Stack []byte // of the thread that panicked
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %v\n%s", p.Cause, p.Stack) }
func (p *Panic) Unwrap() error { return p.Cause }

func newPanic(recovered any) *Panic {
	switch v := recovered.(type) {
	case *Panic:
		return v
	case error:
		return &Panic{v, debug.Stack()}
	}
	return &Panic{fmt.Errorf("%v", recovered), debug.Stack()}
}

// Recover turns a panic into an error, if it is deferred. Every exported function
// that starts threads, and every goroutine, does so.
func Recover(err *error) {
	if v := recover(); v != nil {
		*err = newPanic(v)
	}
}
