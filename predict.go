package tenmix

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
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
	if f.Model == CommunitiesModel || f.Core.Values == nil {
		return nil, fmt.Errorf("a fit of %s does not predict cells", f.Model)
	}
	fitted := &tensor.LowRank{Core: f.Core.Values}
	for _, m := range f.byMode() {
		factor := m.Loadings
		switch f.Model {
		case BlocksModel:
			factor = indicators(m.Communities, m.Rank).Dense()
			for i, community := range m.Communities {
				if community < 0 {
					blank(factor.RawRowView(i))
				}
			}
		case MixedModel:
			var err error
			if factor, err = m.weights(); err != nil {
				return nil, err
			}
		}
		fitted.Factors = append(fitted.Factors, factor)
	}
	return fitted, nil
}

// weights returns the nodes' weights on the pure nodes, before clipping.
func (m *ModeFit) weights() (*mat.Dense, error) {
	toWeights, err := m.weigher()
	if err != nil {
		return nil, err
	}
	return linalg.Dots(kernel.From(m.Loadings), toWeights).Dense(), nil
}

// byMode returns the result for each mode of the data. Two that are the same
// nodes share one, which stands where the first of them does.
func (f *Fit) byMode() []*ModeFit {
	var modes []*ModeFit
	var shared *ModeFit
	next := 0
	for _, mode := range f.Core.Modes {
		if shared != nil && (next == len(f.Modes) || f.Modes[next].Name != mode.Name) {
			modes = append(modes, shared)
			continue
		}
		m := &f.Modes[next]
		if next++; shared == nil && len(f.Modes) < len(f.Core.Modes) && m.Name == sharedName {
			shared = m
		}
		modes = append(modes, m)
	}
	return modes
}
