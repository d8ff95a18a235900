package membership

import (
	"math"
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
		node = node.shares()
		floats.AddScaled(difference, float64(1-2*side), node.Weights[:df])
		floats.Add(covariance, node.Covariance[:len(covariance)])
	}
	solved := slices.Clone(difference)
	covariance.Factor(df, 1e-24) // shares are known no better than rounding
	covariance.Solve(solved)
	return floats.Dot(difference, solved), df
}

// shares returns the weights scaled to sum to 1, and their covariance by the delta method.
func (n Node) shares() Node {
	r, scale := len(n.Weights), linalg.Sum(n.Weights)
	shares, jacobian := floats.ScaleTo(make([]float64, r), 1/scale, n.Weights), kernel.NewMatrix(r, r)
	for j, share := range shares {
		floats.AddConst(-share/scale, jacobian.Row(j))
		jacobian.Row(j)[j] += 1 / scale
	}
	spread := make(linalg.Packed, len(n.Covariance))
	spread.Transform(jacobian, n.Covariance, make([]float64, r))
	return Node{shares, spread}
}

// spread is the root mean square of the weights' standard errors.
func (n Node) spread() float64 {
	sum := 0.0
	for j := range n.Weights {
		sum += n.Covariance[pairing.Index(j, j)]
	}
	return math.Sqrt(sum / float64(len(n.Weights)))
}
