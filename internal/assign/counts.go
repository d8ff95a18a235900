package assign

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/counts"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/store"
)

// Counts is the likelihood of cells that, in the given unit, follow a law.
type Counts struct {
	Law  counts.Law
	Unit float64
}

// events are the cells above 0 of a regression, and each node's sum of z over all that it has.
type events struct {
	*regression
	law      counts.Law
	cells    []*store.List
	exposure kernel.Matrix
}

func (c Counts) begin(ctx context.Context, s *Slices, rates *store.LowRank) events {
	r := newRegression(s, rates, 1)
	exposure := r.observed(ctx, r.sums, func(m *store.LowRank, k int) []float64 {
		shape := s.Ends[slices.Index(s.Modes, k)].Shape()
		return m.FactorGradient(ctx, store.Constant(shape, 1), k).Row(0)
	})
	return events{r, c.Law, r.list(ctx, func(v float64) (float64, bool) { return v / c.Unit, v > 0 }), exposure}
}

// warmSteps is how many steps of EM bring a node's size near its own.
const warmSteps = 6

// warm takes steps of EM with a prior on each weight.
func (e events) warm(ctx context.Context, prior float64) {
	for range warmSteps {
		for at, slope := range e.sums(ctx, e.cells, e.law.Ratio).Data {
			e.rows.Data[at] = (e.rows.Data[at]*slope + prior) / max(e.exposure.Data[at], 1e-100)
		}
	}
}

// Rows returns each node's likeliest weights, under the fit's prior on its shares. That
// prior is a barrier at 0, so Newton's steps need only stop short of it.
func (c Counts) Rows(ctx context.Context, s *Slices, rates *store.LowRank) (kernel.Matrix, error) {
	e := c.begin(ctx, s, rates)
	e.warm(ctx, counts.Prior)
	step := make([]float64, e.rows.Cols)
	for range maxSteps {
		slopes, bends, left := e.sums(ctx, e.cells, e.law.Ratio), e.moments(ctx, e.cells, e.law.Curvature), 0.0
		for i := range e.rows.Rows {
			row, slope, bend := e.rows.Row(i), slopes.Row(i), linalg.Packed(bends.Row(i))
			if floats.Max(slope) <= 0 {
				continue
			}
			size := linalg.Sum(row)
			for j, w := range row {
				slope[j] += counts.Prior*(1/w-float64(len(row))/size) - e.exposure.Row(i)[j]
				bend[pairing.Index(j, j)] += max(counts.Prior/w, -slope[j]) / w
			}
			bend.Factor(len(row), 0)
			bend.Solve(step[:copy(step, slope)])
			length := 1.0
			for j, w := range row {
				length = min(length, 0.9*w/max(-step[j], 0))
			}
			floats.AddScaled(row, length, step)
			left = max(left, floats.Dot(step, slope))
		}
		if left < 1e-6 {
			break
		}
	}
	return e.finish(e.rows)
}

// Blocks returns each node's log-likelihood in each block, with the size that suits it there.
func (c Counts) Blocks(ctx context.Context, s *Slices, rates *store.LowRank) (kernel.Matrix, error) {
	e := c.begin(ctx, s, rates)
	scores := kernel.NewMatrix(e.rows.Rows, e.rows.Cols)
	for j := range scores.Cols {
		clear(e.rows.Data)
		for i := range scores.Rows {
			e.rows.Row(i)[j] = 1
		}
		e.warm(ctx, 0)
		// The row times z is the rate, so a weight over the rate is summed as it is.
		sums := e.sums(ctx, e.cells, func(rates, cells []float64) {
			for c, rate := range rates {
				rates[c] = e.law.Likelihood(rates[c:c+1], cells[c:c+1]) / (rate + 1e-100)
			}
		})
		for i := range scores.Rows {
			scores.Row(i)[j] = e.rows.Row(i)[j] * (sums.Row(i)[j] - e.exposure.Row(i)[j])
		}
	}
	return e.finish(scores)
}
