package membership

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/tucker"
)

// AddErrors gives each set's shares their standard errors. It reports whether
// the residuals hold structure, which makes those only a rough guide.
func AddErrors(ctx context.Context, data *observed.Data, d *tucker.Decomposition, sets []*Shares) (misfit bool, err error) {
	w, err := newSandwich(ctx, data, d.Fit, d.Variance)
	if err != nil {
		return false, err
	}
	for s, m := range sets {
		covariances, err := w.covariances(ctx, s, m.toWeights)
		if err != nil {
			return false, err
		}
		if err := m.setErrors(ctx, covariances); err != nil {
			return false, err
		}
	}
	return w.misfit, nil
}

// bounded keeps a variance under a quarter, the most that a share can have, as a prior of that variance would.
func bounded(variance float64) float64 { return variance / (1 + 4*variance) }

// setErrors gives a mode its standard errors. A node's weights move with its own
// row and with each pure node's, in proportion to its weight on that one; or,
// if facets place the corners, with those. Its shares are the weights over their sum.
func (m *Shares) setErrors(ctx context.Context, covariances kernel.Matrix) error {
	errors := kernel.NewMatrix(m.Rows, m.Cols)
	m.Errors, m.Free.Covariances = errors, covariances
	for i := range m.Rows {
		if math.IsNaN(m.Row(i)[0]) {
			if linalg.Blank(covariances.Row(i)); m.Free.Weights.Rows > 0 {
				linalg.Blank(m.Free.Weights.Row(i))
			}
		}
	}
	onFacets := m.Simplex != nil && m.Simplex.information != nil
	return EachRun(ctx, errors.Rows, func(from, to int) {
		scratch := make([]float64, m.Cols)
		whole, ones, totals := make(linalg.Packed, covariances.Cols), slices.Repeat([]float64{1}, m.Cols), make([]float64, m.Cols)
		for i := from; i < to; i++ {
			shares, scale := m.Row(i), 1.0
			if m.Free.Weights.Rows > 0 {
				scale = m.weightOf(i)
			} else if m.Scales[i] > 0 {
				scale = m.Scales[i]
			}
			floats.ScaleTo(whole, 1/(scale*scale), covariances.Row(i))
			for j := 0; j < len(shares) && !onFacets; j++ {
				floats.AddScaled(whole, shares[j]*shares[j], covariances.Row(m.Pure[j]))
			}
			whole.Times(totals, ones)
			total := linalg.Sum(totals)
			for j, share := range shares {
				variance := whole[pairing.Index(j, j)] - 2*share*totals[j] + share*share*total
				if variance = max(0, variance); onFacets {
					variance += m.Simplex.variance(j, shares, scratch)
				}
				if m.Free.Weights.Rows > 0 { // the free weights can stray further than any share
					variance = bounded(variance)
				}
				errors.Row(i)[j] = math.Sqrt(variance)
			}
		}
	})
}

// TypicalError is the root mean square of the standard errors, along a direction in which shares can move.
func (m *Shares) TypicalError() float64 {
	var sum, nodes float64
	for i := range m.Rows {
		if squares := linalg.SumOfSquares(m.Errors.Row(i)); !math.IsNaN(squares) {
			sum, nodes = sum+squares, nodes+1
		}
	}
	return math.Sqrt(sum / nodes / float64(max(1, m.Cols-1)))
}
