package changes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
)

// A tracker holds each node's community in each layer. Its methods leave it to the caller to check ctx.
type tracker struct {
	*sbm.Series
	k         int
	precision float64
	// visiting is the odds that a node spends one layer in another community, which is no move.
	visiting float64
	// thrifty says that a community may be given up, and settled that the last sweep changed next to nothing.
	thrifty, settled bool
	steps            []float64
	lives            []span // from each node's first layer with an edge, to its last

	// These have a row for each layer, and an entry for each node.
	labels [][]int
	// confidence is the probability of that label, and moving that of a move into the layer.
	confidence, moving [][]float32

	// hazards holds the prior chance of a move into each layer. It is the rate times the step, but in waves.
	rate    float64
	hazards []float64
	waves   []point
}

func newTracker(s *sbm.Series, c Calendar, start sbm.Partition, precision float64) *tracker {
	m := &tracker{Series: s, k: start.K, precision: precision, steps: c.steps, lives: make([]span, s.Nodes)}
	for t := range s.Len() {
		m.labels = append(m.labels, slices.Clone(start.Labels))
		m.confidence, m.moving = append(m.confidence, make([]float32, s.Nodes)), append(m.moving, make([]float32, s.Nodes))
		for i := range m.lives {
			if life := &m.lives[i]; m.active(t, i) {
				if life.to == 0 {
					life.from = t
				}
				life.to = t + 1
			}
		}
	}
	if m.visiting = 0.01; s.Len() < FewestLayers { // too few to tell, but a sure node must still be able to move
		m.visiting = 1e-12
	}
	const moving = 0.02 // of the nodes, at first sight
	m.setRate(moving / float64(s.Len()))
	return m
}

// active reports whether node i has an edge in layer t.
func (m *tracker) active(t, i int) bool {
	for view := range m.Signs * m.Ends {
		if others, _ := m.Row(t, view/m.Ends, view%m.Ends, i); len(others) > 0 {
			return true
		}
	}
	return false
}

// follow joins communities where they are one, and moves the nodes, until they settle. It reports whether any label or wave changed.
func (m *tracker) follow(ctx context.Context, cuts []point, oddities []float64) (moved bool) {
	const mostSweeps = 10
	waves := epochs(m.Len(), m.waves)
	m.settled = false
	for sweep := 0; sweep < mostSweeps && !m.settled; sweep++ {
		spans, tables := epochs(m.Len(), cuts, m.waves), blocks(ctx, m.Series, m.labels, m.k)
		if ctx.Err() == nil && m.regroup(tables, spans, m.thrifty && sweep > 0) {
			moved, tables = true, blocks(ctx, m.Series, m.labels, m.k)
		}
		if ctx.Err() != nil {
			break
		}
		changed := m.sweep(ctx, m.newOdds(tables, spans, oddities))
		// All nodes move at once, so a few may swing for ever.
		const few = 1e-3
		m.settled, moved = m.estimateHazards() && sweep > 0 && changed <= few, moved || changed > 0
	}
	return moved || !slices.Equal(waves, epochs(m.Len(), m.waves))
}

// odds are what the communities of the others say of one node's, in one layer.
type odds struct {
	// logLifts has a row for each view and each community at an edge's far end, and a column for the node's own.
	logLifts kernel.Matrix
	// logTotals has a row for each view. An edge's log likelihood is its lift's, less this.
	logTotals kernel.Matrix
	shares    []float64 // of the nodes
	precision float64
}

