package sbm

import (
	"context"
	"math"
	"slices"
)

// step moves q to next, or half way there. All nodes move at once, and so whole
// steps could swing for ever.
func (m *model) step(ctx context.Context, whole bool) {
	if whole {
		m.q, m.next = m.next, m.q
	} else {
		eachRun(ctx, m.q.Rows, len(m.q.Data), func(from, to int) {
			q, next := rows(m.q, from, to).Data, rows(m.next, from, to).Data
			for i := range q {
				q[i] = (q[i] + next[i]) / 2
			}
		})
	}
	m.estimate(ctx)
}

// refine steps until the probabilities settle, or a community would lose its last node. The steps are
// whole for as long as they shrink quickly.
func (m *model) refine(ctx context.Context, s Search) Partition {
	const quickly = 0.75
	var z, next Partition
	full, steps, settled := z.takeLikeliest(ctx, m.q), 0, false
	for whole, last := true, math.Inf(1); steps < s.MaxSteps && !settled && ctx.Err() == nil; steps++ {
		distance := m.infer(ctx)
		if !next.takeLikeliest(ctx, m.next) {
			for i, label := range z.Labels {
				z.Confidence[i] = m.next.Row(i)[label]
			}
			settled = true
			break
		}
		z, next, full, settled = next, z, true, distance < s.Tolerance
		if whole, last = whole && distance < quickly*last, distance; !settled || steps == 0 {
			m.step(ctx, whole)
		}
	}
	z.Steps, z.Converged, z.Vacant = steps, settled, !full
	z.Gain, z.Cost, z.Fits = m.gain(), m.cost(ctx), slices.Clone(m.fits)
	return z
}

// sharpen draws out whatever division there is in a faint or random start, by some half steps
// at half the temperature. In the paper's designs a quarter does no better.
func (m *model) sharpen(ctx context.Context, start Partition) {
	const cold = 2
	m.precision *= cold
	m.assign(ctx, start)
	for step := 0; step < startSteps && ctx.Err() == nil; step++ {
		m.infer(ctx)
		m.step(ctx, false)
	}
	m.precision /= cold
	m.estimate(ctx)
}

// merge joins the communities that are most alike, until there are k.
func (m *model) merge(ctx context.Context, k int) {
	joins := newWard(m).join(k)
	m.next.ResetAligned(m.nodes, k)
	eachRun(ctx, m.nodes, len(m.q.Data), func(from, to int) {
		for i := from; i < to; i++ {
			merged := m.next.Row(i)
			for c, p := range m.q.Row(i) {
				merged[joins[c]] += p
			}
		}
	})
	m.step(ctx, true)
}
