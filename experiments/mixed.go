package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// A setting is a design with a name for tables.
type setting struct {
	name string
	simulate.Design
}

// quickly shrinks a design for the quick form.
func (l *lab) quickly(d simulate.Design) simulate.Design {
	if d.Shape == nil {
		d.Shape = []int{100, 100, 100}
	}
	if l.quick {
		d.Shape = each(d.Shape, func(p int) int { return max(p/len(d.Shape), 14) })
	}
	return d
}

// onDraws runs a trial on each of several draws of a design.
func onDraws[T any](ctx context.Context, draws int, d simulate.Design, draw func(simulate.Design) (*simulate.Model, error),
	trial func(*simulate.Model, *tensor.Tensor) (T, error),
) ([]T, error) {
	return repeat(ctx, draws, func(i int) (outcome T, err error) {
		own := d
		own.Seed = uint64(i)
		model, err := draw(own)
		if err != nil {
			return outcome, err
		}
		x, err := model.Tensor(ctx)
		if err != nil {
			return outcome, err
		}
		return trial(model, x)
	})
}

// modeOf returns the mode of the data that a result's k-th stands for. The
// designs here tie only the first two.
func modeOf(m *simulate.Model, k, results int) int { return k + len(m.Design.Shape) - results }

// largestRowError is the mean, over the modes, of their largest row error.
func largestRowError(m *simulate.Model, fit *tenmix.Fit) (total float64, err error) {
	for k, mode := range fit.Modes {
		errors, err := score.Memberships(mode.Memberships, m.Memberships[modeOf(m, k, len(fit.Modes))])
		if err != nil {
			return 0, err
		}
		total += errors.Max / float64(len(fit.Modes))
	}
	return total, nil
}

// paperThenAuto returns a trial that scores both methods, with the true ranks.
func paperThenAuto(ctx context.Context, estimate func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error),
	measure func(*simulate.Model, *tenmix.Fit) (float64, error),
) func(*simulate.Model, *tensor.Tensor) ([]float64, error) {
	return func(m *simulate.Model, x *tensor.Tensor) ([]float64, error) {
		return inTurn([]tenmix.Method{tenmix.Paper, tenmix.Auto}, func(method tenmix.Method) (float64, error) {
			fit, err := estimate(ctx, x, tenmix.Options{Ranks: m.Design.Ranks, Method: method, NoErrors: true})
			if err != nil {
				return 0, err
			}
			return measure(m, fit)
		})
	}
}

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

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func joined(numbers []int) string { return strings.Join(each(numbers, strconv.Itoa), ", ") }
