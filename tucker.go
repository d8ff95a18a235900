package tenmix

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/tensor"
)

// Tucker finds orthonormal loadings for each mode of x, and the core that
// together with them comes closest to x.
func Tucker(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	p, err := newProblem(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	t, err := p.decompose(ctx)
	if err != nil {
		return nil, err
	}
	fit := p.newFit(TuckerModel, t)
	fit.Core = p.newCore(t.core, func(k int) []string { return LoadingNames(p.ranks[k]) })
	return fit, nil
}

// LoadingNames names the columns of loadings: u1, u2, ...
func LoadingNames(rank int) []string {
	names := make([]string, rank)
	for j := range names {
		names[j] = "u" + strconv.Itoa(j+1)
	}
	return names
}

// decompose runs the chosen method up to its loadings and core.
func (p *problem) decompose(ctx context.Context) (t *tucker, err error) {
	if p.Method == HOSVD {
		t, err = p.hosvd(ctx)
	} else if t, err = p.hollowStart(ctx); err == nil {
		t, err = p.hooi(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	return t, p.checkSupport(t)
}

// newFit fills in what every model takes from its decomposition.
func (p *problem) newFit(model Model, t *tucker) *Fit {
	fit := &Fit{Model: model, Method: p.Method, Explained: min(1, t.energy()/p.total), Sweeps: t.sweeps, Converged: t.converged}
	switch {
	case t.converged:
	case t.sweeps == 0:
		fit.warn("the singular vectors did not converge; raise --max-sweeps, or lower --ranks")
	default:
		fit.warn("not converged: the loadings still moved by %.2g in sweep %d; raise --max-sweeps, or lower --ranks", t.moved, t.sweeps)
	}
	for k, mode := range p.x.Modes {
		m := ModeFit{Name: mode.Name, Labels: mode.Labels, Rank: p.ranks[k], Loadings: mat.DenseCopyOf(t.loadings[k]), Spectrum: p.inUnits(t.values[k])}
		var empty []int
		for i, square := range p.squares[k] {
			if square == 0 {
				empty = append(empty, i)
				blank(m.Loadings.RawRowView(i))
			}
		}
		fit.warnOfNodes(&m, empty, "no data, and so an empty row")
		fit.Modes = append(fit.Modes, m)
	}
	return fit
}

func (p *problem) newCore(values []float64, labels func(k int) []string) Core {
	core := Core{Values: p.inUnits(values)}
	for k, mode := range p.x.Modes {
		core.Modes = append(core.Modes, tensor.Mode{Name: mode.Name, Labels: labels(k)})
	}
	return core
}

func blank(row []float64) {
	for j := range row {
		row[j] = math.NaN()
	}
}

func (f *Fit) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// warnOfNodes names the first few of the nodes, if any, and what they have.
func (f *Fit) warnOfNodes(m *ModeFit, nodes []int, have string) {
	const most = 10
	if len(nodes) == 0 {
		return
	}
	var names []string
	for _, i := range nodes[:min(most, len(nodes))] {
		names = append(names, strconv.Quote(m.Labels[i]))
	}
	list, verb := strings.Join(names, ", "), "have"
	if len(nodes) > most {
		list += fmt.Sprintf(" and %d more", len(nodes)-most)
	} else if len(nodes) == 1 {
		verb = "has"
	}
	f.warn("in mode %q, %s %s %s", m.Name, list, verb, have)
}
