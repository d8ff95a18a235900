package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
)

// A hooiCell is one setting of Agterberg and Zhang's simulation.
type hooiCell struct {
	evenness, p, level float64
	draws              []float64
	published          estimate
}

// hooi repeats Agterberg and Zhang's simulation, and measures it as their code does.
func hooi(ctx context.Context, l *lab) error {
	evenness := []float64{1, 0.75, 0.5, 0.25}
	sizes, levels := effort(l, steps(100, 300, 50), []float64{100}), steps(1, 96, effort(l, 5.0, 25))
	theirs, err := l.published("hooi_errors.csv", 3)
	if err != nil {
		return err
	}
	core, err := l.publishedCore()
	if err != nil {
		return err
	}
	var cells []hooiCell
	f := figure{name: "hooi", columns: 2, x: axis{label: "Largest sd", ticks: steps(0, 100, 20)}, y: axis{label: "Frobenius error", ticks: steps(0, 8, 2)}}
	for _, b := range evenness {
		panel := panel{title: fmt.Sprintf("noise sd from Beta(%g, %g)", b, b)}
		for i, p := range sizes {
			first := len(cells)
			ours, err := repeat(ctx, effort(l, 5, 2), func(draw int) ([]float64, error) {
				return authorsOrder(core).errors(ctx, b, p, levels, uint64(first+draw))
			})
			if err != nil {
				return err
			}
			for j, level := range levels {
				cells = append(cells, hooiCell{b, p, level, series(ours).at(j), theirs.at(plain(b), plain(p), plain(level))})
			}
			panel.curves = append(panel.curves,
				curve{"p = " + plain(p), levels, values(series(ours).means()), palette[i], measured},
				curve{"", levels, each(cells[first:], func(c hooiCell) float64 { return c.published.value }), palette[i], quoted})
		}
		panel.curves = append(panel.curves, curve{name: "published", color: grey, look: quoted})
		f.panels = append(f.panels, panel)
	}
	if err := l.draw(f); err != nil {
		return err
	}
	orders, err := l.hooiOrders(ctx, core, theirs)
	if err != nil {
		return err
	}
	return l.show(hooiSample(cells, sizes), hooiAgreement(cells), orders)
}

// hooiOrders shows how the order of the modes moves the breakdown.
func (l *lab) hooiOrders(ctx context.Context, core []float64, theirs published) (*table, error) {
	const evenness, p = 1, 150
	levels := steps(46, 66, effort(l, 5.0, 20))
	t := newTable("hooi-order", append([]string{"Largest sd"}, each(levels, plain)...)...)
	addRow := func(name string, errs []estimate) {
		t.add(append([]string{name}, each(errs, func(e estimate) string { return e.interval(2) })...)...)
	}
	addRow("Published", each(levels, func(level float64) estimate { return theirs.at(plain(evenness), plain(p), plain(level)) }))
	for _, o := range []modeOrder{authorsOrder(core), {name: "Started from modes 2 and 3", core: core}} {
		errs, err := repeat(ctx, effort(l, 30, 2), func(draw int) ([]float64, error) {
			return o.errors(ctx, evenness, p, levels, uint64(draw))
		})
		if err != nil {
			return nil, err
		}
		addRow(o.name, series(errs).means())
	}
	return t, nil
}

// A modeOrder is the authors' core with its modes in some order.
type modeOrder struct {
	name  string
	core  []float64
	first int // where their first mode has gone
}

// authorsOrder moves the last mode to the front. The authors' sweeps begin by
// updating their last mode, and ours the first, so this makes the same updates.
func authorsOrder(core []float64) modeOrder {
	o := modeOrder{name: "Started from modes 1 and 2", first: 1}
	for k := range rank {
		o.core = append(o.core, lastModeSlice(core, k, rank)...)
	}
	return o
}

