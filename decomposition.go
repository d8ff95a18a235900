package tenmix

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A decomposition is the finished fit that every model starts from.
type decomposition struct {
	*tucker
	ordered   *tucker // the same fit as the user sees it
	choice    *choice // nil if all ranks were given
	variance  float64
	explained float64
}

// decompose checks the options against x, and fits it.
func decompose(ctx context.Context, x *tensor.Tensor, opts Options) (*problem, *decomposition, error) {
	p, err := newProblem(ctx, x, opts, (*problem).checkRanks)
	if err != nil {
		return nil, nil, err
	}
	d, err := p.decompose(ctx)
	return p, d, err
}

// decompose chooses any ranks that are open, and runs the method.
func (p *problem) decompose(ctx context.Context) (*decomposition, error) {
	choice, err := p.chooseOpenRanks(ctx)
	if err != nil {
		return nil, err
	}
	for {
		d, err := p.estimate(ctx, choice)
		if err != nil {
			return nil, err
		}
		held, err := p.supportedRanks(ctx, d)
		if err != nil {
			return nil, err
		}
		// Ranks chosen one by one may not go together, as when slices are symmetric.
		lowered := false
		for s, set := range p.sets {
			if choice != nil && choice.open[s] && held[s] < p.ranks[set.modes[0]] {
				for _, k := range set.modes {
					p.ranks[k], lowered = held[s], true
				}
			}
		}
		if !lowered {
			return d, p.checkSupport(held)
		}
	}
}

// chooseOpenRanks returns nil if all ranks were given.
func (p *problem) chooseOpenRanks(ctx context.Context) (*choice, error) {
	if !slices.Contains(p.ranks, 0) {
		return nil, nil
	}
	return p.chooseRanks(ctx)
}

func (p *problem) estimate(ctx context.Context, choice *choice) (d *decomposition, err error) {
	d = &decomposition{choice: choice}
	run := map[Method]func(context.Context) (*tucker, error){Auto: p.auto, Paper: p.paper, HOSVD: p.hosvd}[p.Method]
	if d.tucker, err = run(ctx); err != nil {
		return nil, err
	}
	if linalg.Norm(d.Core) == 0 { // as when tied modes have edges only from one group to another
		return nil, errors.New("no fit of these ranks explains anything; raise --ranks, or leave out --nodes")
	}
	if d.ordered, err = p.canonical(ctx, d.tucker); err != nil {
		return nil, err
	}
	if p.Method == HOSVD { // its loadings are already in their order
		d.ordered.LowRank = d.LowRank
	}
	d.variance, d.explained, err = p.residual(ctx, d.tucker)
	return d, err
}

// paper is the estimator of Agterberg and Zhang.
func (p *problem) paper(ctx context.Context) (*tucker, error) {
	start, err := p.startOr(ctx, func() (*tucker, error) { return p.hollowStart(ctx, hollowPasses, false) })
	if err != nil {
		return nil, err
	}
	pl := p.finalPlan(nil, loss{})
	pl.literal = true
	return p.solve(ctx, start, pl)
}

// newFit fills in what every model takes from its decomposition.
func (p *problem) newFit(model Model, d *decomposition) *Fit {
	fit := &Fit{Model: model, Method: p.Method, Explained: d.explained, Sweeps: d.sweeps, Converged: d.converged}
	for s := range p.sets {
		set := &p.sets[s]
		u := d.ordered.loadings(set)
		_, edge := p.noiseEdges(set, p.ranks, d.variance)
		m := ModeFit{
			Name: set.Name, Labels: set.Labels, Rank: u.Cols, Anchored: d.anchored[s], Loadings: mat.DenseCopyOf(u.Dense()),
			Spectrum: p.inUnits(d.ordered.values[s]...), NoiseEdge: p.inUnits(edge)[0],
		}
		if d.choice != nil && d.choice.open[s] {
			chosen := d.choice.modes[s]
			m.Spectrum, m.NoiseEdge, m.RankRule = chosen.Values, chosen.NoiseEdge, chosen.Rule
		}
		var empty []int
		for i, square := range set.squares {
			if square == 0 {
				empty = append(empty, i)
				blank(m.Loadings.RawRowView(i))
			}
		}
		fit.warnOfNodes(&m, empty, "no data, and so an empty row")
		fit.Modes = append(fit.Modes, m)
	}
	p.describe(fit, d)
	return fit
}

func (p *problem) newCore(values []float64, labels func(set int) []string) Core {
	core := Core{Values: p.inUnits(values...), Modes: make([]tensor.Mode, len(p.x.Modes))}
	for s, set := range p.sets {
		for _, k := range set.modes {
			core.Modes[k] = tensor.Mode{Name: p.x.Modes[k].Name, Labels: labels(s)}
		}
	}
	return core
}
