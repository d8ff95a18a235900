package tenmix

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Comparison tests whether two nodes have the same memberships.
type Comparison struct {
	// Statistic is Wald's. If the memberships are the same, it is chi-squared on DF
	// degrees of freedom.
	Statistic float64 `json:"statistic"`
	DF        int     `json:"df"`
	P         float64 `json:"p"`
}

// Compare tests whether two nodes of a mixed-membership fit have the same
// memberships. The nodes may differ in scale.
func (m *ModeFit) Compare(a, b string) (Comparison, error) {
	switch err := m.check(); {
	case err != nil:
		return Comparison{}, err
	case m.Covariances == nil:
		return Comparison{}, errors.New("only a fit of mixed memberships with standard errors can compare nodes")
	case m.Rank < 2:
		return Comparison{}, fmt.Errorf("mode %q has one community, so all its nodes have the same memberships", m.Name)
	}
	var nodes [2]membership.Node
	for side, label := range []string{a, b} {
		i, err := m.node(label)
		if err != nil {
			return Comparison{}, err
		}
		weights, err := m.weights(i)
		if err != nil {
			return Comparison{}, err
		}
		if scale := linalg.Sum(weights); math.IsNaN(scale+m.Covariances.At(i, 0)) || scale == 0 {
			return Comparison{}, fmt.Errorf("%q has no memberships in mode %q", label, m.Name)
		}
		nodes[side] = membership.Node{Weights: weights, Covariance: m.Covariances.RawRowView(i)}
	}
	statistic, df := membership.Wald(nodes[0], nodes[1])
	if !(statistic >= 0) {
		return Comparison{}, fmt.Errorf("the covariances of %q and %q are not those of a fit", a, b)
	}
	return Comparison{statistic, df, distuv.ChiSquared{K: float64(df)}.Survival(statistic)}, nil
}

func (m *ModeFit) node(label string) (int, error) {
	if i := slices.Index(m.Labels, label); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("mode %q has no node %q", m.Name, label)
}

// weights returns a node's weights on the corners, with none held above 0.
func (m *ModeFit) weights(node int) ([]float64, error) {
	if m.Weights != nil {
		return m.Weights.RawRowView(node), nil
	}
	toWeights, err := m.weigher()
	if err != nil {
		return nil, err
	}
	return linalg.Dots(parallel.Serial, kernel.From(m.Loadings).Part(node, 0, 1, m.Rank), toWeights).Data, nil
}

// weigher returns the matrix that takes a row of the loadings to its weights on the pure nodes.
func (m *ModeFit) weigher() (toWeights kernel.Matrix, err error) {
	pure := make([]int, len(m.Pure))
	for j, label := range m.Pure {
		if pure[j], err = m.node(label); err != nil {
			return toWeights, err
		}
	}
	if m.Loadings == nil || len(pure) != m.Rank {
		return toWeights, fmt.Errorf("mode %q has no loadings or no pure nodes", m.Name)
	}
	return membership.Weigher(m.Loadings, pure)
}
