package counts

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A model is the rates of events, and the law that ties the cells to them.
type model struct {
	*tucker.Fit // for its core and its factors by set, which here are not orthonormal
	data        *Data
	law         Law
	twins       *twins
	steps       int
	converged   bool
}

// Prior is the events that each share is given before any is seen. It keeps a
// node with few from being sure, and is the value of the least error on simulations.
const Prior = 0.1

// newModel takes over each set's events by node and community, and spreads a total evenly over the core.
func (d *Data) newModel(events []kernel.Matrix, total float64) *model {
	m := &model{Fit: tucker.New(d.Data), data: d}
	for s, byNode := range events {
		normalizeColumns(byNode)
		m.Set(&d.Sets[s], byNode)
	}
	entries := rank.Others(m.Ranks(), -1)
	m.Core = slices.Repeat([]float64{total / float64(entries)}, entries)
	return m
}

// stepsPerSweep is how many steps of EM cost about what a sweep of least squares does.
const stepsPerSweep = 3

func (m *model) sweeps() int { return (m.steps + stepsPerSweep - 1) / stepsPerSweep }

// next returns a copy of m to change.
func (m *model) next() *model {
	return &model{Fit: m.Next(tucker.Plan{}), data: m.data, law: m.law, twins: m.twins}
}

func columnSums(m kernel.Matrix) []float64 {
	sums := make([]float64, m.Cols)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			sums[j] += v
		}
	}
	return sums
}

func inverses(values []float64) []float64 {
	out := make([]float64, len(values))
	for j, v := range values {
		out[j] = 1 / (v + leastRate)
	}
	return out
}

func normalizeColumns(m kernel.Matrix) { linalg.ScaleColumns(m, inverses(columnSums(m))) }

// totals returns the events of each of a set's communities. Tied modes count an event at both its ends.
func (m *model) totals(set *observed.NodeSet) []float64 {
	core := m.UnfoldSet(set)
	totals := make([]float64, core.Rows)
	for j := range totals {
		totals[j] = linalg.Sum(core.Row(j))
	}
	return totals
}

// events returns the model's events by node and community.
func (m *model) events(set *observed.NodeSet) kernel.Matrix {
	events := linalg.Clone(m.Loadings(set))
	linalg.ScaleColumns(events, m.totals(set))
	return events
}

// A climb is a run of steps up the likelihood.
type climb struct {
	steps int // at most
	// tolerance is the gain of a step, for each event, at which it ends.
	tolerance               float64
	holdsCore, holdsFactors bool
	// shares, if set, are held, so that only the nodes' sizes and the core move.
	shares []kernel.Matrix
}

// step is that of EM: split each cell's events among the entries of the core, and count them up.
// It returns the model that those counts give, and leaves m as it is.
func (m *model) step(ctx context.Context, c climb) (*model, error) {
	d, next := m.data, m.next()
	found, err := d.cells.Gradient(ctx, &m.LowRank, m.law.Ratio)
	if err != nil {
		return nil, err
	}
	seen := linalg.Sum(floats.MulTo(found.Core, found.Core, m.Core))
	var exposure *store.LowRank
	if d.mask != nil {
		if exposure, err = d.exposure(ctx, &m.LowRank); err != nil {
			return nil, err
		}
		for e, v := range m.Core {
			found.Core[e] = completed(v, found.Core[e], v*exposure.Core[e])
		}
	}
	if !c.holdsCore {
		next.Core = found.Core
	}
	if c.holdsFactors {
		return next, nil
	}
	if _, ok := m.law.(bursts); ok && !c.holdsCore {
		next.law = burstsOfSize(d.total / seen)
	}
	sets := make([]kernel.Matrix, len(d.Sets))
	for s := range sets {
		sets[s] = m.attributed(&d.Sets[s], found, exposure)
	}
	if m.twins != nil {
		m.twins.pool(sets)
	}
	for s, events := range sets {
		for i := range events.Rows {
			row := events.Row(i)
			if size := linalg.Sum(row); c.shares != nil {
				floats.ScaleTo(row, size, c.shares[s].Row(i))
			} else {
				shrink := size / (size + Prior*float64(len(row)))
				for j, v := range row {
					row[j] = (v + Prior) * shrink
				}
			}
		}
		normalizeColumns(events)
		next.Set(&d.Sets[s], events)
	}
	return next, nil
}

