package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// A start is a way to begin the sweeps.
type start struct {
	name         string
	from, method tenmix.Method // from is empty for the method's own start
}

var starts = []start{
	{name: "zero diagonal (paper)", method: tenmix.Paper},
	{name: "margins (auto)", method: tenmix.Auto},
	{name: "plain", from: tenmix.HOSVD, method: tenmix.Paper},
}

// threshold finds the least signal from which each start recovers the loadings.
func threshold(ctx context.Context, l *lab) error {
	sizes := effort(l, []float64{40, 60, 90, 135, 200}, []float64{20, 30})
	last := len(sizes) - 1
	t := newTable("threshold", "Data", "Start", "Slope", "λ/σ over p^(3/4), p = "+plain(sizes[0]), "p = "+plain(sizes[last]))
	theory := each(sizes, func(p float64) float64 { return math.Pow(p, 0.75) })
	f := figure{name: "threshold", columns: 3, x: axis{"p", true, sizes}, y: axis{"λ/σ at the breakdown", true, []float64{3, 5, 10, 20, 30, 50, 100}}}
	for _, data := range []struct {
		name   string
		design simulate.Design
	}{
		{"orthogonal core", simulate.Design{Core: orthogonalCore()}},
		{"Gaussian core", simulate.Design{}},
		{"Gaussian core, noisy nodes", simulate.Design{NoiseSpread: 0.25}},
	} {
		outcomes, err := along(ctx, effort(l, 10, 2), sizes, func(draw uint64, p float64) ([]float64, error) {
			d := data.design
			d.Seed = draw
			return breakdowns(ctx, d, p)
		})
		if err != nil {
			return err
		}
		panel := panel{title: data.name}
		for i, s := range starts {
			ratios := measure(outcomes, func(byStart []float64) float64 { return byStart[i] })
			means := ratios.means()
			t.add(data.name, s.name, ratios.power(sizes).interval(2), means[0].over(theory[0]).interval(2), means[last].over(theory[last]).interval(2))
			panel.curves = append(panel.curves, curve{s.name, sizes, values(means), palette[i], measured})
		}
		panel.curves = append(panel.curves, curve{"p^(3/4)", sizes, theory, grey, expected})
		f.panels = append(f.panels, panel)
	}
	if err := l.draw(f); err != nil {
		return err
	}
	return l.show(t)
}

// orthogonalCore is the hard case: a constant plus the cubes of two orthogonal
// contrasts. No direction helps to find another, and the margins are flat.
func orthogonalCore() []float64 {
	core := slices.Repeat([]float64{1}, rank*rank*rank)
	for _, v := range [][]float64{{1, -1, 0}, {1, 1, -2}} {
		// Dirichlet memberships shrink a contrast by sqrt(12), so all three parts end as strong.
		floats.Scale(math.Sqrt(12)/floats.Norm(v, 2), v)
		for c := range core {
			core[c] += v[c/rank/rank] * v[c/rank%rank] * v[c%rank]
		}
	}
	return core
}

// breakdowns returns for each start the ratio at which it fails on one specimen:
// the least singular value of the signal, over the sd of the noise.
func breakdowns(ctx context.Context, d simulate.Design, p float64) ([]float64, error) {
	s, err := newSpecimen(ctx, d, p)
	if err != nil {
		return nil, err
	}
	signal, err := s.leastSingularValue(ctx)
	if err != nil {
		return nil, err
	}
	return inTurn(starts, func(st start) (float64, error) {
		// No method works at the lower end, and all do at the upper. Seven
		// halvings on a log scale leave the answer within 2%.
		fails, works := math.Sqrt(p)/4, 3*p
		for range 7 {
			ratio := math.Sqrt(fails * works)
			recovered, err := s.recovers(ctx, st, signal/ratio/s.sd)
			switch {
			case err != nil:
				return 0, err
			case recovered:
				works = ratio
			default:
				fails = ratio
			}
		}
		return math.Sqrt(fails * works), nil
	})
}

func (s *specimen) leastSingularValue(ctx context.Context) (float64, error) {
	x, err := s.at(0)
	if err != nil {
		return 0, err
	}
	fit, err := tenmix.Tucker(ctx, x, withRank(tenmix.Paper))
	if err != nil {
		return 0, err
	}
	return floats.Min(each(fit.Modes, func(m tenmix.ModeFit) float64 { return floats.Min(m.Spectrum) })), nil
}

// recovers reports whether every mode's loadings end within 45 degrees of the truth.
func (s *specimen) recovers(ctx context.Context, st start, level float64) (bool, error) {
	x, err := s.at(level)
	if err != nil {
		return false, err
	}
	fit, err := st.fit(ctx, x)
	if err != nil {
		return false, err
	}
	for k, m := range fit.Modes {
		if e, err := score.Loadings(m.Loadings, s.Loadings(k)); err != nil || e.Sine > math.Sqrt2/2 {
			return false, err
		}
	}
	return true, nil
}

func (st start) fit(ctx context.Context, x *tensor.Tensor) (fit *tenmix.Fit, err error) {
	// Left to wander for long, the sweeps may stumble on the answer from any start.
	opts := tenmix.Options{Ranks: []int{rank}, Method: st.from, MaxSweeps: 20, Tolerance: 0.01}
	if st.from != "" {
		if opts.Start, err = tenmix.Tucker(ctx, x, opts); err != nil {
			return nil, err
		}
	}
	opts.Method = st.method
	return tenmix.Tucker(ctx, x, opts)
}
