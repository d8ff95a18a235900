package tenmix

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/counts"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/selection"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// An analysis is a tensor on its way to a fit: its family and its ranks, and how they were chosen.
type analysis struct {
	*tucker.Estimator
	opts      Options
	given     []int             // ranks by mode; 0 where they are open
	choice    *selection.Choice // nil if all were given
	rescaling store.Rescaling
	reason    message.Text // for the family, if that was open

	orthogonal *tucker.Decomposition
	centred    []int // the sets that were given an intercept, as their rows lie in no cone
	counts     *counts.Data
}

// newAnalysis checks the ranks against x, and measures it.
func newAnalysis(ctx context.Context, x *store.Tensor, opts Options, check func(*store.Tensor, []int) error) (a *analysis, err error) {
	a = &analysis{opts: opts, rescaling: x.Rescaling, Estimator: &tucker.Estimator{Tolerance: opts.Tolerance, MaxSweeps: opts.MaxSweeps}}
	if a.given, err = rank.Spread(x, opts.Ranks); err != nil {
		return nil, err
	}
	if err := check(x, a.given); err != nil {
		return nil, err
	}
	opts.Progress("measuring the cells")
	if a.Data, err = observed.Measure(ctx, x, opts.Seed); err != nil {
		return nil, err
	}
	a.Progress = opts.Progress
	a.Start, err = a.startingRows(func(m *ModeFit) *mat.Dense { return m.Loadings })
	return a, err
}

// startingRows returns copies of a part of the fit to start from, if any, with 0 for nodes without data.
func (a *analysis) startingRows(part func(*ModeFit) *mat.Dense) (rows []kernel.Matrix, err error) {
	start := a.opts.Start
	for s := 0; s < len(a.Sets) && start != nil; s++ {
		if start.Check() != nil || len(start.Modes) != len(a.Sets) || part(&start.Modes[s]) == nil || !slices.Equal(start.Modes[s].Labels, a.Sets[s].Labels) {
			return nil, message.OptionErrorf("{start} is not a fit of this kind for the nodes of mode %q", a.Sets[s].Name)
		}
		if a.Ranks != nil && start.Modes[s].Rank != a.Ranks[a.Sets[s].Modes[0]] {
			return nil, message.OptionErrorf("{start} has another rank in mode %q", a.Sets[s].Name)
		}
		rows = append(rows, linalg.Filled(kernel.From(part(&start.Modes[s])), 0))
	}
	return rows, nil
}

// chooseFamily settles the family and the ranks, and makes the orthogonal fit if the family is Gaussian.
//
// Losses of different families share no scale, so it goes by the values: with any below 0, or
// standardized, they are measurements. The rest are counts, unless the paper's simplex fits them.
func (a *analysis) chooseFamily(ctx context.Context) error {
	if a.opts.Family == Gaussian || a.opts.Method != Auto {
		return a.decompose(ctx)
	}
	census, err := a.CensusUnlessSigned(ctx)
	switch open := a.opts.Family == AutoFamily; {
	case err != nil:
		return err
	case census.Least < 0 && !open:
		return message.OptionErrorf("some cells are negative, so they cannot be {family=%s}", Counts)
	case census.Least < 0:
		a.reason = "some cells are negative"
		return a.decompose(ctx)
	case open && a.IsStandardized():
		a.reason = "the cells are standardized"
		return a.decompose(ctx)
	case open && a.Sample(ctx).Thin: // the count model finds by itself whether the nodes have one scale
		a.reason = "no cell is negative and most are 0"
	case open:
		a.reason, a.OneScaleOnly = "the nodes do not differ in size more than their communities do", true
		if err := a.decompose(ctx); err != nil || !slices.Contains(a.orthogonal.OneScale, false) {
			return err
		}
		a.reason = "no cell is negative and the nodes differ in size"
	}
	if a.counts, err = counts.Prepare(ctx, &a.Sweeper, census); err != nil {
		return err
	}
	return a.chooseRanks(func() (*selection.Choice, error) {
		folds, err := a.counts.Folds(ctx)
		if err != nil {
			return nil, err
		}
		return selection.ByHeldOutLoss(ctx, &a.Sweeper, folds, a.given)
	})
}

func (a *analysis) chooseRanks(choose func() (*selection.Choice, error)) (err error) {
	if a.Ranks = slices.Clone(a.given); slices.Contains(a.given, 0) {
		if a.choice, err = choose(); err == nil {
			a.Ranks = a.choice.Ranks
		}
	}
	return err
}

func (a *analysis) isOpen(s int) bool { return a.given[a.Sets[s].Modes[0]] == 0 }

// newFit fills in what every model and family has.
func (a *analysis) newFit(model Model) *Fit {
	fit := &Fit{Model: model, Method: a.opts.Method, Family: Gaussian, Nodes: a.X.Nodes, Rescaling: a.rescaling}
	taken := "measurements"
	if a.counts != nil {
		fit.Family, taken = Counts, "counts"
	}
	if a.reason != "" {
		fit.Diagnostics.Note(FamilyChosen, "", "the cells were taken for %s ({family=%s}), as %s", taken, fit.Family, a.reason)
	}
	for s, set := range a.Sets {
		m := ModeFit{Name: set.Name, Labels: set.Labels, Rank: a.Ranks[set.Modes[0]]}
		if a.isOpen(s) {
			chosen := a.rankChoice(s)
			m.Spectrum, m.NoiseEdge, m.RankRule, m.Gains = chosen.Values, chosen.NoiseEdge, chosen.Rule, chosen.Gains
			fit.Diagnostics.Add(chosen.note())
		}
		fit.Diagnostics.WarnOfNodes(EmptyNodes, m.Name, m.Labels, set.Empty(), "no data, and so an empty row")
		fit.Modes = append(fit.Modes, m)
	}
	if a.choice != nil && slices.Max(a.Ranks) == 1 && model != BlocksModel {
		fit.Diagnostics.Note(OneCommunity, "", "no second community stands out from the noise")
	}
	if a.Missing != nil {
		fit.Diagnostics.Note(MissingCells, "", "%.3g%% of the cells are missing, and were left out of the fit", 100*(1-a.Missing.Rate))
	}
	return fit
}

// setLoadings gives each mode those of an orthogonal fit, and its spectrum unless a rule has left one.
func (a *analysis) setLoadings(fit *Fit, t *tucker.Fit) {
	for s := range a.Sets {
		m := &fit.Modes[s]
		if m.Loadings = mat.DenseCopyOf(t.Loadings(&a.Sets[s]).Dense()); m.Spectrum == nil {
			m.Spectrum = a.InUnits(t.Spectra[s]...)
		}
		for _, i := range a.Sets[s].Empty() {
			linalg.Blank(m.Loadings.RawRowView(i))
		}
	}
}

func (a *analysis) newCore(values []float64, labels func(set int) []string) Core {
	core := Core{Values: a.InUnits(values...), Modes: slices.Clone(a.X.Modes)}
	for s, set := range a.Sets {
		for _, k := range set.Modes {
			core.Modes[k].Labels = labels(s)
		}
	}
	return core
}
