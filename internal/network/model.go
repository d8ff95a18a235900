package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A model is the degree-corrected blockmodel in the course of a mean-field fit.
// Its methods leave it to the caller to check ctx.
type model struct {
	*Counts
	// q holds each node's probability of each community.
	q    Matrix
	next Matrix // room for the posterior
	// reach holds each node's weight to each community, layer after layer.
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
	m.edges = m.between(ctx, m.q, &m.reach)
	floats.Scale(m.precision, m.edges.Data)
	m.lift, m.likelihood = affinities(m.edges)
	m.shares = slices.Repeat([]float64{priorNodes}, m.q.Cols)
	for i := range m.q.Rows {
		for c, p := range m.q.Row(i) {
			m.shares[c] += p
		}
	}
	floats.Scale(1/sum(m.shares), m.shares)
}

// priorNodes keeps a community's share of the nodes above 0.
const priorNodes = 1

// between returns q' A q for each layer A, and sets reach to each A q.
func (g *Network) between(ctx context.Context, q Matrix, reach *Matrix) Blocks {
	k, parts := q.Cols, runs(q.Rows, g.cells())
	total := newBlocks(k, len(g.layers))
	reach.Reset(q.Rows, total.Cols)
	_ = parallel.Ordered(ctx, parts,
		func(part *Matrix, run int) {
			from, to := parallel.Share(q.Rows, parts, run)
			for l := range g.layers {
				g.layers[l].addProduct(reach.Part(from, l*k, to-from, k), from, q)
			}
			part.Reset(k, total.Cols)
			kernel.MulT(*part, rows(q, from, to), rows(*reach, from, to).Tile())
		},
		func(part *Matrix, _ int) { floats.Add(total.Data, part.Data) })
	return total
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
	eachRun(ctx, p.Rows, len(m.reach.Data), func(from, to int) {
		kernel.Mul(rows(p, from, to), rows(m.reach, from, to), logLift.Tile())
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

// bound is the mean-field lower bound on the log likelihood.
func (m *model) bound() float64 {
	bound := m.likelihood
	for _, share := range m.shares {
		bound += float64(m.q.Rows) * xLogX(share)
	}
	for _, p := range m.q.Data {
		bound -= xLogX(p)
	}
	return bound
}

// split halves every community at random. Steps then draw out any real division.
func (m *model) split(ctx context.Context, labels []int, k int, random *rand.Rand) {
	halves := make([]int, len(labels))
	for i, label := range labels {
		halves[i] = label + k*random.IntN(2)
	}
	m.assign(ctx, halves, 2*k)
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
