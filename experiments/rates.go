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
	"github.com/tenmix/tenmix/tensor"
)

// A contender is an estimator of a specimen's first mode.
type contender struct {
	name   string
	method tenmix.Method
	slice  bool // it sees only one matrix of the cube
}

var contenders = []contender{
	{name: "paper", method: tenmix.Paper},
	{name: "auto", method: tenmix.Auto},
	{name: "hosvd", method: tenmix.HOSVD},
	{name: "best slice", method: tenmix.HOSVD, slice: true},
}

// A regime says how noisy a cube of side p is.
type regime struct {
	name       string
	spread     float64
	level      func(p float64) float64
	contenders []contender
}

var regimes = []regime{
	{"sd up to 1", 0, func(float64) float64 { return 1 }, contenders},
	{"noisy nodes, level 4", 0.25, func(float64) float64 { return 4 }, contenders[:3]},
	{"noisy nodes, level 0.4 √p", 0.25, func(p float64) float64 { return 0.4 * math.Sqrt(p) }, contenders[:3]},
}

// An accuracy is how far a fit's first mode is from the truth.
type accuracy struct{ shares, loadings score.RowErrors }

// rates measures how the error falls with the size, and how it is spread over the rows.
func rates(ctx context.Context, l *lab) error {
	sizes, draws := effort(l, []float64{40, 57, 80, 113, 160, 226}, []float64{30, 42, 60}), effort(l, 20, 3)
	t := newTable("rates", "Noise", "Method", "Slope, mean row", "Slope, largest row",
		"Largest, p = "+plain(sizes[0]), "Largest, p = "+plain(sizes[len(sizes)-1]))
	f := figure{
		name: "rates", columns: len(regimes), x: axis{"p", true, sizes},
		y: axis{"Mean row error", true, []float64{0.001, 0.003, 0.01, 0.03, 0.1, 0.3}},
	}
	var rows *table
	for _, r := range regimes {
		outcomes, err := along(ctx, draws, sizes, func(draw uint64, p float64) ([]accuracy, error) {
			s, err := newSpecimen(ctx, simulate.Design{NoiseSpread: r.spread, Seed: draw}, p)
			if err != nil {
				return nil, err
			}
			return s.contest(ctx, r.level(p), r.contenders)
		})
		if err != nil {
			return err
		}
		panel := panel{title: r.name}
		noise := r.name
		for i, c := range r.contenders {
			typical := measure(outcomes, func(a []accuracy) float64 { return a[i].shares.Mean })
			largest := measure(outcomes, func(a []accuracy) float64 { return a[i].shares.Max })
			ends := largest.means()
			t.add(noise, c.name, typical.power(sizes).interval(2), largest.power(sizes).interval(2),
				ends[0].rounded(4), ends[len(ends)-1].rounded(4))
			panel.curves = append(panel.curves, curve{c.name, sizes, values(typical.means()), palette[i], measured})
			noise = ""
		}
		f.panels = append(f.panels, panel)
		t.add(r.theory("theory", sizes, 1)...)
		if slices.ContainsFunc(r.contenders, func(c contender) bool { return c.slice }) {
			t.add(r.theory("theory, one slice", sizes, 0.5)...)
		}
		if rows == nil {
			rows = rowShare(sizes, measure(outcomes, func(a []accuracy) float64 { return a[0].loadings.Max / a[0].loadings.Frobenius }))
		}
	}
	if err := l.draw(f); err != nil {
		return err
	}
	return l.show(t, rows)
}

// theory returns a row with the slopes of level / p^exponent, which for the largest
// row has a factor sqrt(log p). Beside the 1/12 that a Dirichlet node adds to the
// memberships' least squared singular value, the three pure nodes add 1, or as much
// as 12 others. So p counts as p + 9.
func (r regime) theory(name string, sizes []float64, exponent float64) []string {
	typical := func(p float64) float64 { return r.level(p) / math.Pow(p+9, exponent) }
	largest := func(p float64) float64 { return typical(p) * math.Sqrt(math.Log(p)) }
	slope := func(f func(float64) float64) string { return fmt.Sprintf("*%.2f*", power(sizes, each(sizes, f))) }
	return []string{"", "*" + name + "*", slope(typical), slope(largest), "", ""}
}

