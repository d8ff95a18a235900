package sbm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	// reach holds each node's weight to each community, in one view after another.
	reach Matrix
	affinities
	balance balanceFit
	sizes   []float64 // of the communities
	fits    []float64 // the log likelihood of each node's edges, given the others' communities
}

// assign puts each node in its community for certain.
func (m *model) assign(ctx context.Context, z Partition) {
	m.q.ResetAligned(m.nodes, z.K)
	for i, label := range z.Labels {
		m.q.Row(i)[label] = 1
	}
	m.estimate(ctx)
}

// estimate brings all else up to date with q, in one pass over the edges.
func (m *model) estimate(ctx context.Context) {
	k, width := m.q.Cols, len(m.views)*m.q.Cols
	m.reach.Resize(m.nodes, width)
	sums := sumRuns(ctx, m.nodes, m.work(k)/k, k+k*width, func(_ *none, sums []float64, from, to int) {
		q, reach := rows(m.q, from, to), rows(m.reach, from, to)
		for i := range q.Rows {
			own, row := q.Row(i), reach.Row(i)
			for v := range m.views {
				loop, part := m.views[v].loops[from+i], row[v*k:][:len(own)]
				for c, p := range own {
					part[c] = loop * p
				}
			}
			for c, p := range own {
				sums[c] += p
			}
		}
		for v := range m.views {
			m.views[v].addProduct(reach.Part(0, v*k, q.Rows, k), from, m.q)
		}
		kernel.MulT(kernel.Over(sums[k:], k, width), q, reach.Tile())
	})
	m.sizes = sums[:k]
	floats.Scale(m.precision, sums[k:])
	m.affinities.estimate(table{kernel.Over(sums[k:], k, width)}, m.views)
	if m.balances != nil {
		m.balance = m.balances.fit(ctx, m.q, m.sizes)
	}
}

// gain is the log likelihood given q, less that of one community.
func (m *model) gain() float64 {
	if m.balances != nil {
		return m.affinities.gain() + m.balance.gain(m.q)
	}
	return m.affinities.gain()
}

// elementCost is that of a logarithm or an exponential, in products.
const elementCost = 8

// infer sets next to each node's probabilities, given those of all the others,
// and returns their mean distance from q.
func (m *model) infer(ctx context.Context) float64 {
	logLift, logShares := m.lift.Transposed(), slices.Clone(m.sizes)
	for i, lift := range logLift.Data {
		logLift.Data[i] = m.precision * math.Log(lift)
	}
	n, k := m.q.Rows, m.q.Cols
	for c, size := range logShares {
		logShares[c] = math.Log((size + 1) / float64(n+k)) // a uniform prior
	}
	resize(&m.next, n, k)
	m.fits = slices.Grow(m.fits[:0], n)[:n]
	return sumRuns(ctx, n, len(m.reach.Data)+n*k*elementCost, 1, func(_ *none, sums []float64, from, to int) {
		for i := from; i < to; i++ {
			if copy(m.next.Row(i), logShares); m.balances != nil {
				m.balance.addOdds(m.next.Row(i), i)
			}
		}
		kernel.Mul(rows(m.next, from, to), rows(m.reach, from, to), logLift.Tile())
		distance := 0.0
		for i := from; i < to; i++ {
			p, q := m.next.Row(i), m.q.Row(i)
			m.fits[i] = partition.Softmax(p)
			for c := range p {
				distance += math.Abs(p[c] - q[c])
			}
		}
		sums[0] = distance
	})[0] / float64(2*n)
}

// cost is the information in q, in nats: its divergence from the prior, with the communities' shares integrated out.
func (m *model) cost(ctx context.Context) float64 {
	return labelCost(m.sizes) + sumRuns(ctx, m.q.Rows, len(m.q.Data)*elementCost, 1, func(_ *none, sums []float64, from, to int) {
		for _, p := range rows(m.q, from, to).Data {
			sums[0] += xLogX(p)
		}
	})[0]
}

// labelCost is minus the log prior of labels that give communities these sizes.
func labelCost(sizes []float64) float64 {
	k := float64(len(sizes))
	cost := logGamma(linalg.Sum(sizes)+k) - logGamma(k)
	for _, size := range sizes {
		cost -= logGamma(size + 1)
	}
	return cost
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func xLogX(x float64) float64 {
	if x <= 0 || x == 1 {
		return 0
	}
	return x * math.Log(x)
}
