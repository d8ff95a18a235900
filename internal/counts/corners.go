package counts

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/tucker"
)

// trace is the share that stands in for 0, from which no step of EM could move.
const trace = 1e-4

// trimCorners moves each facet in, parallel to itself, until it meets a node. That changes no rate. Without it a
// community can be a small addition that every node has some of, and none has most of.
func (m *model) trimCorners(ctx context.Context) {
	for s, shares := range m.shares() {
		set := &m.data.Sets[s]
		least := slices.Repeat([]float64{1}, shares.Cols)
		for i := range shares.Rows {
			for j := 0; j < len(least) && set.Intercept[i] != 0; j++ {
				least[j] = min(least[j], shares.Row(i)[j])
			}
		}
		if 1-linalg.Sum(least) > tucker.DefaultTolerance {
			m.turn(ctx, set, facetsAt(least))
		}
	}
}

// facetsAt returns the change of corners that takes each of these shares to 0.
func facetsAt(least []float64) (toWeights kernel.Matrix) {
	toWeights = linalg.Identity(len(least))
	for j, share := range least {
		floats.AddConst(-share, toWeights.Row(j))
	}
	floats.Scale(1/(1-linalg.Sum(least)), toWeights.Data)
	return toWeights
}

// catchUp takes a set's shares to what the nodes' own cells give, and moves the facets out to those that are surely beyond.
//
// A step of EM goes as far as an event tells the communities apart. Where they differ by a few percent,
// as the months of a year do, it would take thousands. Newton's step does not depend on that.
func (m *model) catchUp(ctx context.Context, set *observed.NodeSet, rows membership.Rows) {
	least := rows.LeastShares()
	for !m.turn(ctx, set, facetsAt(least)) && slices.Min(least) < -trace {
		floats.Scale(0.5, least)
	}
	m.setShares(set, linalg.Dots(ctx, rows.Weights, facetsAt(least)))
}

// setShares gives a set's nodes the shares that are nearest to their free weights, which it overwrites.
func (m *model) setShares(set *observed.NodeSet, free kernel.Matrix) {
	events := m.events(set)
	for i := range events.Rows {
		if row, size := free.Row(i), linalg.Sum(events.Row(i)); linalg.Sum(row) > 0 {
			floats.Scale(1/linalg.Sum(row), row)
			membership.OntoSimplex(row)
			floats.AddConst(max(trace, min(1, Prior/size)), row)
			floats.ScaleTo(events.Row(i), size/linalg.Sum(row), row)
		}
	}
	// The core's slices take the communities' new totals.
	gains := floats.DivTo(make([]float64, events.Cols), columnSums(events), m.totals(set))
	for _, k := range set.Modes {
		m.Fold(k, linalg.ScaledRows(kernel.From(m.Unfold(k)), gains).Dense())
	}
	normalizeColumns(events)
	m.Set(set, events)
}

// sortCommunities puts those with the most events first.
func (m *model) sortCommunities(ctx context.Context) {
	orders := make([][]int, len(m.data.Sets))
	for s := range m.data.Sets {
		set := &m.data.Sets[s]
		totals := m.totals(set)
		orders[s] = make([]int, len(totals))
		floats.Scale(-1, totals)
		if floats.ArgsortStable(totals, orders[s]); m.twins.follows(s) {
			orders[s] = orders[m.twins.first]
		}
		m.turn(ctx, set, partition.Indicators(orders[s], len(totals)))
	}
}

// turn takes a set's events to other corners, unless those lie so far out that the rates
// between them would be negative. What does fall below 0 becomes a trace, which later steps can raise.
func (m *model) turn(ctx context.Context, set *observed.NodeSet, toWeights kernel.Matrix) bool {
	const slack = 0.1
	var mix mat.Dense
	if mix.Inverse(toWeights.Dense().T()) != nil {
		return false
	}
	// The core's slices mix as the corners do, and take the communities' new totals.
	old, turned := m.events(set), m.Next(tucker.Plan{})
	events := linalg.Dots(ctx, old, toWeights)
	before, after := columnSums(old), columnSums(events)
	mix.Apply(func(a, b int, v float64) float64 { return v * after[a] / (before[b] + leastRate) }, &mix)
	for _, k := range set.Modes {
		turned.Fold(k, linalg.Mul(ctx, kernel.From(&mix), kernel.From(turned.Unfold(k))).Dense())
	}
	total := linalg.Sum(m.Core)
	if floats.Norm(turned.Core, 1) > (1+slack)*total || slices.Min(after) <= 0 {
		return false
	}
	for e, v := range turned.Core {
		turned.Core[e] = max(v, trace*trace*total/float64(len(m.Core)))
	}
	for i := range events.Rows {
		least := trace * linalg.Sum(old.Row(i))
		for j, v := range events.Row(i) {
			events.Row(i)[j] = max(v, least)
		}
	}
	normalizeColumns(events)
	turned.Set(set, events)
	m.Fit = turned
	return true
}

// toOneScale gives the shares the paper's meaning, if in every set the nodes' sizes differ only as their communities' do.
func (m *model) toOneScale(ctx context.Context, sets []*membership.Shares) bool {
	perEvent := make([][]float64, len(sets))
	for s := range sets {
		if perEvent[s] = m.oneScale(ctx, &m.data.Sets[s]); perEvent[s] == nil {
			return false
		}
	}
	for s, shares := range sets {
		shares.Reweigh(ctx, perEvent[s])
		factor := linalg.Clone(shares.Matrix)
		normalizeColumns(factor)
		m.Set(&m.data.Sets[s], factor)
	}
	return true
}

// oneScale returns the weight of an event in each community under which every node weighs 1,
// but for Poisson's noise. It returns nil if there is none.
func (m *model) oneScale(ctx context.Context, set *observed.NodeSet) []float64 {
	events := m.events(set)
	gram, perEvent := linalg.Pack(linalg.MulT(ctx, events, events)), columnSums(events)
	gram.Factor(events.Cols, 0)
	if gram.Solve(perEvent); slices.Min(perEvent) <= 0 {
		return nil
	}
	misfit := 0.0
	for i := range events.Rows {
		if row := events.Row(i); set.Intercept[i] != 0 {
			weight := floats.Dot(row, perEvent)
			misfit += (weight - 1) * (weight - 1) * linalg.Sum(row) / weight
		}
	}
	if misfit > tucker.InterceptAllowance(set.Active-events.Cols) {
		return nil
	}
	return perEvent
}

// tighten moves each set's corners to the tightest simplex that its rows allow, and the nodes after them.
func (m *model) tighten(ctx context.Context, rows []ownRows, lagged []bool) (sets []*membership.Shares, err error) {
	d := m.data
	d.Progress("finding the corners")
	for s := range d.Sets {
		simplex := membership.Tighten(ctx, rows[s].Rows, membership.FarOff)
		if !m.turn(ctx, &d.Sets[s], simplex.ToWeights) {
			simplex.ToWeights = linalg.Identity(simplex.ToWeights.Rows)
		}
		sets = append(sets, &membership.Shares{Free: simplex.Apply(ctx, rows[s].Rows), Simplex: simplex})
		if lagged[s] {
			m.setShares(&d.Sets[s], linalg.Clone(sets[s].Free.Weights))
		}
	}
	if m.twins != nil && slices.Equal(d.Mirrored, []int{m.twins.first, m.twins.second}) {
		m.Core = symmetrized(m.Core, m.Ranks(), d.Mirrored)
	} else {
		m.twins = nil
	}
	// The likelihood is flat as corners move outwards, so the core now holds them.
	return sets, m.climb(ctx, climb{steps: coreSteps, holdsCore: true})
}
