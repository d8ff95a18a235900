package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

func againstPaper(ctx context.Context, l *lab) error {
	shapes := []setting{
		{"100³", simulate.Design{}},
		{"200 × 100 × 50", simulate.Design{Shape: []int{200, 100, 50}}},
		{"100³, ranks 3, 3, 4", simulate.Design{Ranks: []int{3, 3, 4}}},
		{"32⁴", simulate.Design{Shape: []int{32, 32, 32, 32}}},
	}
	t := newTable("accuracy", append([]string{"noise"}, each(shapes, func(s setting) string { return s.name })...)...)
	for _, noise := range []setting{
		{"the paper's, sd up to 6", simulate.Design{Level: 6}},
		{"the paper's, sd up to 26", simulate.Design{Level: 26}},
		{"the paper's, sd up to 51", simulate.Design{Level: 51}},
		{"Gaussian, sd 4, 1% outliers", simulate.Design{Noise: simulate.Outliers}},
		{"Gaussian, sd 15", simulate.Design{Noise: simulate.Gaussian, Level: 15}},
		{"Poisson, mean 1", simulate.Design{Noise: simulate.Poisson}},
		{"Bernoulli, mean 0.25", simulate.Design{Noise: simulate.Bernoulli}},
		{"Gaussian, sd 2, flat margins", simulate.Design{Noise: simulate.Gaussian, Level: 2, FlatMargins: true}},
		{"sd up to 6, unequal degrees", simulate.Design{DegreeSpread: 0.5}},
	} {
		row := []string{noise.name}
		for _, shape := range shapes {
			noise.Shape, noise.Ranks = shape.Shape, shape.Ranks
			errors, err := onDraws(ctx, effort(l, 16, 1), l.quickly(noise.Design), simulate.Mixed, paperThenAuto(ctx, tenmix.Mixed, largestRowError))
			if err != nil {
				return err
			}
			m := values(series(errors).means())
			row = append(row, fmt.Sprintf("%.3f / %.3f = **%.2f**", m[0], m[1], m[0]/m[1]))
		}
		t.add(row...)
	}
	return l.show(t)
}

func gaps(ctx context.Context, l *lab) error {
	t := newTable("gaps", "cells missing", "largest row error", "against none missing", "most sweeps")
	var complete float64
	for _, s := range []setting{
		{"none", simulate.Design{}},
		{"30%", simulate.Design{Missing: 0.3}},
		{"30%, rates differing by node", simulate.Design{Missing: 0.3, MissingSpread: 0.5}},
		{"95%", simulate.Design{Missing: 0.95}},
		{"95%, rates differing by node", simulate.Design{Missing: 0.95, MissingSpread: 0.5}},
	} {
		outcomes, err := onDraws(ctx, effort(l, 16, 1), l.quickly(s.Design), simulate.Mixed, func(m *simulate.Model, x *tensor.Tensor) ([]float64, error) {
			fit, err := tenmix.Mixed(ctx, x, tenmix.Options{Ranks: m.Design.Ranks, NoErrors: true})
			if err != nil {
				return nil, err
			}
			e, err := largestRowError(m, fit)
			return []float64{e, float64(fit.Sweeps)}, err
		})
		if err != nil {
			return err
		}
		e := mean(series(outcomes).at(0)).value
		if s.Missing == 0 {
			complete = e
		}
		t.add(s.name, fmt.Sprintf("%.3f", e), fmt.Sprintf("%.2f", e/complete), fmt.Sprint(slices.Max(series(outcomes).at(1))))
	}
	return l.show(t)
}

func blocks(ctx context.Context, l *lab) error {
	misclustering := func(m *simulate.Model, fit *tenmix.Fit) (total float64, err error) {
		for k, mode := range fit.Modes {
			errors, err := score.Communities(mode.Communities, m.Communities[k])
			if err != nil {
				return 0, err
			}
			total += errors.Misclustering / float64(len(fit.Modes))
		}
		return total, nil
	}
	t := newTable("blocks", "Gaussian noise", "`paper`", "`auto`")
	for _, s := range []setting{
		{"sd 10", simulate.Design{Level: 10}},
		{"sd 50", simulate.Design{Level: 50}},
		{"sd 80", simulate.Design{Level: 80}},
		{"sd 80, 30% of cells missing", simulate.Design{Level: 80, Missing: 0.3}},
		{"sd 110", simulate.Design{Level: 110}},
	} {
		s.Shape, s.Noise = []int{60, 60, 60}, simulate.Gaussian
		errors, err := onDraws(ctx, effort(l, 32, 1), l.quickly(s.Design), simulate.Blocks, paperThenAuto(ctx, tenmix.Blocks, misclustering))
		if err != nil {
			return err
		}
		t.add(append([]string{s.name}, each(values(series(errors).means()), percent)...)...)
	}
	return l.show(t)
}