// newOdds pools the affinities over each epoch. Those of a thin one lean on the whole series'.
func (m *tracker) newOdds(tables [][]float64, spans []span, oddities []float64) []odds {
	k, views := m.k, m.Signs*m.Ends
	sums, byDegrees := make([][2][]float64, len(tables)), make([][]float64, len(tables))
	for t, table := range tables {
		sums[t], byDegrees[t] = margins(table, k), make([]float64, len(table))
		for sign := range m.Signs {
			for _, shares := range sums[t] {
				shares = shares[sign*k:][:k]
				volume := floats.Sum(shares)
				floats.Scale(ratio(1, volume), shares)
				floats.AddConst(volume/2, byDegrees[t][sign*k*k:][:k*k])
			}
		}
		rescale(byDegrees[t], k, sums[t])
	}
	lifts := func(s span, prior []float64) []float64 {
		seen, due := total(tables[s.from:s.to]), total(byDegrees[s.from:s.to])
		for cell := range seen {
			seen[cell] = (m.precision*seen[cell] + prior[cell]) / (m.precision*due[cell] + 1)
		}
		return seen
	}
	overall, all := lifts(span{0, len(tables)}, slices.Repeat([]float64{1}, len(tables[0]))), make([]odds, len(tables))
	for _, s := range spans {
		own, lift, logLifts := lifts(s, overall), kernel.NewMatrix(views*k, k), kernel.NewMatrix(views*k, k)
		for cell, value := range own {
			sign, from, to := cell/(k*k), cell/k%k, cell%k
			if lift.Row(sign*m.Ends*k + to)[from] = value; m.Ends == 2 {
				lift.Row((sign*2+1)*k + from)[to] = value
			}
		}
		for cell, value := range lift.Data {
			logLifts.Data[cell] = math.Log(value)
		}
		for t := s.from; t < s.to; t++ {
			all[t] = odds{logLifts, kernel.NewMatrix(views, k), make([]float64, k), m.precision / oddities[t]}
			for view := range views {
				totals := all[t].logTotals.Row(view)
				for far, share := range sums[t][1-view%m.Ends][view/m.Ends*k:][:k] {
					floats.AddScaled(totals, share, lift.Row(view*k+far))
				}
				for c, total := range totals {
					totals[c] = math.Log(max(total, math.SmallestNonzeroFloat64))
				}
			}
			for c, size := range partition.Sizes(m.labels[t], k) {
				all[t].shares[c] = float64(size) / float64(m.Nodes)
			}
		}
	}
	return all
}

// sweep gives every node its likeliest path, given the old ones of the others. It returns the share of the labels that changed.
func (m *tracker) sweep(ctx context.Context, all []odds) (changed float64) {
	const run = 64 // nodes
	next := make([][]int, m.Len())
	for t := range next {
		next[t] = make([]int, m.Nodes)
	}
	_ = parallel.With(ctx, (m.Nodes+run-1)/run, func(c *chain, part int) {
		for i := part * run; i < min(part*run+run, m.Nodes); i++ {
			c.reset(all, m.hazards)
			m.weigh(c.likelihoods, all, i)
			c.solve()
			for t, label := range c.path {
				next[t][i], m.confidence[t][i], m.moving[t][i] = label, float32(c.posterior.Row(t)[label]), float32(c.moving[t])
			}
		}
	})
	for t, labels := range m.labels {
		for i, label := range labels {
			if label != next[t][i] {
				changed++
			}
		}
	}
	m.labels = next
	return changed / float64(m.Nodes*m.Len())
}

// weigh sets the likelihood of node i's edges in each layer and community, up to a factor for each layer.
func (m *tracker) weigh(likelihoods kernel.Matrix, all []odds, i int) {
	for t, labels := range m.labels {
		row, o := likelihoods.Row(t), &all[t]
		clear(row)
		for view := range m.Signs * m.Ends {
			others, weights := m.Row(t, view/m.Ends, view%m.Ends, i)
			degree, logLifts := 0.0, o.logLifts.Data[view*m.k*m.k:]
			for cell, j := range others {
				w := o.precision
				if weights != nil {
					w *= weights[cell]
				}
				for c, logLift := range logLifts[labels[j]*m.k:][:len(row)] {
					row[c] += w * logLift
				}
				degree += w
			}
			floats.AddScaled(row, -degree, o.logTotals.Row(view))
		}
		for c, share := range o.shares {
			if share == 0 { // the community is not born, or has died
				row[c] = math.Inf(-1)
			}
		}
		partition.Softmax(row)
		visit := m.visiting * floats.Dot(row, o.shares)
		for c, share := range o.shares {
			if share > 0 {
				row[c] += visit
			}
		}
	}
}
