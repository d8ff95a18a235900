package counts

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A completion is the events behind the cells that are seen, and a pilot's rates in place of the others.
type completion struct {
	*spectral
	lists      []*store.List  // which add up
	background *store.LowRank // added to them, if most cells are missing
	symmetric  bool           // the two ends of an edge are not told apart
}

// complete weighs each cell's distance from the pilot by the split, if there is one.
//
// To leave out a cell adds noise in proportion to what stands in for it being wrong. Where events are
// rare, 0 stands in as well as the pilot would, so that is needed only among the crowded cells.
func (sp *spectral) complete(ctx context.Context, rates *store.LowRank, split *store.Split) (*completion, error) {
	c, scale := &completion{spectral: sp}, 1.0
	if sp.masksObserved {
		c.background, scale = rates, 1/sp.Missing.Rate
	}
	add := func(cells *store.List, value func(rates, cells, weights []float64)) error {
		if cells == nil {
			return nil
		}
		list, err := cells.Map(ctx, rates, split, value)
		c.lists = append(c.lists, list)
		return err
	}
	err := add(sp.cells, func(rates, cells, weights []float64) {
		floats.MulTo(rates, cells, weights)
		floats.Scale(scale, rates)
	})
	return c, errors.Join(err, add(sp.mask, func(rates, _, weights []float64) {
		if floats.Mul(rates, weights); sp.masksObserved {
			floats.Scale(-scale, rates)
		}
	}), add(sp.crowded, func(rates, _, weights []float64) {
		for cell, weight := range weights {
			rates[cell] *= 1 - weight
		}
	}))
}

// gradient returns that of the product of t with the scaled events. Its core is the one that fits them best.
func (c *completion) gradient(ctx context.Context, t *tucker.Fit) (sum *store.LowRank, err error) {
	m := c.scaled(t, false)
	if c.background != nil {
		sum = m.Gradient(ctx, c.background)
	}
	for _, list := range c.lists {
		g, err := list.Gradient(ctx, m, nil)
		if err != nil {
			return nil, err
		}
		if sum != nil {
			g.AddScaled(1, sum)
		}
		sum = g
	}
	return sum, nil
}

// fit is the power method on all modes at once. With no direction to begin from, it first
// keeps to the margins: the entries of the core that are in the first column of all modes but two.
func (c *completion) fit(ctx context.Context, start *tucker.Fit, blind bool) (*tucker.Fit, error) {
	const marginSteps, maxSteps = 3, 50
	const tolerance = 0.01 // later steps mostly fit noise
	t, before := start.Next(tucker.Plan{}), 0.0
	for step := 0; ; step++ {
		g, err := c.gradient(ctx, t)
		if err != nil {
			return nil, err
		}
		if t.Core = g.Core; c.symmetric {
			t.Core = symmetrized(t.Core, t.Ranks(), c.X.Nodes)
		}
		strength := linalg.SumOfSquares(t.Core) - t.Core[0]*t.Core[0]
		if step == maxSteps || step > marginSteps && math.Abs(strength-before) <= tolerance*strength {
			return t, nil
		}
		if before = strength; blind && step < marginSteps {
			keepMargins(t.Core, t.Ranks())
		}
		if g, err = c.gradient(ctx, t); err != nil {
			return nil, err
		}
		for s := range c.Sets {
			set := &c.Sets[s]
			u, err := orthonormal(ctx, linalg.ScaledRows(bySet(g, set), c.weights[s]))
			if err == nil && c.spread(u, s) {
				u, err = orthonormal(ctx, u)
			}
			if err != nil {
				return nil, err
			}
			t.Set(set, u)
		}
	}
}

// orthonormal keeps the first column, which is nearly the nodes' sizes, first.
func orthonormal(ctx context.Context, m kernel.Matrix) (kernel.Matrix, error) {
	first := mat.Col(nil, 0, m.Dense())
	floats.Scale(1/(linalg.Norm(first)+leastRate), first)
	u, _, err := linalg.Leading(ctx, m, linalg.Subspace{Rank: m.Cols, Intercept: first, Tolerance: 1e-6})
	return u, err
}

// spread shortens the rows that are far longer than their nodes' sizes warrant, and reports whether any was.
// Among rare events a single one between small nodes is a stronger direction than any community, and the steps would close in on it.
func (c *completion) spread(u kernel.Matrix, s int) (shortened bool) {
	const coherence = 10 // times the squared length of an even row
	for i, size := range c.pilot.Loadings(&c.Sets[s]).Data {
		if excess := linalg.SumOfSquares(u.Row(i)) / (coherence * float64(u.Cols) * (size + regularization/float64(c.Sets[s].Active))); excess > 1 {
			floats.Scale(1/math.Sqrt(excess), u.Row(i))
			shortened = true
		}
	}
	return shortened
}

func keepMargins(core []float64, ranks []int) {
	strides := dims.Strides(ranks)
	for entry := range core {
		free := 0
		for k, r := range ranks {
			free += min(1, entry/strides[k]%r)
		}
		if free > 2 {
			core[entry] = 0
		}
	}
}

func symmetrized(core []float64, ranks, modes []int) []float64 {
	strides, mean := dims.Strides(ranks), make([]float64, len(core))
	a, b, r := strides[modes[0]], strides[modes[1]], ranks[modes[0]]
	for entry, v := range core {
		mean[entry] = (v + core[entry+(entry/b%r-entry/a%r)*(a-b)]) / 2
	}
	return mean
}
