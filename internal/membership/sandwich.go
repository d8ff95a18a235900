package membership

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A sandwich gives the covariance of each row of the loadings: B^-1 M B^-1, with
// B the row's normal equations and M those weighted by squared residuals.
type sandwich struct {
	*observed.Data
	t        *tucker.Fit
	variance float64
	// Either the projectors are set, or for high ranks the sums of squared residuals.
	residuals, presence store.Projector
	sums                [][]float64
	// nearness tells, under a robust loss, how each node's slope differs from the mean.
	nearness [][]float64
	// misfit says that the residuals hold structure, and not only noise.
	misfit bool
}

func newSandwich(ctx context.Context, d *observed.Data, t *tucker.Fit, variance float64) (w *sandwich, err error) {
	w = &sandwich{Data: d, t: t, variance: variance}
	if t.Loss.Width != 0 {
		if w.nearness, err = t.Nearness(ctx, t.Loss.Width); err != nil {
			return nil, err
		}
	}
	residuals := store.View{Fit: t.Model(), Width: t.Loss.Width, Workspace: &d.Workspace}
	if !tucker.AffordsPairs(d, t.Ranks()) {
		w.sums, err = d.X.View(ctx, residuals).Squares(ctx)
		return w, err
	}
	residuals.Square = true
	if w.residuals = tucker.PairProjector(d.X.View(ctx, residuals)); d.Missing != nil {
		w.presence = tucker.PairProjector(d.X.View(ctx, store.View{Presence: true}))
	}
	return w, nil
}

// parts returns a set's B and M. A B that all nodes share has one row.
func (w *sandwich) parts(ctx context.Context, s int) (bread, meat kernel.Matrix, err error) {
	set := &w.Sets[s]
	bread = tucker.WholeMatrix(ctx, w.t, s, set)
	if w.residuals == nil {
		if w.Missing != nil {
			bread = tucker.EvenMatrices(ctx, w.Data, w.Missing.Counts, w.t, s)
		}
		return bread, tucker.EvenMatrices(ctx, w.Data, w.sums, w.t, s), nil
	}
	ys, err := w.residuals.Each(ctx, w.t.Factors, set.Modes)
	if err != nil {
		return bread, meat, err
	}
	w.misfit = w.misfit || w.leavesStructure(s, ys)
	if w.Missing != nil {
		bread, err = tucker.NodeMatrices(ctx, w.presence, w.t, s, set)
	}
	return bread, linalg.Dots(ctx, linalg.Beside(ys...), tucker.PairedCore(w.t, s, set)), err
}

// leavesStructure reports whether the part of a set's projection that the fit
// leaves is well over what independent residuals of the same sizes would give.
func (w *sandwich) leavesStructure(s int, squares []kernel.Matrix) bool {
	y, set := w.t.Projections[s], &w.Sets[s]
	if y.Rows == 0 || w.Missing != nil {
		return false
	}
	expected := 0.0
	for side, k := range set.Modes {
		diagonal := []int{0} // the columns that pair each column of a factor with itself
		for _, r := range slices.Delete(w.t.Ranks(), k, k+1) {
			var longer []int
			for _, at := range diagonal {
				for a := range r {
					longer = append(longer, at*pairing.Count(r)+pairing.Index(a, a))
				}
			}
			diagonal = longer
		}
		for i := range y.Rows {
			for _, at := range diagonal {
				expected += squares[side].Row(i)[at]
			}
		}
	}
	whole := linalg.SumOfSquares(y.Data)
	return whole-linalg.SumOfSquares(w.t.Spectra[s]) > 3*w.Copies(set)*expected*w.scale()+1e-10*whole
}

// scale takes squared residuals to variances.
func (w *sandwich) scale() float64 {
	return w.Observed / w.Freedom(w.t.Ranks()) / (w.t.Loss.Steepness() * w.t.Loss.Steepness())
}

// adjust takes each node's M to variances, with two corrections.
// Under a robust loss, a noisy node has a
// gentler slope than the mean. And a short slice says too little about its own
// noise, so it leans on the variance of all cells.
func (w *sandwich) adjust(set *observed.NodeSet, bread, meat kernel.Matrix) {
	var meanNearness, power float64
	k := set.Modes[0]
	if w.nearness != nil {
		// psi' is nearness to the power 1.5 in each cell, but to the power 1 on average when the loss is narrow.
		meanNearness = floats.Dot(w.nearness[k], set.Intercept) / linalg.Sum(set.Intercept)
		power = 1 + meanNearness*meanNearness/2
	}
	r := w.t.Loadings(set).Cols
	for i := range meat.Rows {
		own := OwnPart(w.CellsOf(set, k, i), r)
		factor := own * w.scale()
		if w.nearness != nil {
			factor *= math.Pow(meanNearness/w.nearness[k][i], 2*power*own)
		}
		floats.Scale(factor*w.Copies(set), meat.Row(i))
		floats.AddScaled(meat.Row(i), (1-own)*w.variance*w.Copies(set), bread.Row(i%bread.Rows))
	}
}

// OwnPart is how far a node's covariance rests on its own n residuals, for a row of r numbers.
func OwnPart(n float64, r int) float64 {
	short := 12 * float64(max(2, r))
	return n * n / (n*n + short*short)
}

// covariances returns, packed, the covariance of toWeights times each row of a set's loadings.
func (w *sandwich) covariances(ctx context.Context, s int, toWeights kernel.Matrix) (kernel.Matrix, error) {
	set, r, free := &w.Sets[s], toWeights.Rows, w.t.FirstFree(s)
	out := kernel.NewMatrix(len(set.Labels), pairing.Count(r))
	if free == r {
		return out, nil
	}
	bread, meat, err := w.parts(ctx, s)
	if err != nil {
		return out, err
	}
	w.adjust(set, bread, meat)
	// A node with hardly any cells leaves no residuals. Its prior then gives its error.
	var ridge float64
	if w.Missing != nil {
		ridge = tucker.Ridge(w.Data, set, w.variance)
		for i := range meat.Rows {
			for j := range r - free {
				meat.Row(i)[pairing.Index(j, j)] += ridge * ridge / float64(set.Active)
			}
		}
	}
	return out, EachRun(ctx, out.Rows, func(from, to int) {
		l, scratch, factor := kernel.NewMatrix(r, r-free), make([]float64, r-free), make(linalg.Packed, bread.Cols)
		for i := from; i < to; i++ {
			if i == from || bread.Rows > 1 {
				copy(factor, bread.Row(i%bread.Rows))
				leverage(l, toWeights, factor, ridge)
			}
			linalg.Packed(out.Row(i)).Transform(l, meat.Row(i), scratch)
		}
	})
}

// leverage sets l to the last columns of toWeights times the inverse of B, which it overwrites.
func leverage(l, toWeights kernel.Matrix, bread linalg.Packed, ridge float64) kernel.Matrix {
	bread.Factor(l.Cols, ridge)
	for j := range l.Rows {
		copy(l.Row(j), toWeights.Row(j)[toWeights.Cols-l.Cols:])
		bread.Solve(l.Row(j))
	}
	return l
}

// EachRun cuts n nodes into runs, and visits them in parallel.
func EachRun(ctx context.Context, n int, visit func(from, to int)) error {
	const run = 256
	return parallel.For(ctx, (n+run-1)/run, func(task int) { visit(task*run, min(n, (task+1)*run)) })
}
