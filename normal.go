package tenmix

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/tensor"
)

// Given the other modes, a node's row is the regression of its slice on a design
// z: the core contracted with the other modes' rows. This file sums w z z' over
// each slice. Weights of 1 give the normal equations on the observed cells, and
// squared residuals give the middle of the sandwich.

// affordsPairs reports whether those sums, which take the square of the core's
// size, are cheap enough beside the data.
func (p *problem) affordsPairs(ranks []int) bool {
	if productOfOthers(ranks, -1) > 1024 {
		return false
	}
	pairs := make([]int, len(ranks))
	for k, r := range ranks {
		pairs[k] = pairing.Count(r)
	}
	for k, n := range p.x.Shape() {
		if n*productOfOthers(pairs, k) > max(1<<24, 4*p.x.Count()) {
			return false
		}
	}
	return true
}

// pairProjector projects weights on the products of each two columns of the factors.
func pairProjector(weights tensor.Passes) tensor.Projector {
	return mapFactors(weights.Projector(), func(u *mat.Dense, _ int) *mat.Dense { return pairing.Products(u) })
}

// nodeMatrices returns as row i the sum of w z z' over node i's slices, packed,
// for the columns of the loadings that are free. It takes a [pairProjector] of w.
func nodeMatrices(ctx context.Context, project tensor.Projector, t *tucker, s int, set *nodeSet) (kernel.Matrix, error) {
	ys, err := projectEach(ctx, project, t.Factors, set.modes)
	if err != nil {
		return kernel.Matrix{}, err
	}
	return linalg.Dots(linalg.Beside(ys...), pairedCore(t, s, set)), nil
}

// pairedCore has a row for each two free columns of a set's loadings. It turns a
// pair projection into that entry of each node's matrix.
func pairedCore(t *tucker, s int, set *nodeSet) kernel.Matrix {
	squared := (&tucker{LowRank: *t.Squared()}).unfold(set)
	free, r := t.firstFree(s), t.loadings(set).Cols
	paired := kernel.NewMatrix(pairing.Count(r-free), squared.Cols)
	for b := free; b < r; b++ {
		for a := free; a <= b; a++ {
			share := 0.5 // the squared core adds up a, b and b, a
			if a == b {
				share = 1
			}
			floats.ScaleTo(paired.Row(pairing.Index(a-free, b-free)), share, squared.Row(pairing.Index(a, b)))
		}
	}
	return paired
}

// evenMatrices is [nodeMatrices] as if each node's weights, whose sums are given
// by mode, were spread evenly over its slices.
func (p *problem) evenMatrices(sums [][]float64, t *tucker, s int) kernel.Matrix {
	set := &p.sets[s]
	means := kernel.NewMatrix(len(set.Labels), 1)
	for _, k := range set.modes {
		floats.AddScaled(means.Data, float64(set.active)/volume(p.sets)/float64(len(set.modes)), sums[k])
	}
	return linalg.Mul(means, wholeMatrix(t, s, set))
}

// wholeMatrix is the one row of [nodeMatrices] that all nodes share when every weight is 1.
func wholeMatrix(t *tucker, s int, set *nodeSet) kernel.Matrix {
	core, free := t.unfold(set), t.firstFree(s)
	core = core.Part(free, 0, core.Rows-free, core.Cols)
	gram, packed := linalg.Dots(core, core), kernel.NewMatrix(1, pairing.Count(core.Rows))
	for b := range gram.Rows {
		copy(packed.Data[pairing.Count(b):], gram.Row(b)[:b+1])
	}
	return packed
}
