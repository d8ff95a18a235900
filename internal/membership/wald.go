package membership

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
)

// A Node is a node's weights on the corners before clipping, and their covariance.
type Node struct {
	Weights    []float64
	Covariance linalg.Packed
}

// Wald returns the statistic for the hypothesis that two nodes have the same shares, whatever their scales.
func Wald(a, b Node) (statistic float64, df int) {
	df = len(a.Weights) - 1 // shares sum to 1, so the last says nothing new
	difference, covariance := make([]float64, df), make(linalg.Packed, pairing.Count(df))
	for side, node := range []Node{a, b} {
		shares, spread := node.shares()
		floats.AddScaled(difference, float64(1-2*side), shares[:df])
		floats.Add(covariance, spread[:len(covariance)])
	}
	solved := slices.Clone(difference)
	covariance.Factor(df, 1e-24) // shares are known no better than rounding
	covariance.Solve(solved)
	return floats.Dot(difference, solved), df
}

// shares returns the weights scaled to sum to 1, and their covariance by the delta method.
func (n Node) shares() ([]float64, linalg.Packed) {
	r, scale := len(n.Weights), linalg.Sum(n.Weights)
	shares, jacobian := floats.ScaleTo(make([]float64, r), 1/scale, n.Weights), kernel.NewMatrix(r, r)
	for j, share := range shares {
		floats.AddConst(-share/scale, jacobian.Row(j))
		jacobian.Row(j)[j] += 1 / scale
	}
	spread := make(linalg.Packed, len(n.Covariance))
	spread.Transform(jacobian, n.Covariance, make([]float64, r))
	return shares, spread
}
