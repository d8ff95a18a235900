package selection

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A verdict is what the held-out half says of one set's directions.
type verdict struct {
	values     []float64     // the held-out half's singular values
	plain      []float64     // those that all the cells, unshrunk, give the confirmed directions
	edge       float64       // what the last value looked at had to exceed
	count      int           // of the directions confirmed
	directions kernel.Matrix // as columns, the confirmed first
	floored    bool          // see cutFloor
}

// hasGap reports whether the confirmed values end in a clear drop.
func (v *verdict) hasGap() bool {
	n := v.count
	return n == 0 || n < len(v.values) && v.values[n-1] > 1.5*max(v.values[n], v.edge)
}

// holdOut fits generous ranks to a random half of the pilot's residuals, and
// contracts the other half with the loadings found. Signal shows in both halves;
// noise, however wild or uneven, does not.
func (sel *Selector) holdOut(ctx context.Context, b pilot, ranks []int, seed uint64) ([]verdict, error) {
	const nullDraws = 2
	split := store.NewSplit(sel.X.Shape(), sel.Mirrored, seed)
	train, err := sel.train(ctx, b, ranks, split.Weighed(2, 0), seed)
	if err != nil {
		return nil, err
	}
	test := train.Next(tucker.Plan{})
	if err := test.FitCore(ctx, tucker.Pseudo(ctx, sel.Data, b.fit, b.Loss, split.Weighed(0, 2))); err != nil {
		return nil, err
	}
	// Residuals with random signs are noise like the test's, and nothing else.
	var nulls []*tucker.Fit
	for draw := range uint64(nullDraws) {
		null, signs := train.Next(tucker.Plan{}), store.NewSplit(sel.X.Shape(), sel.Mirrored, seed+(draw+1)*maxRounds).Weighed(math.Sqrt2, -math.Sqrt2)
		if err := null.FitCore(ctx, tucker.Pseudo(ctx, sel.Data, b.fit, b.Loss, signs)); err != nil {
			return nil, err
		}
		if b.fit != nil {
			floats.Sub(null.Core, b.fit.In(ctx, null.Factors).Core)
		}
		nulls = append(nulls, null)
	}
	verdicts := make([]verdict, len(sel.Sets))
	for s := range verdicts {
		if verdicts[s], err = sel.judge(ctx, s, train, test, nulls); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

// train fits generous ranks to the training half. Approximate loadings serve, since the
// test only needs their span to hold the signal. It starts from the pilot's
// directions; failing those, from the margins; and if they are flat, as the paper does.
func (sel *Selector) train(ctx context.Context, b pilot, ranks []int, half *store.Split, seed uint64) (t *tucker.Fit, err error) {
	data := tucker.Fixed(tucker.Pseudo(ctx, sel.Data, b.fit, b.Loss, half))
	sweep := func(t *tucker.Fit, margins bool) (*tucker.Fit, error) {
		const tolerance, sweeps = 0.05, 2
		return sel.HOOI(ctx, t, tucker.Plan{Ranks: ranks, OneScale: tucker.AllIntercepts(sel.Data), Tolerance: tolerance, Sweeps: t.Sweeps + sweeps, Margins: margins}, data)
	}
	if len(b.Core) > 1 {
		return sweep(b.Widen(ctx, ranks, seed), false)
	}
	if t, err = sweep(tucker.Constant(sel.Data, 0).Widen(ctx, ranks, seed), true); err != nil {
		return nil, err
	}
	// Signal sets the singular values apart, where noise keeps them level.
	if t, err = sweep(t, false); err != nil || slices.ContainsFunc(t.Spectra, func(v []float64) bool { return len(v) < 3 || v[1] > 2*v[len(v)-1] }) {
		return t, err
	}
	view := sel.X.View(ctx, store.View{Fit: b.fit, Width: b.Loss.Width, Split: half})
	squares, err := view.Squares(ctx)
	if err != nil {
		return nil, err
	}
	other, err := sel.SolveGrams(ctx, view.Gram(squares), sel.NewSolvers(ctx, ranks, 0.2, 6), false)
	if err != nil {
		return nil, err
	}
	if other, err = sweep(other, false); err != nil || linalg.SumOfSquares(other.Core) < linalg.SumOfSquares(t.Core) {
		return t, err
	}
	return other, nil
}

// judge takes the test's directions from the strongest down. One is confirmed if
// the training half agrees on its sign, and it exceeds the noise that remains
// once the stronger ones are taken out.
func (sel *Selector) judge(ctx context.Context, s int, train, test *tucker.Fit, nulls []*tucker.Fit) (verdict, error) {
	set := &sel.Sets[s]
	axes, err := test.Axes(ctx, s, set)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{values: test.Spectra[s]}
	tested, trained := linalg.MulT(ctx, axes, test.UnfoldSet(set)), linalg.MulT(ctx, axes, train.UnfoldSet(set))
	var noise, kept, others []kernel.Matrix
	for _, null := range nulls {
		noise = append(noise, linalg.MulT(ctx, axes, null.UnfoldSet(set)))
	}
	above := true
	for j, value := range v.values {
		if above = above && value > sel.faintest()*v.values[0]; above {
			if v.edge, err = noiseLimit(ctx, noise, j, sel.Copies(set)); err != nil {
				return verdict{}, err
			}
			above = value > v.edge
		}
		if axis := axes.Part(0, j, axes.Rows, 1); above && floats.Dot(tested.Row(j), trained.Row(j)) > 0 {
			kept = append(kept, axis)
		} else {
			others = append(others, axis)
		}
	}
	v.count, v.directions = len(kept), linalg.Mul(ctx, train.Loadings(set), linalg.Beside(append(kept, others...)...))
	if sel.Mirrored != nil || len(sel.X.Nodes) > 0 {
		v.cutFloor()
	}
	return v, nil
}

// noiseLimit bounds the largest singular value of noise like the draws, less
// their first rows. That of an m by n matrix is about sqrt(m) + sqrt(n) sds, and
// strays from that by less than one.
func noiseLimit(ctx context.Context, draws []kernel.Matrix, skip int, copies float64) (float64, error) {
	const margin = 3 // sds
	m, n, largest := draws[0].Rows-skip, draws[0].Cols, 0.0
	for _, draw := range draws {
		values, err := linalg.Values(ctx, draw.Part(skip, 0, m, n), linalg.Subspace{Rank: 1, Tolerance: 0.01})
		if err != nil {
			return 0, err
		}
		largest = max(largest, values[0])
	}
	return largest * (1 + margin/(math.Sqrt(float64(m))+math.Sqrt(float64(n)/copies))), nil
}
