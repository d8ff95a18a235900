package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A verdict is what the held-out half says of one set's directions.
type verdict struct {
	values     []float64     // the held-out half's singular values
	plain      []float64     // those that all the cells, unsoftened, give the confirmed directions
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

// holdOut fits generous ranks to a random half of the base's residuals, and
// contracts the other half with the loadings found. Signal shows in both halves;
// noise, however wild or uneven, does not.
func (p *problem) holdOut(ctx context.Context, b base, ranks []int, seed uint64) ([]verdict, error) {
	const nullDraws = 2
	split := tensor.NewSplit(p.x.Shape(), p.mirrored, seed)
	train, err := p.train(ctx, b, ranks, split.Weighed(2, 0), seed)
	if err != nil {
		return nil, err
	}
	test := train.next(plan{})
	if err := test.fitCore(ctx, p.pseudo(b.fit, b.loss, split.Weighed(0, 2))); err != nil {
		return nil, err
	}
	// Residuals with random signs are noise like the test's, and nothing else.
	var nulls []*tucker
	for draw := range uint64(nullDraws) {
		null, signs := train.next(plan{}), tensor.NewSplit(p.x.Shape(), p.mirrored, seed+(draw+1)*maxRounds).Weighed(math.Sqrt2, -math.Sqrt2)
		if err := null.fitCore(ctx, p.pseudo(b.fit, b.loss, signs)); err != nil {
			return nil, err
		}
		if b.fit != nil {
			floats.Sub(null.Core, b.fit.In(null.Factors).Core)
		}
		nulls = append(nulls, null)
	}
	verdicts := make([]verdict, len(p.sets))
	for s := range verdicts {
		if verdicts[s], err = p.judge(ctx, s, train, test, nulls); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

// train fits generous ranks to the training half. Rough loadings serve, since the
// test only needs their span to hold the signal. It starts from the base's
// directions; failing those, from the margins; and if they are flat, as the paper does.
func (p *problem) train(ctx context.Context, b base, ranks []int, half *tensor.Split, seed uint64) (t *tucker, err error) {
	data := fixed(p.pseudo(b.fit, b.loss, half))
	sweep := func(t *tucker, margins bool) (*tucker, error) {
		const tolerance, sweeps = 0.05, 2
		return p.hooi(ctx, t, plan{ranks: ranks, anchored: p.allAnchored(), tolerance: tolerance, sweeps: t.sweeps + sweeps, margins: margins}, data)
	}
	if len(b.Core) > 1 {
		return sweep(p.widen(b.tucker, ranks, seed), false)
	}
	if t, err = sweep(p.widen(p.constant(0), ranks, seed), true); err != nil {
		return nil, err
	}
	// Signal sets the singular values apart, where noise keeps them level.
	if t, err = sweep(t, false); err != nil || slices.ContainsFunc(t.values, func(v []float64) bool { return len(v) < 3 || v[1] > 2*v[len(v)-1] }) {
		return t, err
	}
	view := p.x.View(tensor.View{Fit: b.fit, Width: b.loss.width, Split: half})
	squares, err := view.Squares(ctx)
	if err != nil {
		return nil, err
	}
	other, err := p.solveGrams(ctx, view.Gram(squares), p.newSolvers(ranks, 0.2, 6), false)
	if err != nil {
		return nil, err
	}
	if other, err = sweep(other, false); err != nil || sumOfSquares(other.Core) < sumOfSquares(t.Core) {
		return t, err
	}
	return other, nil
}

// judge takes the test's directions from the strongest down. One is confirmed if
// the training half agrees on its sign, and it exceeds the noise that remains
// once the stronger ones are taken out.
func (p *problem) judge(ctx context.Context, s int, train, test *tucker, nulls []*tucker) (verdict, error) {
	set := &p.sets[s]
	axes, err := test.axes(ctx, s, set)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{values: test.values[s]}
	tested, trained := linalg.MulT(axes, test.unfold(set)), linalg.MulT(axes, train.unfold(set))
	var noise, kept, others []kernel.Matrix
	for _, null := range nulls {
		noise = append(noise, linalg.MulT(axes, null.unfold(set)))
	}
	above := true
	for j, value := range v.values {
		if above = above && value > p.faintest()*v.values[0]; above {
			if v.edge, err = noiseLimit(ctx, noise, j, p.copies(set)); err != nil {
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
	v.count, v.directions = len(kept), linalg.Mul(train.loadings(set), linalg.Beside(append(kept, others...)...))
	if p.mirrored != nil || len(p.x.Nodes) > 0 {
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
