package tenmix

import (
	"cmp"
	"fmt"
	"math"
)

// The defaults of [Options].
const (
	DefaultTolerance = 1e-6
	DefaultMaxSweeps = 200
)

// Options steer an estimator. The zero value is the default.
type Options struct {
	// Ranks holds the number of communities in each mode. One number serves all.
	// A rank of 0, or none at all, is chosen from the data.
	Ranks  []int
	Method Method
	// Seed fixes the random choices.
	Seed uint64
	// Tolerance ends the sweeps: no subspace may move by more, as the Frobenius
	// norm of the sines of its angles.
	Tolerance float64
	MaxSweeps int
	// Start, if set, is an earlier fit of the same shape and ranks. The sweeps
	// begin at its loadings, in place of the method's own start.
	Start *Fit
	// NoErrors leaves out the standard errors of [Mixed].
	NoErrors bool
	// Progress, if set, is told in a few words what is being done.
	Progress func(doing string)
}

// An OptionError says that the options cannot work, whatever the cells hold.
type OptionError string

func (e OptionError) Error() string { return string(e) }

func optionErrorf(format string, args ...any) error { return OptionError(fmt.Sprintf(format, args...)) }

// Check reports what is wrong with the options for any tensor.
func (o Options) Check() error {
	switch {
	case o.Method != "" && o.Method != Auto && o.Method != Paper && o.Method != HOSVD:
		return optionErrorf("unknown method %q; choose %s, %s or %s", o.Method, Auto, Paper, HOSVD)
	case o.Tolerance < 0 || o.Tolerance >= 1 || math.IsNaN(o.Tolerance):
		return optionErrorf("the tolerance must lie between 0 and 1, and %g does not", o.Tolerance)
	case o.MaxSweeps < 0:
		return optionErrorf("the number of sweeps cannot be %d", o.MaxSweeps)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Method = cmp.Or(o.Method, Auto)
	o.Tolerance = cmp.Or(o.Tolerance, DefaultTolerance)
	o.MaxSweeps = cmp.Or(o.MaxSweeps, DefaultMaxSweeps)
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	return o
}
