package tenmix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/assign"
	"github.com/tenmix/tenmix/internal/counts"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// UnknownLabels is the code of the warning that [Fit.Assign] left cells out.
const UnknownLabels Code = "unknown-labels"

// An Assignment is some nodes placed in a fit: their memberships, or their communities and confidence, or their loadings.
type Assignment struct {
	ModeFit
	Diagnostics Diagnostics
}

// Assign places the nodes that x has in the named mode, without refitting. x has the fit's modes and is in the
// input's own units: the fit's transforms, centres and divisors are applied to it. Where two modes are the same
// nodes, it places those that the fit lacks, by their cells with the others; or all, if it lacks none.
func (f *Fit) Assign(ctx context.Context, mode string, x *tensor.Tensor) (*Assignment, error) {
	if err := f.checkUnits(); err != nil {
		return nil, err
	}
	switch {
	case f.Mode(mode) == nil:
		return nil, fmt.Errorf("the fit has no communities in a mode %q", mode)
	case f.Noise == nil && f.Model == BlocksModel:
		return nil, errors.New("the result has format 1, which did not save the noise of its blocks; fit the data again")
	}
	return run(ctx, x, Options{}, func(ctx context.Context, x *store.Tensor, _ Options) (*Assignment, error) {
		m := f.Mode(mode)
		placed := &Assignment{ModeFit: ModeFit{Name: m.Name, Rank: m.Rank, Pure: m.Pure, Shares: m.Shares}}
		s, err := f.align(ctx, m, x, &placed.Diagnostics)
		if err != nil {
			return nil, err
		}
		rows, err := f.place(ctx, m, s)
		if err != nil {
			return nil, err
		}
		placed.Labels = s.Labels
		placed.set(f, rows)
		return placed, ctx.Err()
	})
}

func (f *Fit) align(ctx context.Context, m *ModeFit, x *store.Tensor, say *Diagnostics) (*assign.Slices, error) {
	r := assign.Request{Known: f.DataModes(), Absent: store.Missing, Undirected: f.Network != nil && f.Network.In == nil && len(x.Nodes) == 2}
	for k := range r.Known {
		if f.ModeAt(k) == m {
			r.Modes = append(r.Modes, k)
		}
	}
	leavesZerosOut := x.Absent() == store.Zero && float64(x.Count()) < x.Size()
	if leavesZerosOut || x.Absent() == store.Zero && !f.Diagnostics.Has(MissingCells) && (f.Family == Counts || f.Network != nil) {
		r.Absent = store.Zero
	}
	s, err := assign.Align(ctx, x, r)
	if err != nil {
		return nil, err
	}
	for k, unknown := range s.Unknown {
		if unknown != nil && s.Ends[0].Count() == 0 {
			return nil, fmt.Errorf("no cell has labels that the fit knows: mode %q has no node %q", r.Known[k].Name, unknown[0])
		}
		say.WarnOfNodes(UnknownLabels, r.Known[k].Name, unknown, store.AxesOf(store.RowMajor, len(unknown)), "no place in the fit, so those cells were left out")
	}
	for end := range s.Ends {
		if s.Ends[end], err = s.Ends[end].Rescale(ctx, &f.Rescaling, r.Known); err != nil {
			return nil, err
		}
		if census, err := s.Ends[end].Census(ctx); err != nil {
			return nil, err
		} else if census.Infinite != nil || census.Least < 0 && f.Family == Counts {
			return nil, errors.New("some cells are infinite, or are negative where the fit is of counts")
		}
	}
	return s, nil
}

// place returns each node's row or, for hard communities, its log-likelihood in each.
func (f *Fit) place(ctx context.Context, m *ModeFit, s *assign.Slices) (rows kernel.Matrix, err error) {
	if f.Network != nil {
		return f.blockmodel().Scores([2]*store.Tensor(s.Ends)), nil
	}
	noise := cmp.Or(f.Noise, new(Noise))
	design, err := f.design(noise)
	if err != nil {
		return rows, err
	}
	gaussian, ofCounts := assign.Gaussian{Width: noise.Width, Slope: noise.Slope}, assign.Counts{Law: counts.NewLaw(noise.Binary, noise.Burst), Unit: noise.Unit}
	switch {
	case f.Model == BlocksModel && f.Family == Counts:
		rows, err = ofCounts.Blocks(ctx, s, design)
	case f.Model == BlocksModel:
		rows, err = gaussian.Rows(ctx, s, design, assign.Corners)
	case f.Family == Counts:
		return ofCounts.Rows(ctx, s, design)
	case !f.sharesAreTheFit():
		return gaussian.Rows(ctx, s, design, assign.Free)
	case m.OneScale:
		return gaussian.Rows(ctx, s, design, assign.Simplex)
	default:
		return gaussian.Rows(ctx, s, design, assign.Cone)
	}
	if set := slices.IndexFunc(f.Modes, func(other ModeFit) bool { return other.Name == m.Name }); set < len(noise.Spreads) {
		floats.Scale(1/(noise.Spreads[set]*noise.Spreads[set]), rows.Data)
	}
	return rows, err
}

// design returns the fit that its rows were fitted in, with 0 for nodes without data.
func (f *Fit) design(noise *Noise) (*store.LowRank, error) {
	design := &store.LowRank{Core: f.Core.Values}
	if f.Family == Counts {
		if design.Core = noise.Core; len(noise.Core) != len(f.Core.Values) || !(noise.Unit > 0) {
			return nil, errors.New("the fit lacks the rates of its bursts")
		}
	}
	for _, m := range f.byMode() {
		scales := m.Scales
		if f.Family == Counts {
			scales = m.EventScales
		}
		factor, err := f.factor(m, 0, len(m.Labels), scales)
		if err != nil {
			return nil, err
		}
		design.Factors = append(design.Factors, linalg.Filled(factor, 0).Dense())
	}
	return design, nil
}

// set takes the rows over, in the form of the fit's.
func (a *Assignment) set(f *Fit, rows kernel.Matrix) {
	var empty []int
	for i := range rows.Rows {
		row := rows.Row(i)
		community, confidence := -1, math.NaN()
		switch {
		case math.IsNaN(linalg.Sum(row)):
			empty = append(empty, i)
		case f.Model == MixedModel:
			membership.ToShares(row)
		case f.Model != TuckerModel:
			community = floats.MaxIdx(row)
			floats.AddConst(-row[community], row)
			partition.Softmax(row)
			confidence = row[community]
		}
		if f.Model == BlocksModel || f.Model.OfNetwork() {
			a.Communities, a.Confidence = append(a.Communities, community), append(a.Confidence, confidence)
		}
	}
	switch f.Model {
	case MixedModel:
		a.Memberships = rows.Dense()
	case TuckerModel:
		a.Loadings = rows.Dense()
	}
	a.Diagnostics.WarnOfNodes(EmptyNodes, a.Name, a.Labels, empty, "no data, and so an empty row")
}