// rowShare sets the worst row's share of the loadings' error beside sqrt(log p / p).
func rowShare(sizes []float64, shares series) *table {
	t := newTable("rows", "p", "ℓ2,∞ / Frobenius", "√(log p / p)", "Ratio")
	theory := each(sizes, func(p float64) float64 { return math.Sqrt(math.Log(p) / p) })
	for i, share := range shares.means() {
		t.add(plain(sizes[i]), share.interval(3), fmt.Sprintf("%.3f", theory[i]), fmt.Sprintf("%.2f", share.value/theory[i]))
	}
	t.add("Slope", shares.power(sizes).interval(2), fmt.Sprintf("%.2f", power(sizes, theory)), "")
	return t
}

// linearity measures how the error grows with the noise, at one size.
func linearity(ctx context.Context, l *lab) error {
	levels, entrants := []float64{0.5, 1, 2, 4, 8, 16}, contenders[:3]
	outcomes, err := repeat(ctx, effort(l, 20, 3), func(draw int) ([][]accuracy, error) {
		s, err := newSpecimen(ctx, simulate.Design{Seed: uint64(draw)}, effort(l, 100.0, 50))
		if err != nil {
			return nil, err
		}
		return inTurn(levels, func(level float64) ([]accuracy, error) { return s.contest(ctx, level, entrants) })
	})
	if err != nil {
		return err
	}
	t := newTable("linearity", slices.Concat([]string{"Largest sd"}, each(levels, plain), []string{"Slope"})...)
	for i, c := range entrants {
		largest := measure(outcomes, func(a []accuracy) float64 { return a[i].shares.Max })
		cells := each(largest.means(), func(e estimate) string { return e.rounded(4) })
		t.add(slices.Concat([]string{c.name}, cells, []string{largest.power(levels).interval(3)})...)
	}
	return l.show(t)
}

// contest fits the same data by each contender.
func (s *specimen) contest(ctx context.Context, level float64, entrants []contender) ([]accuracy, error) {
	cube, err := s.at(level)
	if err != nil {
		return nil, err
	}
	return inTurn(entrants, func(c contender) (a accuracy, err error) {
		x := cube
		if c.slice {
			if x, err = s.bestSlice(); err != nil {
				return a, err
			}
		}
		fit, err := tenmix.Mixed(ctx, x, withRank(c.method))
		if err != nil {
			return a, err
		}
		shares, err := score.Memberships(fit.Modes[0].Memberships, s.Memberships[0])
		if err != nil {
			return a, err
		}
		loadings, err := score.Loadings(fit.Modes[0].Loadings, s.Loadings(0))
		return accuracy{shares.RowErrors, loadings.RowErrors}, err
	})
}

// bestSlice returns the matrix of that pure node of the last mode whose slice of
// the core has the greatest least singular value. Only an oracle could choose it.
func (s *specimen) bestSlice() (*tensor.Tensor, error) {
	least := make([]float64, rank)
	for c := range least {
		var svd mat.SVD
		if svd.Factorize(mat.NewDense(rank, rank, lastModeSlice(s.Core, c, rank)), mat.SVDNone) {
			least[c] = svd.Values(nil)[rank-1]
		}
	}
	shape, node := s.Design.Shape, s.Pure[2][floats.MaxIdx(least)]
	return tensor.FromArray(tensor.Axes(shape[:2]...), lastModeSlice(s.cells, node, shape[2]), tensor.RowMajor)
}

// lastModeSlice returns the cells of a row-major array whose last index is i, of n.
func lastModeSlice[T tensor.Float](cells []T, i, n int) (slice []T) {
	for ; i < len(cells); i += n {
		slice = append(slice, cells[i])
	}
	return slice
}
