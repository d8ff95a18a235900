package tenmix

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// Mixed estimates each node's share in each community, for every mode of x.
//
// The rows of a mode's loadings lie in a simplex whose corners are its pure
// nodes, so a node's shares are its row in terms of the corners' rows.
func Mixed(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	p, err := newProblem(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	t, err := p.decompose(ctx)
	if err != nil {
		return nil, err
	}
	fit := p.newFit(MixedModel, t)
	corners := make([]*mat.Dense, len(t.loadings))
	for k, u := range t.loadings {
		m := &fit.Modes[k]
		corners[k] = mat.NewDense(m.Rank, m.Rank, nil)
		pure := findCorners(kernel.From(u))
		for j, i := range pure {
			m.Pure = append(m.Pure, m.Labels[i])
			corners[k].SetCol(j, u.RawRowView(i))
		}
		var inverse mat.Dense
		if err := inverse.Inverse(corners[k]); err != nil {
			return nil, fmt.Errorf("mode %q has no %d distinct pure nodes; lower --ranks: %w", m.Name, m.Rank, err)
		}
		weights := linalg.Dots(kernel.From(u), kernel.From(&inverse))
		for j, i := range pure { // free of rounding
			clear(weights.Row(i))
			weights.Row(i)[j] = 1
		}
		fit.setShares(m, weights, func(i int) bool { return t.reaches(k, i, p.squares[k][i]) })
	}

	// A community mean is the fit at a cell of pure nodes.
	core, err := tensor.FromArray(tensor.Axes(p.ranks...), t.core, tensor.RowMajor)
	if err != nil {
		return nil, err
	}
	means, err := coreOf(ctx, core, corners)
	if err != nil {
		return nil, err
	}
	fit.Core = p.newCore(means, func(k int) []string { return fit.Modes[k].Pure })
	return fit, nil
}

// findCorners is successive projection: take the longest row, project it out
// of all rows, and repeat.
func findCorners(u kernel.Matrix) []int {
	rest, pure := u.Transposed(), make([]int, u.Cols)
	lengths, ignored := make([]float64, u.Rows), make([]float64, u.Cols)
	for j := range pure {
		clear(lengths)
		kernel.Squares(ignored, lengths, rest.Tile())
		pure[j] = linalg.Largest(len(lengths), func(i int) float64 { return lengths[i] })
		corner := kernel.Over(mat.Col(nil, pure[j], rest.Dense()), 1, u.Cols)
		parts := linalg.Mul(corner, rest)
		floats.Scale(-1/lengths[pure[j]], corner.Data)
		kernel.MulT(rest, corner, parts.Tile())
	}
	return pure
}

// reaches reports whether the fit accounts for more than rounding of a node's
// sum of squares. It does not where the node is cut off from the fitted ones.
func (t *tucker) reaches(k, node int, square float64) bool {
	fitted := 0.0
	for j, u := range t.loadings[k].RawRowView(node) {
		fitted += (u * t.values[k][j]) * (u * t.values[k][j])
	}
	return fitted > 1e-20*square
}

// setShares turns weights on the corners into memberships, as the paper does:
// negative weights become 0, and each row is scaled to sum to 1.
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
		case floats.Max(row) <= 0:
			opposed = append(opposed, i)
			ontoSimplex(row)
		default:
			for j, w := range row {
				row[j] = max(w, 0)
			}
			m.Scales[i] = sum(row)
			for j := range row {
				row[j] /= m.Scales[i]
			}
		}
	}
	f.warnOfNodes(m, cutOff, "no link to any community, and so empty memberships")
	f.warnOfNodes(m, opposed, "no positive weight on any pure node, and so the nearest shares that sum to 1")
}

// ontoSimplex moves a row to the nearest one that is non-negative and sums to 1.
func ontoSimplex(row []float64) {
	// The shift rises to its answer as the weights below it are left out.
	shift := math.Inf(-1)
	for {
		total, n := -1.0, 0.0
		for _, w := range row {
			if w > shift {
				total, n = total+w, n+1
			}
		}
		if total/n <= shift {
			break
		}
		shift = total / n
	}
	for j, w := range row {
		row[j] = max(w-shift, 0)
	}
}