// attributed returns a set's events by node and community, from the gradients of those found and, with missing cells, of those expected.
func (m *model) attributed(set *observed.NodeSet, found, exposure *store.LowRank) kernel.Matrix {
	factor, events := m.Loadings(set), linalg.Clone(bySet(found, set))
	floats.Mul(events.Data, factor.Data)
	if exposure != nil {
		exposed := linalg.Clone(bySet(exposure, set))
		for e, v := range m.events(set).Data {
			events.Data[e] = completed(v, events.Data[e], factor.Data[e]*exposed.Data[e])
		}
	}
	return events
}

// completed scales the events of all cells by those seen over those expected, where cells are missing. It goes
// half way, since two modes can both answer for one pattern of missing cells, and would then overshoot.
func completed(all, seen, expected float64) float64 {
	if expected <= 1e-12*all { // what is left of a difference
		return all
	}
	return all * (1 + seen/expected) / 2
}

// parts returns the numbers of the model, and for each column of each part the events that it stands for.
func (m *model) parts() (parts []kernel.Matrix, weights [][]float64) {
	parts, weights = []kernel.Matrix{kernel.Over(m.Core, len(m.Core), 1)}, [][]float64{{1}}
	for s := range m.data.Sets {
		parts, weights = append(parts, m.Loadings(&m.data.Sets[s])), append(weights, m.totals(&m.data.Sets[s]))
	}
	return parts, weights
}

// climb takes steps of EM with Nesterov's momentum, which starts again whenever it leads downhill.
// EM alone is slow where memberships are very mixed, and where a burst hides how many events it was.
func (m *model) climb(ctx context.Context, c climb) error {
	ahead, run := m, 0
	m.converged = false
	// Noise is worth half a nat for each parameter, however few the events; a gain far under that is lost in it.
	least := 300 * m.data.Parameters(m.Ranks())
	for range c.steps {
		m.steps++
		m.data.Progress(fmt.Sprintf("sweep %d", m.sweeps()))
		next, err := ahead.step(ctx, c)
		if err != nil {
			return err
		}
		gain := next.gainFrom(m, ahead)
		if run++; gain < 0 {
			run = 1
		}
		ahead = next.beyond(m, float64(run-1)/float64(run+2))
		m.Fit, m.law = next.Fit, next.law
		if m.converged = gain >= 0 && gain <= c.tolerance*max(linalg.Sum(m.Core), least)*float64(min(run, rampSteps))/rampSteps; m.converged {
			break
		}
	}
	return nil
}

// rampSteps is how long momentum takes to gather. The gains of earlier steps understate what is left.
const rampSteps = 10

// gainFrom estimates what the move from last to m gained, by the slope at the point that m is a step from.
func (m *model) gainFrom(last, from *model) (gain float64) {
	now, weights := m.parts()
	before, _ := last.parts()
	at, _ := from.parts()
	for p, part := range now {
		for i := range part.Rows {
			before, at := before[p].Row(i), at[p].Row(i)
			for j, v := range part.Row(i) {
				gain += weights[p][j] * (v - at[j]) * (v - before[j]) / (v + at[j] + leastRate)
			}
		}
	}
	return 2 * gain
}

// beyond extends the move from last to m by a share of itself, but halves no number.
func (m *model) beyond(last *model, share float64) *model {
	if share == 0 {
		return m
	}
	far := m.next()
	extend := func(now, before []float64) []float64 {
		out := memory.Make[float64](len(now))
		for e, v := range now {
			out[e] = v + max(share*(v-before[e]), -v/2)
		}
		return out
	}
	far.Core = extend(m.Core, last.Core)
	for s := range m.data.Sets {
		set := &m.data.Sets[s]
		now := m.Loadings(set)
		far.Set(set, kernel.Over(extend(now.Data, last.Loadings(set).Data), now.Rows, now.Cols))
	}
	return far
}

// likelihood returns the logarithm of m's, up to a constant.
func (m *model) likelihood(ctx context.Context) (float64, error) {
	sums, err := m.data.cells.Sum(ctx, &m.LowRank, 1, func(sums, rates, cells []float64) { sums[0] += m.law.Likelihood(rates, cells) })
	if err != nil {
		return 0, err
	}
	expected, err := m.data.expected(ctx, &m.LowRank)
	return sums[0] - expected, err
}
