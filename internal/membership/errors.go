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

// setErrors gives a mode its standard errors. A node's weights move with its own
// row and with each pure node's, in proportion to its weight on that one; its
// shares are the weights over their sum.
func (m *Shares) setErrors(ctx context.Context, covariances kernel.Matrix) error {
	errors := kernel.NewMatrix(m.Rows, m.Cols)
	m.Errors, m.Covariances = errors, covariances
	for i := range m.Rows {
		if math.IsNaN(m.Row(i)[0]) {
			linalg.Blank(covariances.Row(i))
		}
	}
	return eachRun(ctx, errors.Rows, func(from, to int) {
		whole, ones, totals := make(linalg.Packed, covariances.Cols), slices.Repeat([]float64{1}, m.Cols), make([]float64, m.Cols)
		for i := from; i < to; i++ {
			shares, scale := m.Row(i), 1.0
			if m.Scales[i] > 0 {
				scale = m.Scales[i]
			}
			floats.ScaleTo(whole, 1/(scale*scale), covariances.Row(i))
			for j, share := range shares {
				floats.AddScaled(whole, share*share, covariances.Row(m.Pure[j]))
			}
			whole.Times(totals, ones)
			total := linalg.Sum(totals)
			for j, share := range shares {
				variance := whole[pairing.Index(j, j)] - 2*share*totals[j] + share*share*total
				errors.Row(i)[j] = math.Sqrt(max(0, variance))
			}
		}
	})
}