// publishedCore returns the authors' core, or nil to have the simulator draw one.
func (l *lab) publishedCore() ([]float64, error) {
	rows, err := l.rows("published/hooi_core.csv", 4)
	if err != nil || rows == nil {
		return nil, err
	}
	slices.SortFunc(rows, slices.Compare) // by index, the last running fastest
	return numbers(each(rows, func(row []string) string { return row[3] }))
}

// errors draws one cube, and returns the error of the authors' first mode at each level of noise.
func (o modeOrder) errors(ctx context.Context, evenness, p float64, levels []float64, seed uint64) ([]float64, error) {
	s, err := newSpecimen(ctx, simulate.Design{Core: o.core, Evenness: evenness, Seed: seed}, p)
	if err != nil {
		return nil, err
	}
	opts := withRank(tenmix.Paper)
	opts.MaxSweeps = int(math.Ceil(max(5, math.Log(p)))) - 1 // the authors' default
	return inTurn(levels, func(level float64) (float64, error) {
		x, err := s.at(level)
		if err != nil {
			return 0, err
		}
		fit, err := tenmix.Mixed(ctx, x, opts)
		if err != nil {
			return 0, err
		}
		shares, err := absoluteShares(&fit.Modes[o.first])
		if err != nil {
			return 0, err
		}
		e, err := score.Memberships(shares, s.Memberships[o.first])
		return e.Frobenius, err
	})
}

// absoluteShares returns memberships as the authors' simulation takes them: a
// negative weight on a pure node is not set to 0, but changes its sign.
func absoluteShares(m *tenmix.ModeFit) (*mat.Dense, error) {
	corners := mat.NewDense(m.Rank, m.Rank, nil)
	for j, label := range m.Pure {
		corners.SetRow(j, m.Loadings.RawRowView(slices.Index(m.Labels, label)))
	}
	if err := corners.Inverse(corners); err != nil {
		return nil, err
	}
	var shares mat.Dense
	shares.Mul(m.Loadings, corners)
	for i := range m.Labels {
		row := shares.RawRowView(i)
		floats.ScaleTo(row, 1/floats.Norm(row, 1), each(row, math.Abs))
	}
	return &shares, nil
}

// hooiSample shows every fifth level of the paper's uniform noise.
func hooiSample(cells []hooiCell, sizes []float64) *table {
	t := newTable("hooi-sample", append([]string{"Largest sd"}, each(sizes, func(p float64) string { return "p = " + plain(p) })...)...)
	for _, level := range steps(1, 96, 25) {
		row := []string{plain(level)}
		for _, c := range cells {
			if c.evenness == 1 && c.level == level {
				row = append(row, c.published.rounded(3)+" / "+mean(c.draws).rounded(3))
			}
		}
		t.add(row...)
	}
	return t
}

// hooiAgreement compares all cells, by how near they lie to the breakdown.
func hooiAgreement(cells []hooiCell) *table {
	t := newTable("hooi-agreement", "Largest sd / p^(3/4)", "Settings", "Within sampling error", "Ours / published")
	for _, zone := range []struct {
		name     string
		from, to float64
	}{
		{"under 1.2: recovery", 0, 1.2},
		{"1.2 to 1.8: the breakdown", 1.2, 1.8},
		{"over 1.8: no recovery", 1.8, math.Inf(1)},
	} {
		n, agreeing, theirError := 0, 0, 0.0
		ratios := make([]float64, len(cells[0].draws))
		for _, c := range cells {
			if x := c.level / math.Pow(c.p, 0.75); x < zone.from || x >= zone.to || !c.published.known() {
				continue
			}
			if n++; mean(c.draws).agrees(c.published) {
				agreeing++
			}
			floats.AddScaled(ratios, 1/c.published.value, c.draws)
			theirError = math.Hypot(theirError, c.published.se/c.published.value)
		}
		if n > 0 {
			ratio := mean(ratios).minus(estimate{se: theirError, df: math.Inf(1)}).over(float64(n))
			t.add(zone.name, fmt.Sprint(n), fmt.Sprint(agreeing), ratio.interval(3))
		}
	}
	return t
}
