package changes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// shortest is the fewest layers between two changes. One layer unlike its neighbours is noise.
const shortest = 2

// FewestLayers is how many a series needs to tell a change of affinity from such a layer.
const FewestLayers = 2 * shortest

// segment returns the changes of affinity. Between waves it finds them by binary segmentation, and then places
// and tests each between its neighbours alone. Last it tests each wave, which needs no search.
func (b *tables) segment(ctx context.Context, waves []point) (cuts []point) {
	layers := len(b.layers)
	if b.k == 1 || layers < FewestLayers {
		return nil
	}
	b.calibrate()
	for _, epoch := range epochs(layers, waves) {
		cuts = append(cuts, b.divide(ctx, epoch)...)
	}
	retest := func(at, reach int) point {
		spans := epochs(layers, cuts, waves)
		after := slices.IndexFunc(spans, func(s span) bool { return s.from == at })
		return b.scan(span{spans[after-1].from, spans[after].to}, span{at - reach, at + reach + 1})
	}
	for c := 0; c < len(cuts) && ctx.Err() == nil; c++ {
		if cuts[c] = retest(cuts[c].at, shortest); cuts[c].p > level {
			cuts, c = slices.Delete(cuts, c, c+1), max(c-2, -1)
		}
	}
	for _, w := range waves {
		if cut := retest(w.at, 0); cut.p <= level {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

func (b *tables) divide(ctx context.Context, s span) []point {
	if ctx.Err() != nil {
		return nil
	}
	cut := b.scan(s, s)
	if cut.p > level {
		return nil
	}
	return slices.Concat(b.divide(ctx, span{s.from, cut.at}), []point{cut}, b.divide(ctx, span{cut.at, s.to}))
}

// misfit is the relative error of an affinity that no number of edges removes: degrees and volume are allowed for only so closely.
const misfit = 0.005

// scan returns the strongest sign of a change, in windows of every scale about each of some layers.
func (b *tables) scan(over, among span) (cut point) {
	cut.p, among = 1, span{max(among.from, over.from+shortest), min(among.to, over.to-shortest+1)}
	if among.from >= among.to {
		return cut
	}
	s, best := b.newStretch(over).weighted(), math.Inf(-1)
	for at := among.from; at < among.to; at++ {
		for width, window := shortest, (span{}); window != over; width *= 2 {
			window = span{max(s.from, at-width), min(s.to, at+width)}
			test := comparison{span: window, at: at, inflation: s.inflation(at-window.from, window.to-at), floor: misfit}
			sign := s.contrast(test)
			if sign.zScore() <= best {
				continue
			}
			// It must not rest on one layer.
			oddest := window.from + floats.MaxIdx(s.odd[window.from-s.from:window.to-s.from])
			test.without = span{oddest, oddest + 1}
			if rest := s.contrast(test); rest.zScore() < sign.zScore() {
				sign = rest
			}
			if sign.zScore() > best {
				best, cut = sign.zScore(), point{at, corrected(sign.tail(b.freedom), len(b.layers)), window}
			}
		}
	}
	if cut.p <= level {
		cut.at = s.onset(cut.window, among)
	}
	return cut
}

// onset places a change within a window by least squares. It dates from the layer before if that
// has plainly left the old state, by a good part of the change: a shock may take two layers to find its direction.
func (s *stretch) onset(window, among span) (onset int) {
	const goodPart = 0.5
	most := -1.0
	for at := max(among.from, window.from+shortest); at < among.to && at <= window.to-shortest; at++ {
		if squares := s.contrast(plainly(window.from, at, window.to)).squares; squares > most {
			onset, most = at, squares
		}
	}
	early := onset - 1
	if early < among.from {
		return onset
	}
	from := min(window.from, early-shortest)
	var whole float64 // the chi-square that the whole change would give that layer
	s.accumulate(s.typical, nil)
	for cell := range s.dispersions {
		before := s.side(cell, from, early)
		rise, _, _ := difference(before, s.side(cell, onset, window.to), 1, 0)
		_, variance, _ := difference(before, s.side(cell, early, onset), 1, misfit)
		whole += rise * rise / variance
	}
	step := s.contrast(comparison{span: span{from, onset}, at: early, inflation: 1, floor: misfit})
	if step.squares-step.freedom > goodPart*goodPart*whole && step.zScore() > plain {
		return early
	}
	return onset
}

// plain is how many standard errors make a difference plain, once a change is known to be there.
const plain = 3
