package tenmix

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// The search for ranks fits generous ranks to a random half of the cells, and
// contracts the other half with the loadings found. Signal shows in both halves;
// noise, however wild or uneven, does not. Leaving out half the cells adds noise
// in proportion to what they hold, so each round halves only the residuals from
// the directions confirmed so far, and so sees deeper than the last.
const (
	firstCeiling = 8
	lastCeiling  = 32
	largestTrial = 1 << 16 // cells in the core
	maxRounds    = 10
)

// A verdict is what the held-out half says of one set's directions.
type verdict struct {
	values    []float64     // the held-out half's singular values
	edge      float64       // what the last value looked at had to exceed
	confirmed kernel.Matrix // as columns
}

// hasGap reports whether the confirmed values end in a clear drop.
func (v *verdict) hasGap() bool {
	n := v.confirmed.Cols
	return n == 0 || n < len(v.values) && v.values[n-1] > 1.5*max(v.values[n], v.edge)
}

// search returns the last round's verdicts, and whether the confirmed directions
// run on with no noise floor in reach.
func (p *problem) search(ctx context.Context) (verdicts []verdict, floorless bool, err error) {
	ceilings := make([]int, len(p.sets))
	for s := range ceilings {
		ceilings[s] = firstCeiling
	}
	base, err := p.firstBase(ctx)
	if err != nil {
		return nil, false, err
	}
	trial := p.trialRanks(ceilings)
	for round := range uint64(maxRounds) {
		p.Progress(fmt.Sprintf("choosing ranks, round %d", round+1))
		if verdicts, err = p.holdOut(ctx, base, trial, p.Seed+round); err != nil {
			return nil, false, err
		}
		floorless = false
		for s, v := range verdicts {
			// The anchor takes a column, whether or not it is one of the directions.
			if n := v.confirmed.Cols; n >= len(v.values)-1 && n >= firstCeiling-1 && len(v.values) < p.sets[s].active {
				ceilings[s], floorless = min(2*ceilings[s], lastCeiling), true
			}
		}
		wider := p.trialRanks(ceilings)
		if floorless && slices.Equal(wider, trial) {
			return verdicts, true, nil
		}
		before := base.variance
		if base, err = p.nextBase(ctx, base, verdicts); err != nil {
			return nil, false, err
		}
		if !floorless && (base.variance > 0.7*before || p.isExact(base)) {
			break
		}
		trial = wider
	}
	return verdicts, slices.ContainsFunc(verdicts, func(v verdict) bool { return v.confirmed.Cols > firstCeiling && !v.hasGap() }), nil
}

// trialRanks lowers the ceilings, the highest first, until a fit is affordable.
func (p *problem) trialRanks(ceilings []int) []int {
	ranks := slices.Clone(ceilings)
	for s, set := range p.sets {
		ranks[s] = min(ranks[s], set.active)
	}
	for productOfOthers(p.byMode(ranks), -1) > largestTrial {
		ranks[slices.Index(ranks, slices.Max(ranks))]--
	}
	return p.byMode(ranks)
}

// A base is the fit whose residuals are halved.
type base struct {
	candidate
	// fit is nil where most cells are zero: only the others are then split.
	fit *tensor.LowRank
}

func (p *problem) firstBase(ctx context.Context) (base, error) {
	s := p.sample()
	if s.mostlyZero {
		return base{candidate: candidate{p.constant(0), p.total / p.observed}}, nil
	}
	return p.newBase(ctx, p.constant(quantile(slices.Clone(s.Values), 0.5)))
}

// newBase draws in the residuals that are far outside the range of the rest.
func (p *problem) newBase(_ context.Context, t *tucker) (base, error) {
	_, residuals := p.sample().residuals(t)
	b := base{candidate{t, 0}, t.model()}
	t.loss = loss{}
	if width := 3 * sizeQuantile(residuals, 0, 0.98); !p.isRounding(width) {
		t.loss, b.variance = softened(residuals, width)
	}
	return b, nil
}

