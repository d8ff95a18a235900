package sbm

import (
	"context"
	"math"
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

// relax takes up to so many steps, whatever becomes of the communities.
func (m *model) relax(ctx context.Context, s Search, steps int) {
	for range steps {
		distance := m.infer(ctx)
		if m.step(ctx, false); distance < s.Tolerance || ctx.Err() != nil {
			return
		}
	}
}

// refine steps until the probabilities settle, or a community would lose its
// last node. A partition that lacks one from the outset has no likelihood.
func (m *model) refine(ctx context.Context, s Search) Partition {
	var z, next Partition
	full, steps, settled := z.takeLikeliest(ctx, m.q), 0, false
	for whole, last := s.bold, math.Inf(1); steps < s.MaxSteps && !settled && ctx.Err() == nil; steps++ {
		distance := m.infer(ctx)
		if !next.takeLikeliest(ctx, m.next) {
			for i, label := range z.Labels {
				z.Confidence[i] = m.next.Row(i)[label]
			}
			settled = true
			break
		}
		z, next, full, settled = next, z, true, distance < s.Tolerance
		if whole, last = whole && distance < last*3/4, distance; !settled || !s.bold {
			m.step(ctx, whole)
		}
	}
	z.Steps, z.Converged, z.Likelihood = steps, settled, math.Inf(-1)
	if full {
		z.Likelihood = m.bound(ctx)
	}
	return z
}

// split lets some steps draw out any real division between the halves.
func (m *model) split(ctx context.Context, s Search, halves Partition) {
	m.assign(ctx, halves.Labels, halves.K)
	m.relax(ctx, s, 20)
}

// merge joins the two communities that are most alike.
func (m *model) merge(ctx context.Context) {
	a, b := closestPair(m.edges)
	merged := m.next
	merged.ResetAligned(m.q.Rows, m.q.Cols-1)
	for i := range merged.Rows {
		row := m.q.Row(i)
		row[a], row[b] = row[a]+row[b], row[merged.Cols]
		copy(merged.Row(i), row)
	}
	m.q, m.next = merged, m.q
	m.estimate(ctx)
}
