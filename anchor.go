package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// anchorsHold tests, for each set, whether forcing the constant vector into the
// span of its loadings costs no more fit than noise explains. Rows of memberships
// sum to 1, so it costs nothing unless the nodes differ in scale.
func (p *problem) anchorsHold(ctx context.Context, c candidate) ([]bool, error) {
	holds := make([]bool, len(p.sets))
	for s := range p.sets {
		set := &p.sets[s]
		y, anchor, variance := c.projections[s], set.anchor, c.variance*p.copies(set)
		if p.gaps != nil {
			var err error
			if y, anchor, err = p.evenProjection(ctx, c.tucker, set); err != nil {
				return nil, err
			}
			variance *= p.gaps.inflation(set)
		}
		u, cost := c.loadings(set), 0.0
		for i, anchor := range [][]float64{nil, anchor} {
			values, err := linalg.Values(ctx, y, linalg.Subspace{Rank: u.Cols, Anchor: anchor, Guess: u, Tolerance: 1e-7})
			if err != nil {
				return nil, err
			}
			cost += sumOfSquares(values) * float64(1-2*i)
		}
		// Noise alone costs a variance for each of the constraints.
		holds[s] = cost <= variance*float64(2*max(0, set.active-u.Cols)+20)+1e-12*sumOfSquares(c.Core)
	}
	return holds, nil
}

// evenProjection returns a set's projection and anchor with their rows scaled
// so that all have the same noise, whatever their share of missing cells.
func (p *problem) evenProjection(ctx context.Context, t *tucker, set *nodeSet) (kernel.Matrix, []float64, error) {
	ys, err := projectEach(ctx, p.pseudo(t.model(), t.loss, nil), t.Factors, set.modes)
	if err != nil {
		return kernel.Matrix{}, nil, err
	}
	y, anchor := linalg.Beside(ys...), slices.Clone(set.anchor)
	for i, weight := range p.gaps.weights[set.modes[0]] {
		if weight > 0 {
			floats.Scale(1/math.Sqrt(weight), y.Row(i))
			anchor[i] /= math.Sqrt(weight)
		}
	}
	floats.Scale(1/linalg.Norm(anchor), anchor)
	return y, anchor, nil
}
