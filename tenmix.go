// Package tenmix finds communities in multiway data: flights by origin,
// destination and month; multilayer networks; panels.
//
// Read a tensor with package tensorio, or build one with package tensor, and
// pass it to an estimator. The zero value of every option is the right default.
// Fits give the same result on any number of threads.
package tenmix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
	"github.com/tenmix/tenmix/tensor"
)

// The defaults of [Options].
const (
	DefaultTolerance = tucker.DefaultTolerance
	DefaultMaxSweeps = 200
)

// Options steer an estimator. The zero value is the default.
type Options struct {
	// Ranks holds the number of communities in each mode. One number serves all.
	// A rank of 0, or none at all, is chosen from the data.
	Ranks  []int
	Method Method
	// Family is for [Mixed], [Blocks] and [Ranks].
	Family Family
	// Seed fixes the random choices.
	Seed uint64
	// Tolerance ends the sweeps: no subspace may move by more, as the Frobenius
	// norm of the sines of its angles. For counts it bounds what a step adds to the log-likelihood of an event.
	Tolerance float64
	MaxSweeps int
	// Start, if set, is an earlier fit of the same nodes and ranks. The sweeps begin at
	// its loadings, or for [Communities] at its communities, in place of the method's own start.
	Start *Fit
	// Threads is the most that the fit takes; 0 for those that the context allows.
	Threads int
	// NoErrors leaves out the standard errors of [Mixed].
	NoErrors bool
	// Progress, if set, is told in a few words what is being done.
	Progress func(doing string)
}

// Check reports what is wrong with the options for any tensor.
func (o Options) Check() error {
	switch {
	case o.Method != "" && o.Method != Auto && o.Method != Paper && o.Method != HOSVD:
		return message.OptionErrorf("unknown method %q; choose %s, %s or %s", o.Method, Auto, Paper, HOSVD)
	case !slices.Contains([]Family{"", AutoFamily, Gaussian, Counts}, o.Family):
		return message.OptionErrorf("unknown family %q; choose %s, %s or %s", o.Family, AutoFamily, Gaussian, Counts)
	case o.Family == Counts && o.Method != "" && o.Method != Auto:
		return message.OptionErrorf("{method=%s} is least squares, and has no {family=%s}", o.Method, Counts)
	case o.Tolerance < 0 || o.Tolerance >= 1 || math.IsNaN(o.Tolerance):
		return message.OptionErrorf("the tolerance must lie between 0 and 1, and %g does not", o.Tolerance)
	case o.Threads < 0:
		return message.OptionErrorf("the number of threads cannot be %d", o.Threads)
	case o.MaxSweeps < 0:
		return message.OptionErrorf("the number of sweeps cannot be %d", o.MaxSweeps)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Method, o.Family = cmp.Or(o.Method, Auto), cmp.Or(o.Family, AutoFamily)
	o.Tolerance = cmp.Or(o.Tolerance, DefaultTolerance)
	o.MaxSweeps = cmp.Or(o.MaxSweeps, DefaultMaxSweeps)
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	return o
}

// WithThreads returns a context under which any call of tenmix's packages, be it
// reading, fitting or writing, takes at most n threads. The default is GOMAXPROCS.
func WithThreads(ctx context.Context, n int) context.Context { return parallel.WithThreads(ctx, n) }

// run checks what every estimator needs, and calls one with the defaults filled in.
func run[T any](ctx context.Context, x *tensor.Tensor, opts Options, estimate func(context.Context, *store.Tensor, Options) (T, error)) (_ T, err error) {
	cells := (*store.Tensor)(x)
	if err := cmp.Or(opts.Check(), cells.Check()); err != nil {
		return *new(T), err
	}
	defer func() { err = cmp.Or(cells.Err(), err) }() // a file that failed explains whatever followed
	defer parallel.Recover(&err)
	return estimate(WithThreads(ctx, opts.Threads), cells, opts.withDefaults())
}
