package tenmix

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/selection"
)

// describe says what was chosen for a decomposition, and what is doubtful about it.
func (d *decomposition) describe(f *Fit) {
	say := &f.Diagnostics
	switch {
	case d.Converged:
	case math.IsNaN(d.Moved):
		say.Warn(NotConverged, "", "not converged: nodes were still changing community; raise {max-sweeps}, or lower {ranks}")
	case d.Sweeps == 0:
		say.Warn(NotConverged, "", "the singular vectors did not converge; raise {max-sweeps}, or lower {ranks}")
	default:
		say.Warn(NotConverged, "", "not converged: the loadings still moved by %.2g in sweep %d; raise {max-sweeps}, or lower {ranks}", d.Moved, d.Sweeps)
	}
	if d.choice != nil {
		describeChoice(f, d.choice)
	}
	if missing := d.data.Missing; missing != nil {
		say.Note(MissingCells, "", "%.3g%% of the cells are missing, and were left out of the fit", 100*(1-missing.Rate))
	}
	for s := range d.data.Sets {
		d.describeSet(f, s)
	}
	switch {
	case f.Method != Auto:
	case d.Loss.Width != 0:
		say.Note(RobustLoss, "", "the noise has heavy tails, so residuals beyond %.2g were given less weight", d.data.InUnits(d.Loss.Width)[0])
	default:
		say.Note(LeastSquares, "", "the loss is least squares")
	}
}

func (d *decomposition) describeSet(f *Fit, s int) {
	say, set := &f.Diagnostics, &d.data.Sets[s]
	if warnOfDominance(say, set); f.Modes[s].Rank == 1 {
		return
	}
	if slices.Min(d.Ordered.Spectra[s]) < d.data.Trusted(set, d.Ranks(), d.Variance) && !d.IsUneven(d.Variance) {
		say.Warn(WeakSignal, set.Name, "the weakest community barely stands out from the noise: the signal is too weak to trust; try lower {ranks}")
	}
	switch blocks := f.Model == BlocksModel; {
	case f.Method != Auto || blocks && d.OneScale[s]:
	case blocks:
		say.Warn(BlocksBySize, set.Name, "the nodes differ in scale, so the blocks may sort them by size, whatever their confidence; mixed and communities allow for hubs")
	case d.OneScale[s]:
		say.Note(OneScale, set.Name, "the nodes have one scale, so each is a weighted average of the pure nodes")
	default:
		say.Note(ManyScales, set.Name, "the nodes differ in scale, so each is a multiple of a weighted average of the pure nodes")
	}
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

func describeChoice(f *Fit, c *selection.Choice) {
	say := &f.Diagnostics
	for s, m := range c.Sets {
		switch name := f.Modes[s].Name; {
		case m.Given:
		case m.ByElbow:
			say.Note(RankElbow, name, "the rank is the elbow of the spectrum, a rule of thumb: %d directions or more stand above the noise, with no clear end. Try other {ranks} too", c.Confirmed)
		default:
			say.Note(RankHeldOut, name, "the rank is the number of directions that a held-out half of the cells confirmed")
		}
		if m.Floored {
			say.Note(RankFloor, f.Modes[s].Name, "the many weaker directions past a wide gap were taken for a floor. A diagonal of zeros or ones gives such a floor, and bends the fit a little; {diagonal=missing} leaves it out")
		}
	}
	if !slices.ContainsFunc(f.Modes, func(m ModeFit) bool { return m.Rank > 1 }) {
		say.Note(OneCommunity, "", "no second community stands out. If a few cells dwarf the rest, try {transform=log1p}")
	}
}
