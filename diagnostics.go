package tenmix

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
)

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
	RankMarked   Code = "rank-marked"
	FamilyChosen Code = "family"
	CountShares  Code = "count-shares"
	Bursts       Code = "bursts"
	BlocksBySize Code = "blocks-by-size"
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

// describe says what was chosen for a decomposition, and what is doubtful about it.
func (a *analysis) describe(f *Fit) {
	d, say := a.orthogonal, &f.Diagnostics
	switch {
	case d.Converged:
	case math.IsNaN(d.Moved):
		say.Warn(NotConverged, "", "not converged: nodes were still changing community; raise {max-sweeps}, or lower {ranks}")
	case d.Sweeps == 0:
		say.Warn(NotConverged, "", "the singular vectors did not converge; raise {max-sweeps}, or lower {ranks}")
	default:
		say.Warn(NotConverged, "", "not converged: the loadings still moved by %.2g in sweep %d; raise {max-sweeps}, or lower {ranks}", d.Moved, d.Sweeps)
	}
	for s := range a.Sets {
		a.describeSet(f, s)
	}
	switch {
	case f.Method != Auto:
	case d.Loss.Width != 0:
		say.Note(RobustLoss, "", "the noise has heavy tails, so residuals beyond %.2g were given less weight", a.InUnits(d.Loss.Width)[0])
	default:
		say.Note(LeastSquares, "", "the loss is least squares")
	}
}

func (a *analysis) describeSet(f *Fit, s int) {
	d, say, set := a.orthogonal, &f.Diagnostics, &a.Sets[s]
	if warnOfDominance(say, set); f.Modes[s].Rank == 1 {
		return
	}
	if !a.isOpen(s) && a.weakest(s) < a.Trusted(set, d.Ranks(), d.Variance) && !d.IsUneven(d.Variance) {
		say.Warn(WeakSignal, set.Name, "the weakest community barely stands out from the noise: the signal is too weak to trust; try lower {ranks}")
	}
	if f.Method == Auto && f.Model == BlocksModel && !d.OneScale[s] {
		say.Note(BlocksBySize, set.Name, "the nodes differ in level as well as in pattern, and the blocks follow both")
	}
}

// note says what a share means in a mode.
func (m Meaning) note(mode string) Diagnostic {
	switch m {
	case Mixture:
		return Diagnostic{Code: OneScale, Level: Note, Mode: mode, Message: "a node is a weighted average of the communities, and its shares are the weights"}
	case ScaledMixture:
		return Diagnostic{Code: ManyScales, Level: Note, Mode: mode, Message: "a node is its scale times a weighted average of the communities, and its shares are the weights"}
	}
	return Diagnostic{Code: CountShares, Level: Note, Mode: mode, Message: "a node's share in a community is the part of its counts that the community accounts for"}
}

// warnOfDominance names a slice that outweighs the rest of its mode.
func warnOfDominance(say *Diagnostics, set *observed.NodeSet) {
	top := floats.MaxIdx(set.Squares)
	largest, total := set.Squares[top], linalg.Sum(set.Squares)
	if len(set.Modes) > 1 || largest < total/2 {
		return
	}
	others := slices.DeleteFunc(slices.Clone(set.Squares), func(square float64) bool { return square == 0 })
	if typical := linalg.Quantile(others, 0.5); largest > 100*typical {
		say.Warn(DominantSlice, set.Name, "%q is %.3g times the size of a typical slice and drowns the rest; if their units differ, try {standardize=%s}",
			set.Labels[top], math.Sqrt(largest/typical), set.Name)
	}
}

// weakest returns the least singular value of a set that stands for a community. An intercept that was added holds no signal.
func (a *analysis) weakest(s int) float64 {
	spectrum := a.orthogonal.Ordered.Spectra[s]
	if slices.Contains(a.centred, s) {
		return spectrum[len(spectrum)-2]
	}
	return slices.Min(spectrum)
}
