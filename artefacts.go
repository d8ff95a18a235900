package tenmix

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/kernel"
)

// Some directions show in both halves of the cells without being signal. This file turns them down.

// cutFloor turns down confirmed directions that follow a wide gap and then run on
// without an end. That is how a diagonal of zeros or ones shows: it
// is real, and of full rank, but holds no communities.
func (v *verdict) cutFloor() {
	const shortest, wide = 3, 2.5
	if v.hasGap() {
		return
	}
	n, widest := 0, wide
	for j := 2; j <= v.count-shortest; j++ {
		if gap := v.values[j-1] / v.values[j]; gap > widest {
			n, widest = j, gap
		}
	}
	if n > 0 {
		v.count, v.edge, v.floored = n, v.values[n], true
	}
}

// cutLeaks turns down the directions past the base's that a leak between the halves explains.
// A base is fitted to both, which ties a slice's residuals together by about their
// leverage. Over a long mode of short slices, that adds up to more than any noise.
func (p *problem) cutLeaks(b base, verdicts []verdict) {
	const uneven, most = 4, 0.5 // the leverage of cells at pure nodes, over the mean; and the leak's bound
	if b.fit == nil || len(b.Core) == 1 {
		return
	}
	leak, variance := 0.0, b.variance*p.observed/p.freedom(b.Ranks())
	for s := range p.sets {
		set := &p.sets[s]
		leverage := float64(b.loadings(set).Cols*set.active) / p.observed
		leak = max(leak, min(uneven*leverage, most)*p.spread(set, variance)*math.Sqrt(float64(set.active)))
	}
	for s := range verdicts {
		v := &verdicts[s]
		v.cut(b.loadings(&p.sets[s]).Cols, func(j int) bool { return v.values[j] < leak })
	}
}

// cutBent turns down the confirmed directions that the cells as they are, whose
// core t holds, give under half their strength. Softening made those: it bends
// the signal that a base leaves, and shifts skewed noise.
func (p *problem) cutBent(ctx context.Context, t *tucker, verdicts []verdict) error {
	t = t.next(plan{})
	for s, v := range verdicts {
		u := t.loadings(&p.sets[s])
		t.turn(&p.sets[s], u.Part(0, 0, u.Rows, max(1, min(v.count, u.Cols))))
	}
	core, err := p.inCore(ctx, t)
	if err != nil {
		return err
	}
	for s := range verdicts {
		v := &verdicts[s]
		v.plain = core.values[s]
		v.cut(1, func(j int) bool { return j < len(v.plain) && v.plain[j] < v.values[j]/2 })
	}
	return nil
}

// cutShifts turns down the directions past the base's that softening could have made by
// shifting skewed noise, if least squares, which such noise is left to, could not fit them anyway.
func (p *problem) cutShifts(b base, verdicts []verdict) {
	if len(b.Core) == 1 || b.fit == nil {
		return
	}
	residuals, shift := p.sample().residuals(b.tucker), 0.0
	for _, e := range residuals {
		shift += kernel.Loss{Width: b.loss.width}.Of(e) / b.loss.steepness() / float64(len(residuals))
	}
	shifted, variance := 2*math.Abs(shift)*math.Sqrt(volume(p.sets)), p.feltVariance(b.tucker, residuals)
	for s := range verdicts {
		v := &verdicts[s]
		_, edge := p.noiseEdges(&p.sets[s], b.Ranks(), variance)
		v.cut(b.loadings(&p.sets[s]).Cols, func(j int) bool { return v.values[j] < shifted && j < len(v.plain) && v.plain[j] < edge/4 })
	}
}

// cut turns down the last confirmed directions while they are false, but keeps the given number.
func (v *verdict) cut(kept int, isFalse func(j int) bool) {
	for ; v.count > kept && isFalse(v.count-1); v.count-- {
		v.edge = v.values[v.count-1]
	}
}
