package sbm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// A mover takes the vertices of a graph to the communities that the planted model likes best.
type mover struct {
	*planted
	g           graph
	labels      []int32
	communities []community
}

func (p *planted) newMover(g graph, labels []int) *mover {
	m, parts := &mover{planted: p, g: g, labels: make([]int32, len(labels))}, make([]part, slices.Max(labels)+1)
	for i, c := range labels {
		m.labels[i] = int32(c)
	}
	for i, c := range m.labels {
		others, weights := g.row(i)
		inside := 0.0
		for cell := 0; cell < len(others) && len(parts) < len(labels); cell++ {
			inside += when(m.labels[others[cell]] == c, weights.at(cell))
		}
		parts[c] = parts[c].joined(g.parts[i], inside/2)
	}
	m.communities = p.communities(parts)
	return m
}

func (m *mover) result() []int {
	labels := make([]int, len(m.labels))
	for i, c := range m.labels {
		labels[i] = int(c)
	}
	return labels
}

func (m *mover) parts() []part {
	parts := make([]part, len(m.communities))
	for c := range parts {
		parts[c] = m.communities[c].part
	}
	return parts
}

// lift sets reach to vertex i's edges to each community. It returns the vertex
// on its own, its community without it, and what it gains by staying.
func (m *mover) lift(i int, reach *rowSum) (own, rest community, staying float64) {
	reach.reset(len(m.communities))
	others, weights := m.g.row(i)
	for cell, j := range others {
		reach.add(m.labels[j], weights.at(cell))
	}
	own, home := m.scored(m.g.parts[i]), &m.communities[m.labels[i]]
	rest = m.scored(home.joined(part{-own.inside, -own.volume, -own.nodes}, -reach.sums[m.labels[i]]))
	return own, rest, home.score - rest.score - own.score
}

// move sweeps over the vertices, and then over those whose neighbours have
// left, until a sweep adds little. If asked to, it keeps every community.
func (m *mover) move(ctx context.Context, keepAll bool) {
	const (
		rounding = 1e-6 // nats
		little   = 0.01 // of the sweeps' gain so far
	)
	waiting := slices.Repeat([]bool{true}, m.g.size())
	order := rand.New(rand.NewPCG(m.seed, uint64(len(m.communities)))).Perm((len(waiting) + stretch - 1) / stretch)
	var reach rowSum
	for total, gained := 0.0, 1.0; gained > little*total && ctx.Err() == nil; total += gained {
		gained = 0
		for _, first := range order {
			for i := first * stretch; i < min(first*stretch+stretch, len(waiting)); i++ {
				if !waiting[i] {
					continue
				}
				own, rest, staying := m.lift(i, &reach)
				from := m.labels[i]
				to, best := from, staying+rounding
				for _, c := range reach.met {
					if c != from {
						if gain := m.joining(&m.communities[c], &own, reach.sums[c], best); gain > best {
							to, best = c, gain
						}
					}
				}
				if waiting[i] = false; to == from || keepAll && rest.nodes == 0 {
					continue
				}
				m.labels[i], gained = to, gained+best-staying
				m.communities[from], m.communities[to] = rest, m.scored(m.communities[to].joined(own.part, reach.sums[to]))
				others, _ := m.g.row(i)
				for _, j := range others {
					waiting[j] = waiting[j] || m.labels[j] != to
				}
			}
		}
	}
}

// stretch is how many vertices are swept in their own order, which reads the edges as they lie in memory.
const stretch = 16

// confidence returns each node's probability of its community, given those of the others.
func (m *mover) confidence(ctx context.Context) []float64 {
	const negligible = 10 // nats
	confidence := make([]float64, len(m.labels))
	sumRuns(ctx, len(confidence), len(m.g.index), 0, func(reach *rowSum, _ []float64, from, to int) {
		for i := from; i < to; i++ {
			own, rest, staying := m.lift(i, reach)
			odds, unreached := 1.0, len(confidence)-1-int(rest.nodes)
			for _, c := range reach.met {
				if c != m.labels[i] {
					odds += math.Exp(m.joining(&m.communities[c], &own, reach.sums[c], staying-negligible) - staying)
					unreached -= int(m.communities[c].nodes)
				}
			}
			// A community that it has no edge to gains by its size, and loses by the edges that were due.
			odds += float64(unreached) * math.Exp(1-(1-m.mixing)*own.volume/2-staying)
			confidence[i] = 1 / odds
		}
	})
	return confidence
}
