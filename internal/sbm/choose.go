package sbm

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Choose returns nested partitions from coarse to fine, and the most marked of them.
func (c *Counts) Choose(ctx context.Context, s Search) (z Partition, levels []Partition, err error) {
	r := c.newSearcher(s)
	if err := r.agglomerate(ctx); err != nil {
		return z, nil, err
	}
	var planted curve
	if r.finest.K > mostDense && r.finest.evidence() > 0 {
		planted = r.planted.curve(ctx, r.finest)
	}
	// A bend beyond the reach of the blockmodel needs no more search.
	if levels, mark := planted.marked(); mark > 1 && levels[0].K > mostDense {
		return r.nest(ctx, levels)
	}
	found, err := r.ladder(ctx, planted != nil)
	if err != nil {
		return z, nil, err
	}
	if err := r.confirm(ctx, found); err != nil {
		return z, nil, err
	}
	levels, _ = found.continued(planted).marked()
	return r.nest(ctx, levels)
}

// confirm searches in full on both sides of the end of a small network's curve, if that is its most marked level.
// The ladder is hasty, and its gain may end only because it has missed a community.
func (r *searcher) confirm(ctx context.Context, found curve) error {
	levels, _ := found.marked()
	for k := levels[0].K; 1 < k && k <= len(found) && !r.large(k); k++ {
		if end := found.likeliest().K; end != k && end != k-1 {
			break
		}
		z, err := r.fit(ctx, k, found[k-1])
		if err != nil {
			return err
		}
		if z.beats(&found[k-1]) {
			found[k-1] = z
		}
	}
	return nil
}

// nest fits the first of some marked levels afresh, and nests the others around it.
func (r *searcher) nest(ctx context.Context, marked []Partition) (z Partition, levels []Partition, err error) {
	levels = spaced(marked)
	if z, err = r.fit(ctx, levels[0].K, levels[0]); err != nil {
		return z, nil, err
	}
	return z, r.nested(z, levels[1:]), nil
}

// mostSpectral is the most communities that get spectral starts when their number is open.
// More of them are too small to be found unless they are strong.
const mostSpectral = 12

// ladder returns a likely partition into each number of communities, up to well past the most likely.
// It stops sooner if the planted model continues it, as its cost grows with the square of its top.
func (r *searcher) ladder(ctx context.Context, continued bool) (found curve, err error) {
	found, most := curve{r.whole()}, min(mostDense, r.nodes/2)
	if continued {
		most = mostDense / 2
	}
	top := min(mostSpectral, most)
	for number := range r.points { // outside the stages below, which a rerun skips
		if err := r.embed(ctx, number, top); err != nil {
			return nil, err
		}
	}
	if top > 1 && r.mayRepeat() {
		start, err := r.start(ctx, 0, top)
		if err != nil {
			return nil, err
		}
		r.calibrate(r.climb(ctx, start, r.brief(top, startSteps)), r.finest)
	}
	if r.finest.evidence() > 0 {
		top = min(max(top, r.finest.K*3/2), most)
	}
	for ; err == nil && len(found) < most && 4*found.likeliest().K > 3*len(found); top = min(2*top, most) {
		if err = checkMemory(r.nodes, len(r.views), top); err == nil {
			found, err = staged(ctx, r.Search, fmt.Sprintf("trying up to %d communities", top), func() (curve, error) { return r.descend(ctx, found, top) })
		}
	}
	return found, cmp.Or(err, ctx.Err())
}

// worthStarting reports whether a ladder tries a start at k communities. The planted model has its own number
// to offer, and serves for more than an embedding can. A small network also tries each of the few that weak communities may be.
func (r *searcher) worthStarting(number, k, top int) bool {
	small := !r.large(mostSpectral)
	if number == len(r.points) {
		return k == top && (small || top > mostSpectral) || k == r.finest.K
	}
	return k == min(top, mostSpectral) || small && k < mostSpectral && (k <= 4 || k%2 == 0)
}

// descend extends a curve up to top communities, and merges from there down for as long as that improves on it.
// On its way it tries the starts.
func (r *searcher) descend(ctx context.Context, found curve, top int) (curve, error) {
	const mergeSteps = 3
	known, random := len(found), rand.New(rand.NewPCG(r.Seed, 2))
	found = append(slices.Clone(found), make(curve, top-known)...)
	other := model{Counts: r.Counts}
	for k := top; k > 1 && ctx.Err() == nil; k-- {
		var z Partition
		switch {
		case k < top:
			r.merge(ctx, k)
			z = r.refine(ctx, r.brief(k, mergeSteps))
		case known > 1:
			r.sharpen(ctx, found[known-1].halved(random))
			r.merge(ctx, k)
			z = r.refine(ctx, r.brief(k, startSteps))
		}
		for number := range len(r.points) + 1 {
			if k <= known || !r.worthStarting(number, k, top) {
				continue
			}
			start, err := r.start(ctx, number, k)
			if err != nil {
				return nil, err
			}
			r.model, other = other, r.model
			if rival := r.climb(ctx, start, r.brief(k, startSteps)); z.Labels == nil || rival.Gain-rival.Cost > z.Gain-z.Cost {
				z = rival // even if it is vacant, as merging mends that
			} else {
				r.model, other = other, r.model
			}
		}
		if z.Confidence, z.Fits = nil, nil; z.beats(&found[k-1]) {
			found[k-1] = z
		} else if k <= known/2 {
			break
		}
	}
	return found, nil
}
