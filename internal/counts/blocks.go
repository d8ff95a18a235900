package counts

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/blockmodel"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/tucker"
)

// Blocks moves nodes among the given blocks, each to its likeliest, until none moves. Every node keeps
// its own size, so hubs are not sorted by theirs. It returns the fit, and sets the blocks' confidence.
//
// The events are those behind the cells if there are no communities, and so owe nothing to a node's present block.
func (d *Data) Blocks(ctx context.Context, blocks []blockmodel.Blocks, maxRounds int) (*Fit, error) {
	damped, err := d.damped(ctx)
	if err != nil {
		return nil, err
	}
	fit, highest := d.newFit(d.pilot), math.Inf(-1)
	for fit.Sweeps, fit.Converged = 0, false; fit.Sweeps < maxRounds && !fit.Converged; fit.Sweeps++ {
		d.Progress(fmt.Sprintf("moving nodes, round %d", fit.Sweeps+1))
		m, err := damped.fitBlocks(ctx, blocks)
		if err != nil {
			return nil, err
		}
		likelihood, err := m.likelihood(ctx)
		if err != nil {
			return nil, err
		}
		// All nodes move at once, so a few may swap back and forth.
		moved, err := m.moveNodes(ctx, blocks, likelihood > highest)
		if err != nil {
			return nil, err
		}
		fit.Converged, highest = !moved, likelihood
	}
	run := climb{steps: startSteps, tolerance: tucker.DefaultTolerance}
	for _, b := range blocks {
		partition.NumberBySize(b.Labels, b.Count)
		run.shares = append(run.shares, partition.Indicators(b.Labels, b.Count))
		fit.Sets = append(fit.Sets, &membership.Shares{Matrix: run.shares[len(run.shares)-1]})
	}
	m, err := damped.fitBlocks(ctx, blocks)
	if err != nil {
		return nil, err
	}
	floats.AddConst(Prior, m.Core) // as the moves do, so that no block is impossible
	fit.Events, fit.EventScales = m.inShares(ctx, fit)
	if m, err = d.fitBlocks(ctx, blocks); err != nil {
		return nil, err
	}
	return fit, m.finish(ctx, run, fit)
}

// fitBlocks returns the Poisson model of the blocks. One step finds it, unless cells are missing.
func (d *Data) fitBlocks(ctx context.Context, blocks []blockmodel.Blocks) (*model, error) {
	run, events := climb{steps: 1}, []kernel.Matrix{}
	if d.mask != nil {
		run.steps = startSteps
	}
	for s, b := range blocks {
		run.shares = append(run.shares, partition.Indicators(b.Labels, b.Count))
		events = append(events, linalg.ScaledRows(run.shares[s], d.pilot.Loadings(&d.Sets[s]).Data))
	}
	m := d.newModel(events, d.pilot.Core[0])
	m.law = poisson
	return m, m.climb(ctx, run)
}

// moveNodes scores each node in each block by the multinomial likelihood of its events, over their dispersion.
func (m *model) moveNodes(ctx context.Context, blocks []blockmodel.Blocks, move bool) (moved bool, err error) {
	d, logs := m.data, m.Next(tucker.Plan{})
	logs.Core = make([]float64, len(m.Core))
	for e, v := range m.Core {
		logs.Core[e] = math.Log(v + Prior)
	}
	for s, b := range blocks {
		logs.Set(&d.Sets[s], partition.Indicators(b.Labels, b.Count))
	}
	scores, err := d.cells.Gradient(ctx, &logs.LowRank, nil)
	if err != nil {
		return false, err
	}
	exposure, err := d.exposure(ctx, &m.LowRank)
	if err != nil {
		return false, err
	}
	// The mean of events (events - rate) is their variance, and zeros add nothing to it.
	variance, err := d.cells.Sum(ctx, &m.LowRank, 2, func(sums, rates, events []float64) {
		sums[0], sums[1] = sums[0]+floats.Dot(events, events)-floats.Dot(events, rates), sums[1]+floats.Sum(events)
	})
	if err != nil {
		return false, err
	}
	for s := range blocks {
		set := &d.Sets[s]
		odds, factor := linalg.Clone(bySet(scores, set)), m.Loadings(set)
		for _, k := range set.Modes {
			for i := range odds.Rows {
				exposed := exposure.Factors[k].RawRowView(i)
				events := floats.Dot(factor.Row(i), exposed)
				for j, v := range exposed {
					odds.Row(i)[j] -= events * math.Log(v+Prior)
				}
			}
		}
		moved = blocks[s].Assign(odds, max(variance[0]/variance[1], 1e-9)*d.Copies(set), move) || moved
	}
	return moved, nil
}
