package selection

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/tucker"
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

// cutLeaks turns down the directions past the pilot's that a leak between the halves explains.
// A pilot is fitted to both, which ties a slice's residuals together by about their
// leverage. Over a long mode of short slices, that adds up to more than any noise.
func (sel *Selector) cutLeaks(b pilot, verdicts []verdict) {
	const uneven, most = 4, 0.5 // the leverage of cells at pure nodes, over the mean; and the leak's bound
	if b.fit == nil || len(b.Core) == 1 {
		return
	}
	leak, variance := 0.0, b.variance*sel.Observed/sel.Freedom(b.Ranks())
	for s := range sel.Sets {
		set := &sel.Sets[s]
		leverage := float64(b.Loadings(set).Cols*set.Active) / sel.Observed
		leak = max(leak, min(uneven*leverage, most)*sel.Spread(set, variance)*math.Sqrt(float64(set.Active)))
	}
	for s := range verdicts {
		v := &verdicts[s]
		v.cut(b.Loadings(&sel.Sets[s]).Cols, func(j int) bool { return v.values[j] < leak })
	}
}

// cutBent turns down the confirmed directions that the cells as they are, whose
// core t holds, give under half their strength. Shrinking made those: it bends
// the signal that a pilot leaves, and shifts skewed noise.
func (sel *Selector) cutBent(ctx context.Context, t *tucker.Fit, verdicts []verdict) error {
	t = t.Next(tucker.Plan{})
	for s, v := range verdicts {
		u := t.Loadings(&sel.Sets[s])
		t.Turn(ctx, &sel.Sets[s], u.Part(0, 0, u.Rows, max(1, min(v.count, u.Cols))))
	}
	core, err := t.InCore(ctx)
	if err != nil {
		return err
	}
	for s := range verdicts {
		v := &verdicts[s]
		v.plain = core.Spectra[s]
		v.cut(1, func(j int) bool { return j < len(v.plain) && v.plain[j] < v.values[j]/2 })
	}
	return nil
}

// cutShifts turns down the directions past the pilot's that shrinking could have made by
// shifting skewed noise, if least squares, which such noise is left to, could not fit them anyway.
func (sel *Selector) cutShifts(ctx context.Context, b pilot, verdicts []verdict) {
	if len(b.Core) == 1 || b.fit == nil {
		return
	}
	residuals, shift := b.Residuals(ctx), 0.0
	for _, e := range residuals {
		shift += kernel.Loss{Width: b.Loss.Width}.Of(e) / b.Loss.Steepness() / float64(len(residuals))
	}
	shifted, variance := 2*math.Abs(shift)*math.Sqrt(sel.Volume()), sel.feltVariance(ctx, b.Fit, residuals)
	for s := range verdicts {
		v := &verdicts[s]
		_, edge := sel.NoiseEdges(&sel.Sets[s], b.Ranks(), variance)
		v.cut(b.Loadings(&sel.Sets[s]).Cols, func(j int) bool { return v.values[j] < shifted && j < len(v.plain) && v.plain[j] < edge/4 })
	}
}

// cut turns down the last confirmed directions while they are false, but keeps the given number.
func (v *verdict) cut(kept int, isFalse func(j int) bool) {
	for ; v.count > kept && isFalse(v.count-1); v.count-- {
		v.edge = v.values[v.count-1]
	}
}
