package tenmix

import (
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
)

// MisfitNote is among a fit's notes when its standard errors are not to be taken at face value.
const MisfitNote = "The residuals hold more structure, not only noise, so the standard errors are only a rough guide, and may understate the error."

func (p *problem) addErrors(ctx context.Context, fit *Fit, d *decomposition, pure [][]int, toWeights []kernel.Matrix) error {
	p.Progress("finding standard errors")
	began := time.Now()
	w, err := p.newSandwich(ctx, d.tucker, d.variance)
	if err != nil {
		return err
	}
	for s := range p.sets {
		covariances, err := w.covariances(ctx, s, toWeights[s])
		if err != nil {
			return err
		}
		if err := fit.Modes[s].setErrors(ctx, covariances, pure[s]); err != nil {
			return err
		}
	}
	if w.misfit || slices.ContainsFunc(fit.Modes, func(m ModeFit) bool { return m.RankRule == ElbowRule }) {
		fit.Notes = append(fit.Notes, MisfitNote)
	}
	fit.ErrorsTook = time.Since(began)
	return nil
}

// setErrors gives a mode its standard errors. A node's weights move with its own
// row and with each pure node's, in proportion to its weight on that one; its
// shares are the weights over their sum.
func (m *ModeFit) setErrors(ctx context.Context, covariances kernel.Matrix, pure []int) error {
	errors := kernel.NewMatrix(len(m.Labels), m.Rank)
	m.Errors, m.Covariances = errors.Dense(), covariances.Dense()
	for i := range m.Labels {
		if math.IsNaN(m.Memberships.At(i, 0)) {
			blank(covariances.Row(i))
		}
	}
	return eachRun(ctx, errors.Rows, func(from, to int) {
		whole, ones, totals := make(linalg.Packed, covariances.Cols), slices.Repeat([]float64{1}, m.Rank), make([]float64, m.Rank)
		for i := from; i < to; i++ {
			shares, scale := m.Memberships.RawRowView(i), 1.0
			if m.Scales[i] > 0 {
				scale = m.Scales[i]
			}
			floats.ScaleTo(whole, 1/(scale*scale), covariances.Row(i))
			for j, share := range shares {
				floats.AddScaled(whole, share*share, covariances.Row(pure[j]))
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
