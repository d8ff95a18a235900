package main

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// withTwins draws a model in which, past the pure nodes, each node of every mode
// has the same memberships as its neighbour.
func withTwins(d simulate.Design) (*simulate.Model, error) {
	m, err := simulate.Mixed(d)
	if err != nil {
		return nil, err
	}
	d.Memberships = each(m.Memberships, func(drawn *mat.Dense) *mat.Dense {
		shares := mat.DenseCopyOf(drawn)
		for i := rank + 1; i < shares.RawMatrix().Rows; i += 2 {
			shares.SetRow(i, shares.RawRowView(i-1))
		}
		return shares
	})
	if d.Symmetric != nil {
		d.Memberships[d.Symmetric[1]] = nil
	}
	return simulate.Mixed(d)
}

var withHubs = simulate.Design{Shape: []int{300, 250, 30}, Cells: 100_000, DegreeSpread: 1.2}

func calibration(ctx context.Context, l *lab) error {
	var alter func(*simulate.Model, *tensor.Tensor) (*tensor.Tensor, error)
	trial := func(m *simulate.Model, x *tensor.Tensor) (_ []float64, err error) {
		if alter != nil {
			if x, err = alter(m, x); err != nil {
				return nil, err
			}
		}
		fit, err := tenmix.Mixed(ctx, x, tenmix.Options{Ranks: m.Design.Ranks})
		if err != nil {
			return nil, err
		}
		var covered, shares, rejected, pairs float64
		for k, mode := range fit.Modes {
			truth := truthOf(m, fit, k)
			errors, err := score.Memberships(mode.Memberships, truth)
			if err != nil {
				return nil, err
			}
			hasData := func(i int) bool { return !math.IsNaN(mode.Memberships.At(i, 0)) }
			for i := range mode.Labels {
				for c, j := range errors.Match {
					if !hasData(i) {
						break
					}
					if shares++; math.Abs(mode.Memberships.At(i, j)-truth.At(i, c)) <= 1.96*mode.Errors.At(i, j) {
						covered++
					}
				}
			}
			for i := rank + 1; i < len(mode.Labels); i += 2 {
				if !hasData(i-1) || !hasData(i) {
					continue
				}
				c, err := mode.Compare(mode.Labels[i-1], mode.Labels[i])
				if err != nil {
					return nil, err
				}
				if pairs++; c.P < 0.05 {
					rejected++
				}
			}
		}
		return []float64{covered / shares, rejected / pairs}, nil
	}
	const tripled, bursty = "one slice tripled, sd up to 6", "the same, in bursts"
	alterations := map[string]func(*simulate.Model, *tensor.Tensor) (*tensor.Tensor, error){
		tripled: func(_ *simulate.Model, x *tensor.Tensor) (*tensor.Tensor, error) {
			return x.Rewrite(ctx, 0, func(node int, v float64) float64 {
				if node == rank+2 {
					return 3 * v
				}
				return v
			})
		},
		bursty: func(m *simulate.Model, x *tensor.Tensor) (*tensor.Tensor, error) {
			return simulate.InBursts(ctx, x, 1, m.Design.Seed)
		},
	}
	t := newTable("calibration", "data", "95% intervals cover", "true nulls rejected at 5%")
	for _, s := range []setting{
		{"sd up to 6", simulate.Design{}},
		{"sd up to 26", simulate.Design{Level: 26}},
		{"Gaussian, sd 4", simulate.Design{Noise: simulate.Gaussian}},
		{"1% outliers", simulate.Design{Noise: simulate.Outliers}},
		{"Poisson, mean 5", simulate.Design{Noise: simulate.Poisson, Level: 5}},
		{"symmetric, sd up to 6", simulate.Design{Symmetric: mirrored}},
		{"symmetric, Poisson", simulate.Design{Symmetric: mirrored, Noise: simulate.Poisson, Level: 5}},
		{"unequal degrees, sd up to 6", simulate.Design{DegreeSpread: 0.5}},
		{"unequal degrees, Poisson", simulate.Design{DegreeSpread: 0.5, Noise: simulate.Poisson, Level: 5}},
		{"50% missing, rates differing by node", simulate.Design{Missing: 0.5, MissingSpread: 0.5}},
		{"every node pure, sd up to 6", simulate.Design{Concentration: 1e-4}},
		{tripled, simulate.Design{}},
		{"sparse counts with hubs", withHubs},
		{bursty, withHubs},
	} {
		alter = alterations[s.name]
		outcomes, err := onDraws(ctx, effort(l, 24, 1), l.quickly(s.Design), withTwins, trial)
		if err != nil {
			return err
		}
		t.add(append([]string{s.name}, each(values(series(outcomes).means()), percent)...)...)
	}
	return l.show(t)
}