func (p *problem) isExact(b base) bool {
	return b.fit != nil && (b.variance == 0 || p.gaps != nil && b.variance < 1e-12*p.total/p.observed)
}

// nextBase fits all the cells from the confirmed directions.
func (p *problem) nextBase(ctx context.Context, b base, verdicts []verdict) (base, error) {
	counts := make([]int, len(verdicts))
	for s, v := range verdicts {
		counts[s] = v.confirmed.Cols
	}
	if slices.Contains(counts, 0) {
		return b, nil
	}
	t, ranks := p.newTucker(), feasible(p.byMode(counts), p.x.Shape())
	for s, v := range verdicts {
		t.set(&p.sets[s], v.confirmed.Part(0, 0, v.confirmed.Rows, ranks[p.sets[s].modes[0]]))
	}
	if b.fit == nil { // the directions serve as a start
		t.Core = make([]float64, productOfOthers(ranks, -1))
		b.tucker = t
		return b, nil
	}
	if err := t.fitCore(ctx, p.pseudo(b.fit, b.loss, nil)); err != nil {
		return b, err
	}
	pl := plan{ranks: ranks, tolerance: p.Tolerance, sweeps: 2}
	if p.gaps != nil {
		pl.sweeps = 20
	}
	var err error
	if pl.loss, err = p.cautiousLoss(ctx, t); err != nil {
		return b, err
	}
	if t, err = p.solve(ctx, t, pl); err != nil {
		return b, err
	}
	return p.newBase(ctx, t)
}

// holdOut makes one round.
func (p *problem) holdOut(ctx context.Context, b base, ranks []int, seed uint64) ([]verdict, error) {
	const nullDraws = 2
	split := tensor.NewSplit(p.x.Shape(), p.mirrored, seed)
	train, err := p.trial(ctx, b, ranks, p.pseudo(b.fit, b.loss, split.Weighed(2, 0)), seed)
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
		null, signs := train.next(plan{}), tensor.NewSplit(p.x.Shape(), p.mirrored, seed+(draw+1)*maxRounds).Weighed(1, -1)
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

// trial fits generous ranks to the training half, from the base's directions.
func (p *problem) trial(ctx context.Context, b base, ranks []int, project tensor.Projector, seed uint64) (*tucker, error) {
	pl := plan{ranks: ranks, anchored: p.allAnchored(), tolerance: 1, sweeps: 2}
	start := p.widen(b.tucker, ranks, seed*uint64(len(p.sets)))
	start.sweeps = 0
	pl.tolerance, pl.literal = 0.5, true
	if len(b.Core) == 1 {
		var err error
		start = p.widen(p.constant(0), ranks, seed*uint64(len(p.sets)))
		pl.margins = true
		if start, err = p.hooi(ctx, start, pl, fixed(project)); err != nil {
			return nil, err
		}
		pl.margins, pl.sweeps = false, start.sweeps+3
	}
	return p.hooi(ctx, start, pl, fixed(project))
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
	var noise, kept []kernel.Matrix
	for _, null := range nulls {
		noise = append(noise, linalg.MulT(axes, null.unfold(set)))
	}
	for j, value := range v.values[:p.supported(v.values)] {
		if v.edge, err = noiseLimit(ctx, noise, j, p.copies(set)); err != nil {
			return verdict{}, err
		}
		if value <= v.edge {
			break
		}
		if floats.Dot(tested.Row(j), trained.Row(j)) > 0 {
			kept = append(kept, axes.Part(0, j, axes.Rows, 1))
		}
	}
	if kept != nil {
		v.confirmed = linalg.Mul(train.loadings(set), linalg.Beside(kept...))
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
		_, values, err := linalg.Leading(ctx, draw.Part(skip, 0, m, n), linalg.Subspace{Rank: 1, Tolerance: 0.01})
		if err != nil {
			return 0, err
		}
		largest = max(largest, values[0])
	}
	return largest * (1 + margin/(math.Sqrt(float64(m))+math.Sqrt(float64(n)/copies))), nil
}
