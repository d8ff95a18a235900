package parallel

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// A Panic is a fault in tenmix, or in a function that the caller gave it, caught on any thread.
type Panic struct {
	Cause error
	Stack []byte // of the thread that panicked
}

func (p *Panic) Error() string {
	if IsFault(p.Cause) {
		return "the memory of a mapped file is gone; was the file cut short during the run?"
	}
	return fmt.Sprintf("internal error: %v\n%s", p.Cause, p.Stack)
}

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

// CatchFaults makes it a panic, and not the end of the process, if this goroutine reads
// a mapped file beyond its end. That holds until the function that it returns is called.
func CatchFaults() (restore func()) {
	was := debug.SetPanicOnFault(true)
	return func() { debug.SetPanicOnFault(was) }
}

// IsFault reports whether an error comes from such a read.
func IsFault(err error) bool {
	var fault interface{ Addr() uintptr }
	return errors.As(err, &fault)
}

// Recover turns a panic into an error, if it is deferred. Every exported function
// that starts threads, and every goroutine, does so.
func Recover(err *error) {
	if v := recover(); v != nil {
		*err = newPanic(v)
	}
}
