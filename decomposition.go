package tenmix

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/selection"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A decomposition is the orthogonal fit that [Mixed], [Tucker] and [Blocks] start from.
type decomposition struct {
	*tucker.Decomposition
	data   *observed.Data
	choice *selection.Choice // nil if all ranks were given
}

var tuckerMethods = map[Method]tucker.Method{Auto: (*tucker.Estimator).Auto, Paper: (*tucker.Estimator).Paper, HOSVD: (*tucker.Estimator).HOSVD}

// newEstimator checks the ranks against x, and measures it.
func newEstimator(ctx context.Context, x *store.Tensor, opts Options, check func(*store.Tensor, []int) error) (est *tucker.Estimator, err error) {
	est = &tucker.Estimator{Tolerance: opts.Tolerance, MaxSweeps: opts.MaxSweeps}
	if est.Ranks, err = rank.Spread(x, opts.Ranks); err != nil {
		return nil, err
	}
	if err := check(x, est.Ranks); err != nil {
		return nil, err
	}
	opts.Progress("measuring the cells")
	if est.Data, err = observed.Measure(ctx, x, opts.Seed); err != nil {
		return nil, err
	}
	est.Progress = opts.Progress
	est.Start, err = startingLoadings(opts.Start, est.Sets)
	return est, err
}

// startingLoadings returns copies of an earlier fit's, with 0 in the rows of nodes without data.
func startingLoadings(start *Fit, sets []observed.NodeSet) (loadings []kernel.Matrix, err error) {
	if start == nil {
		return nil, nil
	}
	for s, set := range sets {
		if start.Check() != nil || len(start.Modes) != len(sets) || start.Modes[s].Loadings == nil || !slices.Equal(start.Modes[s].Labels, set.Labels) {
			return nil, message.OptionErrorf("{start} has no loadings for the nodes of mode %q", set.Name)
		}
		var filled mat.Dense
		filled.Apply(func(_, _ int, v float64) float64 { return kernel.Loss{}.Of(v) }, start.Modes[s].Loadings)
		loadings = append(loadings, kernel.From(&filled))
	}
	return loadings, nil
}

// chooseOpenRanks returns nil if all ranks were given.
func chooseOpenRanks(ctx context.Context, est *tucker.Estimator) (*selection.Choice, error) {
	if !slices.Contains(est.Ranks, 0) {
		return nil, nil
	}
	choice, err := (&selection.Selector{Sweeper: est.Sweeper, Tolerance: est.Tolerance}).Choose(ctx, est.Ranks)
	if err == nil {
		est.Ranks = choice.Ranks
	}
	return choice, err
}

// decompose chooses any ranks that are open, and runs the method.
func decompose(ctx context.Context, x *store.Tensor, opts Options) (*decomposition, error) {
	est, err := newEstimator(ctx, x, opts, rank.Check)
	if err != nil {
		return nil, err
	}
	d := &decomposition{data: est.Data}
	if d.choice, err = chooseOpenRanks(ctx, est); err != nil {
		return nil, err
	}
	for {
		if d.Decomposition, err = est.Decompose(ctx, tuckerMethods[opts.Method]); err != nil {
			return nil, err
		}
		held, err := d.SupportedRanks(ctx)
		if err != nil {
			return nil, err
		}
		// Ranks chosen one by one may not go together, as when slices are symmetric.
		lowered := false
		for s, set := range est.Sets {
			if d.choice != nil && !d.choice.Sets[s].Given && held[s] < est.Ranks[set.Modes[0]] {
				for _, k := range set.Modes {
					est.Ranks[k], lowered = held[s], true
				}
			}
		}
		if !lowered {
			return d, est.CheckSupport(held)
		}
	}
}

// newFit fills in what every model takes from its decomposition.
func (d *decomposition) newFit(model Model, method Method) *Fit {
	fit := &Fit{Model: model, Method: method, Nodes: d.data.X.Nodes, Explained: d.Explained, Sweeps: d.Sweeps, Converged: d.Converged}
	for s := range d.data.Sets {
		set := &d.data.Sets[s]
		u := d.Ordered.Loadings(set)
		_, edge := d.data.NoiseEdges(set, d.Ranks(), d.Variance)
		m := ModeFit{
			Name: set.Name, Labels: set.Labels, Rank: u.Cols, OneScale: d.OneScale[s], Loadings: mat.DenseCopyOf(u.Dense()),
			Spectrum: d.data.InUnits(d.Ordered.Spectra[s]...), NoiseEdge: d.data.InUnits(edge)[0],
		}
		if d.choice != nil && !d.choice.Sets[s].Given {
			chosen := newRankChoice(set.Name, d.choice.Sets[s])
			m.Spectrum, m.NoiseEdge, m.RankRule = chosen.Values, chosen.NoiseEdge, chosen.Rule
		}
		var empty []int
		for i, square := range set.Squares {
			if square == 0 {
				empty = append(empty, i)
				linalg.Blank(m.Loadings.RawRowView(i))
			}
		}
		fit.Diagnostics.WarnOfNodes(EmptyNodes, m.Name, m.Labels, empty, "no data, and so an empty row")
		fit.Modes = append(fit.Modes, m)
	}
	d.describe(fit)
	return fit
}

func newCore(data *observed.Data, values []float64, labels func(set int) []string) Core {
	core := Core{Values: data.InUnits(values...), Modes: slices.Clone(data.X.Modes)}
	for s, set := range data.Sets {
		for _, k := range set.Modes {
			core.Modes[k].Labels = labels(s)
		}
	}
	return core
}
