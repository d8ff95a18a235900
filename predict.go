package tenmix

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/tensor"
)

// Predict returns the fit at the cell with the given label in each mode of the
// data, whether or not it was observed. It is NaN at a node without data.
// For many cells, use [Fit.Fitted].
func (f *Fit) Predict(labels ...string) (float64, error) {
	fitted, err := f.Fitted()
	if err != nil {
		return 0, err
	}
	if len(labels) != len(f.Core.Modes) {
		return 0, fmt.Errorf("%d labels for %d modes", len(labels), len(f.Core.Modes))
	}
	index := make([]int, len(labels))
	for k, m := range f.byMode() {
		if index[k], err = m.node(labels[k]); err != nil {
			return 0, err
		}
	}
	return fitted.At(index...), nil
}

// Fitted returns the tensor that a fit of [Mixed], [Tucker] or [Blocks] predicts.
func (f *Fit) Fitted() (*tensor.LowRank, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	if f.Model == CommunitiesModel || f.Core.Values == nil {
		return nil, fmt.Errorf("a fit of %s does not predict cells", f.Model)
	}
	fitted := &tensor.LowRank{Core: f.Core.Values}
	for _, m := range f.byMode() {
		factor := m.Loadings
		switch f.Model {
		case BlocksModel:
			if m.Communities == nil {
				break
			}
			factor = partition.Indicators(m.Communities, m.Rank).Dense()
			for i, community := range m.Communities {
				if community < 0 {
					linalg.Blank(factor.RawRowView(i))
				}
			}
			factor = m.scaled(factor)
		case MixedModel:
			if f.Method == Auto && m.Shares != "" { // in a result of format 1 the shares have no meaning given, and are not the fit
				factor = m.scaled(m.Memberships)
				break
			}
			var err error
			if factor, err = m.weights(); err != nil {
				return nil, err
			}
		}
		if factor == nil || factor.IsEmpty() {
			return nil, fmt.Errorf("the fit has no rows for mode %q", m.Name)
		}
		fitted.Factors = append(fitted.Factors, factor)
	}
	return fitted, nil
}

// scaled returns rows, each times its node's scale.
func (m *ModeFit) scaled(rows *mat.Dense) *mat.Dense {
	if rows == nil || m.Scales == nil {
		return rows
	}
	return linalg.ScaledRows(kernel.From(rows), m.Scales).Dense()
}

// byMode returns the result for each mode of the data. Two that are the same
// nodes share one, which stands where the first of them does.
func (f *Fit) byMode() []*ModeFit {
	modes := make([]*ModeFit, len(f.Modes))
	for s := range modes {
		modes[s] = &f.Modes[s]
	}
	if len(f.Nodes) == 2 {
		modes = slices.Insert(modes, f.Nodes[1], modes[f.Nodes[0]])
	}
	return modes
}
