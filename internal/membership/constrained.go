package membership

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A constrained is a fit whose factors are the nodes' weights on the corners, none of them negative.
// It is fitted to the free fit, which holds all of the data that is not noise, and so takes no pass.
type constrained struct {
	*tucker.Fit
	data *observed.Data
	free *tucker.Decomposition
}

// Constrain finds the shares, scales and core that are themselves the fit. It returns with them the share of the squares that it explains.
//
// Clipping the weights would throw much of the fit away. Instead each row moves to its least
// squares within the simplex or the cone, and the core to its least squares, in turn. That ends
// once the constraint costs no more than noise explains, or the corners would go on moving outwards.
func Constrain(ctx context.Context, data *observed.Data, d *tucker.Decomposition) (sets []*Shares, core []float64, explained float64, err error) {
	c := constrained{tucker.New(data), data, d}
	corners, allowance := d.Next(tucker.Plan{}), 0.0
	for s := range data.Sets {
		set := &data.Sets[s]
		m, err := tightCorners(ctx, data, d, s)
		if err != nil {
			return nil, nil, 0, err
		}
		sets, allowance = append(sets, m), allowance+float64(set.Active*(m.Cols-1))*math.Pow(data.Spread(set, d.Variance), 2)
		corners.Set(set, m.Corners)
		c.Set(set, m.Free.Weights)
	}
	c.Core = corners.Values(ctx)
	const maxSweeps, leastGain = 50, 1e-4
	cost := math.Inf(1)
	for sweep := 0; sweep < maxSweeps && cost > allowance; sweep++ {
		before := cost
		if cost, err = c.sweep(ctx, sweep == 0); err != nil {
			return nil, nil, 0, err
		}
		if before-cost < leastGain*(linalg.SumOfSquares(d.Core)-d.Core[0]*d.Core[0]) {
			break
		}
	}
	for s, m := range sets {
		m.setWeights(linalg.Clone(c.Loadings(&data.Sets[s])), d, s, &data.Sets[s])
		m.name()
	}
	// The residuals of least squares are at right angles to the free fit and, but for the second order, to this one.
	if explained = d.Explained - cost/data.Total; cost > 10*leastGain*data.Total {
		rest, err := tucker.ResidualSquares(ctx, data, c.Model(), 0)
		if explained = 1 - rest/data.Total; err != nil {
			return nil, nil, 0, err
		}
	}
	return sets, c.Core, max(0, explained), nil
}

// tightCorners goes on from the pure nodes to the tightest simplex, with all nodes taken as equally noisy.
// That matters where many nodes lie on the facets, and noise takes half of them beyond. So the pure nodes
// stand unless a quarter do, and the simplex is smaller than theirs and over three standard errors from it.
func tightCorners(ctx context.Context, data *observed.Data, d *tucker.Decomposition, s int) (*Shares, error) {
	set := &data.Sets[s]
	m, err := fromPureNodes(ctx, d, set, levelled(ctx, data, d, s))
	if err != nil {
		return nil, err
	}
	r, free := m.Cols, d.FirstFree(s)
	covariance := make(linalg.Packed, pairing.Count(r))
	if free < r {
		bread := tucker.WholeMatrix(ctx, d.Fit, s, set).Data
		meat := floats.ScaleTo(make([]float64, len(bread)), math.Pow(data.Spread(set, d.Variance), 2), bread)
		covariance.Transform(leverage(kernel.NewMatrix(r, r-free), m.toWeights, bread, 0), meat, make([]float64, r-free))
	}
	m.Free = Rows{m.Matrix, kernel.Matrix{Rows: m.Rows, Cols: len(covariance), Data: covariance}} // with a stride of 0
	if simplex := Tighten(ctx, m.Free, Near); simplex.onFacets > 0.25 && simplex.distance() > 3*3 && mat.Det(simplex.ToWeights.Dense()) > 1 {
		var corners mat.Dense
		if toWeights := linalg.Mul(ctx, simplex.ToWeights, m.toWeights); corners.Inverse(toWeights.Dense().T()) == nil {
			m.Simplex, m.toWeights, m.Corners = simplex, toWeights, kernel.From(&corners)
			m.Free.Weights = linalg.Dots(ctx, m.Matrix, simplex.ToWeights)
		}
	}
	return m, nil
}

// sweep returns the squared distance from the free fit. In the first, all sets move from that at once.
func (c *constrained) sweep(ctx context.Context, first bool) (cost float64, err error) {
	from := c.Fit
	if first {
		from = c.Next(tucker.Plan{})
	}
	for s := range c.data.Sets {
		if err := c.solveRows(ctx, s, from, first); err != nil {
			return 0, err
		}
	}
	// With W the weights and U the loadings, the core is the free one times (W'W)^-1 W'U in each mode.
	solved, overlaps := c.free.Next(tucker.Plan{}), c.free.Next(tucker.Plan{})
	for s := range c.data.Sets {
		set := &c.data.Sets[s]
		w := c.Loadings(set)
		overlap, gram := linalg.MulT(ctx, c.free.Loadings(set), w), linalg.Pack(linalg.MulT(ctx, w, w))
		overlaps.Set(set, overlap.Transposed())
		gram.Factor(w.Cols, 0)
		for j := range overlap.Rows {
			gram.Solve(overlap.Row(j))
		}
		solved.Set(set, overlap.Transposed())
	}
	c.Core = solved.Values(ctx)
	return max(0, linalg.SumOfSquares(c.free.Core)-floats.Dot(c.Core, overlaps.Values(ctx))), nil
}

func (c *constrained) solveRows(ctx context.Context, s int, from *tucker.Fit, first bool) error {
	set := &c.data.Sets[s]
	old := from.Loadings(set)
	rows, curvature, pulls := linalg.Clone(old), kernel.NewMatrix(old.Cols, old.Cols), kernel.Matrix{}
	for _, k := range set.Modes {
		floats.Add(curvature.Data, from.Moments(ctx, k).Data)
	}
	if !first {
		pulls = kernel.NewMatrix(old.Rows, old.Cols)
		for _, k := range set.Modes {
			floats.Add(pulls.Data, from.FactorGradient(ctx, &c.free.LowRank, k).Data)
		}
	}
	err := EachRun(ctx, rows.Rows, func(begin, end int) {
		solver, pull := NewRowSolver(curvature, c.free.OneScale[s]), make([]float64, rows.Cols)
		for i := begin; i < end; i++ {
			switch row := rows.Row(i); {
			case set.Squares[i] == 0:
				clear(row)
			case !first:
				if solver.Solve(row, pulls.Row(i)); len(set.Modes) > 1 { // both ends move at once, so each goes half way
					floats.Add(row, old.Row(i))
					floats.Scale(0.5, row)
				}
			case slices.Min(row) < 0:
				for j := range pull {
					pull[j] = floats.Dot(curvature.Row(j), row)
				}
				solver.Solve(row, pull)
			}
		}
	})
	c.Set(set, rows)
	return err
}
