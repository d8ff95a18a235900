package message

import (
	"fmt"
	"strings"
)

// A worded error keeps the options that it names open.
type worded struct {
	text   Text
	causes []error
}

func (e *worded) Error() string   { return e.text.String() }
func (e *worded) Unwrap() []error { return e.causes }

// Errorf is [fmt.Errorf] for a format that names options.
func Errorf(format string, args ...any) error {
	if false {
		_ = fmt.Errorf(format, args...) // has go vet check the calls
	}
	e := &worded{text: compose(format, args)}
	for _, arg := range args {
		if cause, ok := arg.(error); ok {
			e.causes = append(e.causes, cause)
		}
	}
	return e
}

// Of returns an error's text, however the errors that name options have been wrapped.
func Of(err error) Text {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // this is the walk down the tree
	case *worded:
		return err.text
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), string(Of(cause)), 1)
		}
	}
	return Text(text)
}

// An OptionError says that the options cannot work, whatever the cells hold.
type OptionError struct{ err error }

func (e OptionError) Error() string { return e.err.Error() }
func (e OptionError) Unwrap() error { return e.err }

// OptionErrorf is [Errorf] for an [OptionError].
func OptionErrorf(format string, args ...any) error { return OptionError{Errorf(format, args...)} }

// A DataError says that the cells do not allow the fit that was asked for.
type DataError struct {
	Code Code
	err  error
}

func (e DataError) Error() string { return e.err.Error() }
func (e DataError) Unwrap() error { return e.err }

// DataErrorf is [Errorf] for a [DataError].
func DataErrorf(code Code, format string, args ...any) error {
	return DataError{code, Errorf(format, args...)}
}

// The codes of a [DataError].
const (
	NoData           Code = "no-data"
	RankTooHigh      Code = "rank-too-high"
	NeedsAllCells    Code = "needs-all-cells"
	NothingExplained Code = "nothing-explained"
)
