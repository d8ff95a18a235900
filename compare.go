package tenmix

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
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
	switch {
	case m.Covariances == nil:
		return Comparison{}, errors.New("only a fit of mixed memberships with standard errors can compare nodes")
	case m.Rank < 2:
		return Comparison{}, fmt.Errorf("mode %q has one community, so all its nodes have the same memberships", m.Name)
	}
	toWeights, err := m.weigher()
	if err != nil {
		return Comparison{}, err
	}
	// Shares sum to 1, so the last says nothing new.
	df := m.Rank - 1
	difference, covariance := make([]float64, df), make(linalg.Packed, m.Rank*df/2)
	for side, label := range []string{a, b} {
		shares, spread, err := m.unclipped(label, toWeights)
		if err != nil {
			return Comparison{}, err
		}
		floats.AddScaled(difference, float64(1-2*side), shares[:df])
		floats.Add(covariance, spread[:len(covariance)])
	}
	solved := slices.Clone(difference)
	covariance.Factor(df, 1e-24) // shares are known no better than rounding
	covariance.Solve(solved)
	statistic := floats.Dot(difference, solved)
	return Comparison{statistic, df, distuv.ChiSquared{K: float64(df)}.Survival(statistic)}, nil
}

// unclipped returns a node's weights scaled to sum to 1, and their covariance by the delta method.
func (m *ModeFit) unclipped(label string, toWeights kernel.Matrix) ([]float64, linalg.Packed, error) {
	i, err := m.node(label)
	if err != nil {
		return nil, nil, err
	}
	shares := linalg.Dots(kernel.From(m.Loadings).Part(i, 0, 1, m.Rank), toWeights).Data
	scale := linalg.Sum(shares)
	if math.IsNaN(scale+m.Covariances.At(i, 0)) || scale == 0 {
		return nil, nil, fmt.Errorf("%q has no memberships in mode %q", label, m.Name)
	}
	floats.Scale(1/scale, shares)
	jacobian := kernel.NewMatrix(m.Rank, m.Rank)
	for j, share := range shares {
		floats.AddConst(-share/scale, jacobian.Row(j))
		jacobian.Row(j)[j] += 1 / scale
	}
	spread := make(linalg.Packed, m.Covariances.RawMatrix().Cols)
	spread.Transform(jacobian, m.Covariances.RawRowView(i), make([]float64, m.Rank))
	return shares, spread, nil
}

func (m *ModeFit) node(label string) (int, error) {
	if i := slices.Index(m.Labels, label); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("mode %q has no node %q", m.Name, label)
}

// weigher returns the matrix that takes a row of loadings to its weights on the pure nodes.
func (m *ModeFit) weigher() (toWeights kernel.Matrix, err error) {
	pure := make([]int, len(m.Pure))
	for j, label := range m.Pure {
		if pure[j], err = m.node(label); err != nil {
			return toWeights, err
		}
	}
	if m.Loadings == nil {
		return toWeights, fmt.Errorf("mode %q has no loadings", m.Name)
	}
	return weigher(m.Loadings, pure)
}
