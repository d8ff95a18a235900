package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
)

// A model is the degree-corrected blockmodel in the course of a mean-field fit.
// Its methods leave it to the caller to check ctx.
type model struct {
	*Counts
	// q holds each node's probability of each community.
	q    Matrix
	next Matrix // room for the posterior
	// reach holds each node's weight to each community, in one own layer after another.
	reach       Matrix
	edges, lift Blocks
	shares      []float64 // of the nodes, by community
	likelihood  float64   // of the edges, given q
}

// assign puts each node in one of k communities for certain.
func (m *model) assign(ctx context.Context, labels []int, k int) {
	m.q.ResetAligned(len(labels), k)
	for i, label := range labels {
		m.q.Row(i)[label] = 1
	}
	m.estimate(ctx)
}

// estimate brings all else up to date with q, in one pass over the edges.
func (m *model) estimate(ctx context.Context) {
	var loops Blocks
	m.edges, loops = m.tally(ctx)
	floats.Scale(m.precision, m.edges.Data)
	floats.Scale(m.precision*m.precision, loops.Data)
	m.lift, m.likelihood = affinities(m.edges, loops)
	m.shares = slices.Repeat([]float64{1}, m.q.Cols) // a uniform prior
	for i := range m.q.Rows {
		for c, p := range m.q.Row(i) {
			m.shares[c] += p
		}
	}
	floats.Scale(1/sum(m.shares), m.shares)
}

// tally sets reach to A q for each layer A. It returns q' A q, and q' D² q for
// the layer's degrees D.
func (m *model) tally(ctx context.Context) (edges, loops Blocks) {
	k, parts := m.q.Cols, runs(m.size(), m.work(m.q.Cols))
	edges, loops = newBlocks(k, len(m.layers)), newBlocks(k, len(m.layers))
	layers, first := m.own()
	m.reach.Reset(m.size(), len(layers)*k)
	type scratch struct{ edges, loops, weighted Matrix }
	_ = parallel.Ordered(ctx, parts,
		func(s *scratch, run int) {
			from, to := parallel.Share(m.size(), parts, run)
			q, reach := rows(m.q, from, to), rows(m.reach, from, to)
			for l := range layers {
				layers[l].addProduct(reach.Part(0, l*k, q.Rows, k), from, m.q)
			}
			s.weighted.Reset(q.Rows, reach.Cols)
			for i := range q.Rows {
				own, reached, weighted := q.Row(i), reach.Row(i), s.weighted.Row(i)
				for at := 0; at < len(reached); at += k {
					degree := sum(reached[at : at+k])
					for c, p := range own {
						weighted[at+c] = degree * degree * p
					}
				}
			}
			s.edges.Reset(k, reach.Cols)
			s.loops.Reset(k, reach.Cols)
			kernel.MulT(s.edges, q, reach.Tile())
			kernel.MulT(s.loops, q, s.weighted.Tile())
		},
		func(s *scratch, _ int) {
			for c := range k {
				floats.Add(edges.Row(c)[first*k:][:s.edges.Cols], s.edges.Row(c))
				floats.Add(loops.Row(c)[first*k:][:s.loops.Cols], s.loops.Row(c))
			}
		})
	team.Sum(m.team, edges.Data, loops.Data)
	return edges, loops
}

// posterior returns each node's probabilities, given those of all the others.
func (m *model) posterior(ctx context.Context) Matrix {
	logLift, logShares := m.lift.Transposed(), slices.Clone(m.shares)
	for i, lift := range logLift.Data {
		logLift.Data[i] = m.precision * math.Log(lift)
	}
	for c, share := range logShares {
		logShares[c] = math.Log(share)
	}
	m.next.ResetAligned(m.q.Rows, m.q.Cols)
	p := m.next
	_, first := m.own()
	logLift = rows(logLift, first*p.Cols, first*p.Cols+m.reach.Cols)
	eachRun(ctx, p.Rows, len(m.reach.Data), func(from, to int) {
		kernel.Mul(rows(p, from, to), rows(m.reach, from, to), logLift.Tile())
	})
	team.Sum(m.team, p.Data)
	eachRun(ctx, p.Rows, len(m.reach.Data), func(from, to int) {
		for i := from; i < to; i++ {
			floats.Add(p.Row(i), logShares)
			softmax(p.Row(i))
		}
	})
	return p
}

// softmax turns log odds into probabilities.
func softmax(row []float64) {
	const negligible = -40
	most, total := floats.Max(row), 0.0
	for c, v := range row {
		if row[c] = 0; v-most > negligible {
			row[c] = math.Exp(v - most)
		}
		total += row[c]
	}
	floats.Scale(1/total, row)
}

// step moves q half way to p, and returns the mean distance between them. All
// nodes move at once, and whole steps could swing for ever.
func (m *model) step(ctx context.Context, p Matrix) float64 {
	distance := 0.0
	for i, target := range p.Data {
		distance += math.Abs(target - m.q.Data[i])
		m.q.Data[i] = (m.q.Data[i] + target) / 2
	}
	m.estimate(ctx)
	return distance / float64(2*p.Rows)
}

// relax takes up to so many steps, whatever becomes of the communities.
func (m *model) relax(ctx context.Context, s Search, steps int) {
	for range steps {
		if m.step(ctx, m.posterior(ctx)) < s.Tolerance || ctx.Err() != nil {
			return
		}
	}
}

// refine steps until the probabilities settle, or a community would lose its
// last node. A partition that lacks one from the outset has no likelihood.
func (m *model) refine(ctx context.Context, s Search) Partition {
	z, steps, settled := mostLikely(m.q), 0, false
	for ; steps < s.MaxSteps && !settled && ctx.Err() == nil; steps++ {
		p := m.posterior(ctx)
		next := mostLikely(p)
		if !next.Full() {
			for i, label := range z.Labels {
				z.Confidence[i] = p.Row(i)[label]
			}
			settled = true
			break
		}
		z, settled = next, m.step(ctx, p) < s.Tolerance
	}
	z.Steps, z.Converged, z.Likelihood = steps, settled, m.bound()
	if !z.Full() {
		z.Likelihood = math.Inf(-1)
	}
	return z
}

// bound is the mean-field lower bound on the log likelihood. The shares are
// integrated out as the lifts are, so it compares unequal numbers of communities.
func (m *model) bound() float64 {
	n, k := float64(m.q.Rows), float64(m.q.Cols)
	bound := m.likelihood + logGammaIntegral(k, 1) - logGammaIntegral(n+k, 1)
	for _, share := range m.shares {
		bound += logGammaIntegral(share*(n+k), 1)
	}
	for _, p := range m.q.Data {
		bound -= xLogX(p)
	}
	return bound
}

// halved divides every community at random.
func (z *Partition) halved(random *rand.Rand) Partition {
	halves := make([]int, len(z.Labels))
	for i, label := range z.Labels {
		halves[i] = label + z.K*random.IntN(2)
	}
	return Partition{K: 2 * z.K, Labels: halves}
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
