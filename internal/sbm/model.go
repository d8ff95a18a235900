package sbm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/partition"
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
	m.edges, loops, m.shares = m.tally(ctx)
	floats.Scale(m.precision, m.edges.Data)
	floats.Scale(m.precision*m.precision, loops.Data)
	m.lift, m.likelihood = affinities(m.edges, loops)
	floats.AddConst(1, m.shares) // a uniform prior
	floats.Scale(1/linalg.Sum(m.shares), m.shares)
}

// tally sets reach to A q for each layer A. It returns q' A q, the upper triangle
// of q' D² q for the layer's degrees D, and the sums of the columns of q.
func (m *model) tally(ctx context.Context) (edges, loops Blocks, sizes []float64) {
	layers, first := m.own()
	k := m.q.Cols
	width, pairs := len(layers)*k, k*(k+1)/2
	split := func(sums []float64) (edges, loops Matrix, sizes []float64) {
		return kernel.Over(sums[k:], k, width), kernel.Over(sums[k+k*width:], len(layers), pairs), sums[:k]
	}
	if m.reach.Cols != width || m.reach.Rows == 0 {
		m.reach.Reset(m.size(), width)
	}
	type scratch struct{ columns, products, squares Matrix } // each with a column for each node
	// The runs are the same in every process, so that the sizes are too.
	sums := sumRuns(ctx, m.size(), m.work(k), k+k*width+len(layers)*pairs, func(s *scratch, sums []float64, from, to int) {
		edges, loops, sizes := split(sums)
		q, reach := rows(m.q, from, to), cleared(m.reach, from, to)
		s.squares.Reset(len(layers), q.Rows)
		for l := range layers {
			a, squares := &layers[l], s.squares.Row(l)
			a.addProduct(reach.Part(0, l*k, q.Rows, k), from, m.q)
			for i := range squares {
				d := a.degree(from + i)
				squares[i] = d * d
			}
		}
		kernel.MulT(edges, q, reach.Tile())

		s.columns.Reset(k, q.Rows)
		s.products.Reset(pairs, q.Rows)
		kernel.Transpose(s.columns, q)
		for b := range k {
			sizes[b] = linalg.Sum(s.columns.Row(b))
			for a := range b + 1 {
				floats.MulTo(s.products.Row(b*(b+1)/2+a), s.columns.Row(a), s.columns.Row(b))
			}
		}
		kernel.Dots(loops, s.squares, s.products.Tile())
	})

	ownEdges, ownLoops, sizes := split(sums)
	edges, loops = newBlocks(k, len(m.layers)), newBlocks(k, len(m.layers))
	for b := range k {
		copy(edges.Row(b)[first*k:], ownEdges.Row(b))
		for l := range layers {
			for a, loop := range ownLoops.Row(l)[b*(b+1)/2:][:b+1] {
				loops.In(first+l, a)[b] = loop
			}
		}
	}
	comm.Sum(m.comm, edges.Data, loops.Data)
	return edges, loops, sizes
}

// elementCost is that of a logarithm or an exponential, in cells.
const elementCost = 8

// infer sets next to each node's probabilities, given those of all the others,
// and returns their mean distance from q.
func (m *model) infer(ctx context.Context) float64 {
	logLift, logShares := m.lift.Transposed(), slices.Clone(m.shares)
	for i, lift := range logLift.Data {
		logLift.Data[i] = m.precision * math.Log(lift)
	}
	for c, share := range logShares {
		logShares[c] = math.Log(share)
	}
	n, k := m.q.Rows, m.q.Cols
	resize(&m.next, n, k)
	_, first := m.own()
	logLift = rows(logLift, first*k, first*k+m.reach.Cols)
	eachRun(ctx, n, len(m.reach.Data), func(from, to int) {
		kernel.Mul(cleared(m.next, from, to), rows(m.reach, from, to), logLift.Tile())
	})
	comm.Sum(m.comm, m.next.Data)
	return sumRuns(ctx, n, n*k*elementCost, 1, func(_ *none, sums []float64, from, to int) {
		distance := 0.0
		for i := from; i < to; i++ {
			p, q := m.next.Row(i), m.q.Row(i)
			for c := range p {
				p[c] += logShares[c]
			}
			partition.Softmax(p)
			for c := range p {
				distance += math.Abs(p[c] - q[c])
			}
		}
		sums[0] = distance
	})[0] / float64(2*n)
}

// bound is the mean-field lower bound on the log likelihood. The shares are
// integrated out as the lifts are, so it compares unequal numbers of communities.
func (m *model) bound(ctx context.Context) float64 {
	n, k := float64(m.q.Rows), float64(m.q.Cols)
	bound := m.likelihood + logGammaIntegral(k, 1) - logGammaIntegral(n+k, 1)
	for _, share := range m.shares {
		bound += logGammaIntegral(share*(n+k), 1)
	}
	return bound + sumRuns(ctx, m.q.Rows, len(m.q.Data)*elementCost, 1, func(_ *none, sums []float64, from, to int) {
		entropy := 0.0
		for _, p := range rows(m.q, from, to).Data {
			entropy -= xLogX(p)
		}
		sums[0] = entropy
	})[0]
}
