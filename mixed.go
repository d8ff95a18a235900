package tenmix

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// Mixed estimates each node's share in each community, for every mode of x.
//
// The rows of a mode's loadings lie in a simplex whose corners are its pure
// nodes, so a node's shares are its row in terms of the corners' rows.
func Mixed(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	p, d, err := decompose(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	fit := p.newFit(MixedModel, d)
	pure, toWeights := make([][]int, len(p.sets)), make([]kernel.Matrix, len(p.sets))
	means := d.next(plan{}) // a community mean is the fit at a cell of pure nodes
	for s := range p.sets {
		set, m := &p.sets[s], &fit.Modes[s]
		u := d.loadings(set)
		pure[s] = findCorners(u)
		if toWeights[s], err = weigher(u.Dense(), pure[s]); err != nil {
			return nil, fmt.Errorf("mode %q has no %d distinct pure nodes; lower --ranks: %w", m.Name, m.Rank, err)
		}
		weights, corners := linalg.Dots(u, toWeights[s]), kernel.NewMatrix(m.Rank, m.Rank)
		for j, i := range pure[s] {
			m.Pure = append(m.Pure, m.Labels[i])
			copy(corners.Row(j), u.Row(i))
			clear(weights.Row(i)) // free of rounding
			weights.Row(i)[j] = 1
		}
		means.set(set, corners)
		fit.setShares(m, weights, func(i int) bool { return m.Anchored || d.ordered.reaches(s, set, i) })
		fit.warnOfLoneCorners(m, u, pure[s])
	}
	fit.Core = p.newCore(means.Values(), func(s int) []string { return fit.Modes[s].Pure })
	if p.NoErrors {
		return fit, nil
	}
	return fit, p.addErrors(ctx, fit, d, pure, toWeights)
}

// reaches reports whether the fit accounts for more than rounding of a node's
// sum of squares. It does not where the node is cut off from the fitted ones.
func (t *tucker) reaches(s int, set *nodeSet, node int) bool {
	fitted := 0.0
	for j, u := range t.loadings(set).Row(node) {
		fitted += (u * t.values[s][j]) * (u * t.values[s][j])
	}
	return fitted > 1e-20*set.squares[node]
}

// setShares turns weights on the corners into memberships. In a simplex each row
// moves to the nearest shares. In a cone, as in the paper, negative weights become
// 0 and each row is scaled to sum to 1.
func (f *Fit) setShares(m *ModeFit, weights kernel.Matrix, reached func(node int) bool) {
	m.Memberships, m.Scales = weights.Dense(), make([]float64, weights.Rows)
	var cutOff, opposed []int
	for i := range weights.Rows {
		row := weights.Row(i)
		switch empty := math.IsNaN(m.Loadings.At(i, 0)); {
		case empty || !reached(i):
			if !empty {
				cutOff = append(cutOff, i)
			}
			blank(row)
			m.Scales[i] = math.NaN()
		case m.Anchored:
			ontoSimplex(row)
			m.Scales[i] = 1
		case floats.Max(row) <= 0:
			opposed = append(opposed, i)
			ontoSimplex(row)
		default:
			for j, w := range row {
				row[j] = max(w, 0)
			}
			m.Scales[i] = linalg.Sum(row)
			for j := range row {
				row[j] /= m.Scales[i]
			}
		}
	}
	f.warnOfNodes(m, cutOff, "no link to any community, and so empty memberships")
	f.warnOfNodes(m, opposed, "no positive weight on any pure node, and so the nearest shares that sum to 1")
}
