package counts

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/store"
)

// ownRows are a set's rows as the nodes' own cells give them.
type ownRows struct {
	membership.Rows
	// lag is how far the model's shares are from the best that are not negative, in squared standard errors for each.
	lag float64
}

// rows returns what each node's own cells say of its shares, given all else: the
// maximum of their likelihood with no share held above 0, by one Newton step, and its covariance.
//
// That is the sandwich of the squared scores, so bursts of any law are allowed for. A node with few
// events says too little about their spread, and leans on the curvature. One more event, spread over
// all communities, keeps that from being singular.
func (m *model) rows(ctx context.Context) ([]ownRows, error) {
	d := m.data
	moments, err := d.cells.Moments(ctx, &m.LowRank, m.law.Curvature, func(rates, cells []float64) {
		m.law.Ratio(rates, cells)
		for c, ratio := range rates {
			rates[c] = ratio * (ratio - 2) // the score is ratio - 1; the square of that for a zero is added to all cells
		}
	})
	if err != nil {
		return nil, err
	}
	if err := m.addZeroScores(ctx, moments[1]); err != nil {
		return nil, err
	}
	scores, err := d.cells.Gradient(ctx, &m.LowRank, m.law.Ratio)
	if err != nil {
		return nil, err
	}
	exposure, err := d.exposure(ctx, &m.LowRank)
	if err != nil {
		return nil, err
	}
	scores.AddScaled(-1, exposure)
	rows := make([]ownRows, len(d.Sets))
	for s := range rows {
		set := &d.Sets[s]
		bread, meat := moments[0][set.Modes[0]], moments[1][set.Modes[0]]
		for _, k := range set.Modes[1:] {
			floats.Add(bread.Data, moments[0][k].Data)
			floats.Add(meat.Data, moments[1][k].Data)
		}
		if rows[s], err = m.solveRows(ctx, set, bySet(scores, set), bread, meat); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// addZeroScores adds the sum of z z' over each node's observed cells.
func (m *model) addZeroScores(ctx context.Context, byMode []kernel.Matrix) error {
	d, sign := m.data, 1.0
	for k := 0; k < len(byMode) && !d.masksObserved; k++ {
		all := linalg.Pack(m.Moments(ctx, k))
		for i := range byMode[k].Rows {
			floats.Add(byMode[k].Row(i), all)
		}
		sign = -1
	}
	if d.mask == nil {
		return nil
	}
	masked, err := d.mask.Moments(ctx, &m.LowRank, func(rates, ones []float64) { copy(rates, ones) })
	for k := 0; k < len(byMode) && err == nil; k++ {
		floats.AddScaled(byMode[k].Data, sign, masked[0][k].Data)
	}
	return err
}

// widestScore is the most sds that a score is taken to be from 0. Where a node has no event that a
// community could account for, its cells show no curvature, and only the score tells how sure that is.
// With more, tests of two nodes with few events reject too often.
const widestScore = 2

func (m *model) solveRows(ctx context.Context, set *observed.NodeSet, scores, bread, meat kernel.Matrix) (ownRows, error) {
	events, perEvent, copies := m.events(set), inverses(m.totals(set)), m.data.Copies(set)
	r := events.Cols
	decrements := make([]float64, events.Rows)
	err := membership.EachRun(ctx, events.Rows, func(from, to int) {
		inverse, scratch, spread := kernel.NewMatrix(r, r), make([]float64, r), make(linalg.Packed, meat.Cols)
		held := make(linalg.Packed, meat.Cols)
		for i := from; i < to; i++ {
			shares, step, b := events.Row(i), scores.Row(i), linalg.Packed(bread.Row(i))
			size := linalg.Sum(shares)
			if size == 0 {
				linalg.Blank(shares)
				continue
			}
			// From the factor's row to the node's shares.
			floats.ScaleTo(scratch, size, perEvent)
			floats.Scale(1/size, shares)
			floats.Mul(step, scratch)
			own := membership.OwnPart(size/copies, r)
			for j := range r {
				for k := range j + 1 {
					at := pairing.Index(k, j)
					b[at] *= scratch[j] * scratch[k]
					spread[at] = copies * (own*meat.Row(i)[at]*scratch[j]*scratch[k] + (1-own)*b[at])
				}
				least := step[j] * step[j] / (widestScore * widestScore)
				unseen := 1 + max(least-b[pairing.Index(j, j)], least/4) // the second keeps a long step within what its quadratic can say
				b[pairing.Index(j, j)] += unseen
				spread[pairing.Index(j, j)] += unseen
			}
			// Newton's decrement, with the affine scaling that keeps a share from passing 0.
			copy(held, b)
			for j, share := range shares {
				held[pairing.Index(j, j)] += max(0, -step[j]) / (share + leastRate)
			}
			held.Factor(r, 0)
			held.Solve(scratch[:copy(scratch, step)])
			decrements[i] = floats.Dot(scratch, step) / copies
			b.Factor(r, 0)
			b.Solve(step)
			floats.Add(shares, step)
			for j := range r {
				clear(inverse.Row(j))
				inverse.Row(j)[j] = 1
				b.Solve(inverse.Row(j))
			}
			linalg.Packed(meat.Row(i)).Transform(inverse, spread, scratch)
		}
	})
	return ownRows{membership.Rows{Weights: events, Covariances: meat}, linalg.Sum(decrements) / float64(set.Active*r)}, err
}

// leavesStructure reports whether a pair of nodes of the two longest modes strays from its
// rates in the same way in all its cells, as a route does in every month. The errors take cells as independent.
func (m *model) leavesStructure(ctx context.Context) (bool, error) {
	d := m.data
	shape := d.X.Shape()
	if len(shape) == 2 || d.mask != nil {
		return false, nil
	}
	longest := floats.MaxIdx(dims.Floats(shape))
	shape[longest] = 0
	second := floats.MaxIdx(dims.Floats(shape))
	events, err := d.cells.Map(ctx, &m.LowRank, nil, func(rates, cells, _ []float64) { toEvents(m.law, rates, cells) })
	if err != nil {
		return false, err
	}
	// Each node's residuals are added up with a random sign for each node of the second mode.
	const probes, excess = 4, 3
	probe, random := store.Constant(d.X.Shape(), 1), rand.New(rand.NewPCG(d.Seed, 3))
	together := 0.0
	for range probes {
		for i, v := range probe.Factors[second].RawMatrix().Data {
			probe.Factors[second].Set(i, 0, math.Copysign(v, random.NormFloat64()))
		}
		g, err := events.Gradient(ctx, probe, nil)
		if err != nil {
			return false, err
		}
		g.AddScaled(-1, probe.Gradient(ctx, &m.LowRank))
		together += math.Pow(mat.Norm(g.Factors[longest], 2), 2) / float64(len(d.X.Modes[longest].Labels)) / probes
	}
	apart, err := events.Sum(ctx, &m.LowRank, 1, func(sums, rates, events []float64) {
		sums[0] += floats.Dot(events, events) - 2*floats.Dot(events, rates)
	})
	if err != nil {
		return false, err
	}
	return together > excess*(apart[0]+floats.Dot(m.In(ctx, m.Factors).Core, m.Core)), nil
}
