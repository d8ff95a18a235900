package tucker

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
)

// Given the other modes, a node's row is the regression of its slice on a design
// z: the core contracted with the other modes' rows. This file sums w z z' over
// each slice. Weights of 1 give the normal equations on the observed cells, and
// squared residuals give the middle of the sandwich.

// AffordsPairs reports whether those sums, which take the square of the core's
// size, are cheap enough beside the data.
func AffordsPairs(d *observed.Data, ranks []int) bool {
	if rank.Others(ranks, -1) > 1024 {
		return false
	}
	pairs := make([]int, len(ranks))
	for k, r := range ranks {
		pairs[k] = pairing.Count(r)
	}
	for k, n := range d.X.Shape() {
		if n*rank.Others(pairs, k) > max(1<<24, 4*d.X.Count()) {
			return false
		}
	}
	return true
}

// PairProjector projects weights on the products of each two columns of the factors.
func PairProjector(weights store.Passes) store.Projector {
	return mapFactors(weights.Projector(), func(u *mat.Dense, _ int) *mat.Dense { return pairing.Products(u) })
}

// NodeMatrices returns as row i the sum of w z z' over node i's slices, packed,
// for the columns of the loadings that are free. It takes a [PairProjector] of w.
func NodeMatrices(ctx context.Context, project store.Projector, t *Fit, s int, set *observed.NodeSet) (kernel.Matrix, error) {
	ys, err := project.Each(ctx, t.Factors, set.Modes)
	if err != nil {
		return kernel.Matrix{}, err
	}
	return linalg.Dots(ctx, linalg.Beside(ys...), PairedCore(t, s, set)), nil
}

// PairedCore has a row for each two free columns of a set's loadings. It turns a
// pair projection into that entry of each node's matrix.
func PairedCore(t *Fit, s int, set *observed.NodeSet) kernel.Matrix {
	squared := (&Fit{LowRank: *t.Squared()}).UnfoldSet(set)
	free, r := t.FirstFree(s), t.Loadings(set).Cols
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

// EvenMatrices is [NodeMatrices] as if each node's weights, whose sums are given
// by mode, were spread evenly over its slices.
func EvenMatrices(ctx context.Context, d *observed.Data, sums [][]float64, t *Fit, s int) kernel.Matrix {
	set := &d.Sets[s]
	means := kernel.NewMatrix(len(set.Labels), 1)
	for _, k := range set.Modes {
		floats.AddScaled(means.Data, float64(set.Active)/d.Volume()/float64(len(set.Modes)), sums[k])
	}
	return linalg.Mul(ctx, means, WholeMatrix(ctx, t, s, set))
}

// WholeMatrix is the one row of [NodeMatrices] that all nodes share when every weight is 1.
func WholeMatrix(ctx context.Context, t *Fit, s int, set *observed.NodeSet) kernel.Matrix {
	core, free := t.UnfoldSet(set), t.FirstFree(s)
	core = core.Part(free, 0, core.Rows-free, core.Cols)
	gram, packed := linalg.Dots(ctx, core, core), kernel.NewMatrix(1, pairing.Count(core.Rows))
	for b := range gram.Rows {
		copy(packed.Data[pairing.Count(b):], gram.Row(b)[:b+1])
	}
	return packed
}
