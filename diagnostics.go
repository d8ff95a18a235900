package tenmix

import "github.com/tenmix/tenmix/internal/message"

// A Diagnostic is a note on what was chosen, or a warning that the result may not be what it seems.
//
//	struct {
//		Code    Code
//		Level   Level  // Note or Warning
//		Mode    string // that it is about; empty for the whole
//		Message Text
//	}
type Diagnostic = message.Diagnostic

// Diagnostics are those of one run. Has finds a code among them, and Notes and Warnings put them in words.
type Diagnostics = message.Diagnostics

// Text is a message. It prints with the names that options have in Go, and its method Spell gives them others.
type Text = message.Text

// Level says how much a diagnostic matters.
type Level = message.Level

// The levels.
const (
	Note    = message.Note
	Warning = message.Warning
)

// A Code names a kind of diagnostic or error. Codes are stable, and the words that go with them are not.
type Code = message.Code

// The codes of notes.
const (
	RankHeldOut  Code = "rank-held-out"
	RankElbow    Code = "rank-elbow"
	RankFloor    Code = "rank-floor"
	OneCommunity Code = "one-community"
	MissingCells Code = "missing-cells"
	OneScale     Code = "one-scale"
	ManyScales   Code = "many-scales"
	LeastSquares Code = "least-squares"
	RobustLoss   Code = "robust-loss"
	// Misfit says that the residuals hold structure, so standard errors are not to be taken at face value.
	Misfit Code = "misfit"
)

// The codes of warnings.
const (
	NotConverged  Code = "not-converged"
	WeakSignal    Code = "weak-signal"
	DominantSlice Code = "dominant-slice"
	LoneCorner    Code = "lone-corner"
	BlocksBySize  Code = "blocks-by-size"
	// EmptyNodes and CutOffNodes name nodes whose rows are NaN.
	EmptyNodes   Code = "empty-nodes"
	CutOffNodes  Code = "cut-off-nodes"
	OpposedNodes Code = "opposed-nodes"
)

// An OptionError says that the options cannot work, whatever the cells hold.
type OptionError = message.OptionError

// A DataError says that the cells do not allow the fit that was asked for. Its field Code says why.
type DataError = message.DataError

// The codes of a [DataError].
const (
	NoData           = message.NoData           // every cell is zero or missing
	RankTooHigh      = message.RankTooHigh      // the cells hold fewer communities than were asked for
	NeedsAllCells    = message.NeedsAllCells    // the method cannot leave missing cells out
	NothingExplained = message.NothingExplained // no fit of these ranks differs from 0
)
