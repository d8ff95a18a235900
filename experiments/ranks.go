package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

var mirrored = []int{0, 1}

// chosenRanks calls a draw clear of the threshold if a fit of the true ranks
// raises no warning and has every row within 0.25 of the truth.
func chosenRanks(ctx context.Context, l *lab) error {
	type outcome struct{ isClear, right bool }
	trial := func(m *simulate.Model, x *tensor.Tensor) (outcome, error) {
		fit, err := tenmix.Mixed(ctx, x, tenmix.Options{Ranks: m.Design.Ranks, NoErrors: true})
		if err != nil {
			return outcome{}, err
		}
		e, err := largestRowError(m, fit)
		if err != nil {
			return outcome{}, err
		}
		chosen, err := tenmix.Ranks(ctx, x, tenmix.Options{})
		right := slices.EqualFunc(chosen, fit.Modes, func(c tenmix.RankChoice, m tenmix.ModeFit) bool { return c.Rank == m.Rank })
		return outcome{fit.Diagnostics.Warnings() == nil && e < 0.25, right}, err
	}
	noises := []setting{
		{"sd up to 0.01", simulate.Design{Level: 0.01}},
		{"up to 2", simulate.Design{Level: 2}},
		{"up to 6", simulate.Design{Level: 6}},
		{"up to 26", simulate.Design{Level: 26}},
		{"outliers", simulate.Design{Noise: simulate.Outliers, Level: 1}},
		{"Poisson, mean 20", simulate.Design{Noise: simulate.Poisson, Level: 20}},
		{"symmetric, up to 2", simulate.Design{Level: 2, Symmetric: mirrored}},
	}
	t := newTable("ranks", append([]string{"ranks"}, each(noises, func(s setting) string { return s.name })...)...)
	draws, clearDraws, right := effort(l, 10, 1), 0, 0
	for _, ranks := range effort(l, [][]int{{2, 2, 2}, {3, 3, 3}, {4, 4, 2}, {5, 5, 5}, {6, 6, 6}}, [][]int{{2, 2, 2}}) {
		row := []string{joined(ranks)}
		for _, noise := range noises {
			noise.Ranks = ranks
			outcomes, err := onDraws(ctx, draws, l.quickly(noise.Design), simulate.Mixed, trial)
			if err != nil {
				return err
			}
			all := countOf(outcomes, func(o outcome) bool { return o.right })
			n, both := countOf(outcomes, func(o outcome) bool { return o.isClear }), countOf(outcomes, func(o outcome) bool { return o.isClear && o.right })
			clearDraws, right = clearDraws+n, right+both
			row = append(row, fmt.Sprintf("%d/%d (%d)", both, n, all))
		}
		t.add(row...)
	}
	others := newTable("ranks-more", "data", "right")
	others.add("all clear draws above", fmt.Sprintf("%d/%d", right, clearDraws))
	for _, s := range []setting{
		{"pure noise: rank 1", simulate.Design{Ranks: []int{1}, Core: []float64{0}}},
		{"pure noise with outliers", simulate.Design{Ranks: []int{1}, Core: []float64{0}, Noise: simulate.Outliers}},
		{"pure noise, symmetric", simulate.Design{Ranks: []int{1}, Core: []float64{0}, Symmetric: mirrored}},
		{"12 communities, sd up to 0.1", simulate.Design{Ranks: []int{12}, Level: 0.1}},
		{"3, unequal degrees, Poisson", simulate.Design{DegreeSpread: 0.5, Noise: simulate.Poisson, Level: 5}},
		{"3, 30% missing, sd up to 6", simulate.Design{Missing: 0.3}},
		{"3, order 4, sd up to 6", simulate.Design{Shape: []int{32, 32, 32, 32}}},
	} {
		outcomes, err := onDraws(ctx, effort(l, 20, 1), l.quickly(s.Design), simulate.Mixed, trial)
		if err != nil {
			return err
		}
		others.add(s.name, fmt.Sprintf("%d/%d", countOf(outcomes, func(o outcome) bool { return o.right }), len(outcomes)))
	}
	return l.show(t, others)
}

func countOf[T any](items []T, holds func(T) bool) (n int) {
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}
