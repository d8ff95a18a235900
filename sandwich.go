package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensor"
)

// A sandwich gives the covariance of each row of the loadings: B^-1 M B^-1, with
// B the row's normal equations and M those weighted by squared residuals.
type sandwich struct {
	*problem
	t        *tucker
	variance float64
	// Either the projectors are set, or for high ranks the sums of squared residuals.
	residuals, presence tensor.Projector
	sums                [][]float64
	// nearness tells, under a robust loss, how each node's slope differs from the mean.
	nearness [][]float64
	// misfit says that the residuals hold structure, and not only noise.
	misfit bool
}

func (p *problem) newSandwich(ctx context.Context, t *tucker, variance float64) (w *sandwich, err error) {
	w = &sandwich{problem: p, t: t, variance: variance}
	if t.loss.width != 0 {
		if w.nearness, err = p.nearness(ctx, t, t.loss.width); err != nil {
			return nil, err
		}
	}
	residuals := tensor.View{Fit: t.model(), Width: t.loss.width, Room: &p.room}
	if !p.affordsPairs(p.ranks) {
		w.sums, err = p.x.View(residuals).Squares(ctx)
		return w, err
	}
	residuals.Square = true
	if w.residuals = pairProjector(p.x.View(residuals)); p.gaps != nil {
		w.presence = pairProjector(p.x.View(tensor.View{Presence: true}))
	}
	return w, nil
}

// parts returns a set's B and M. A B that all nodes share has one row.
func (w *sandwich) parts(ctx context.Context, s int) (bread, meat kernel.Matrix, err error) {
	set := &w.sets[s]
	bread = wholeMatrix(w.t, s, set)
	if w.residuals == nil {
		if w.gaps != nil {
			bread = w.evenMatrices(w.gaps.counts, w.t, s)
		}
		return bread, w.evenMatrices(w.sums, w.t, s), nil
	}
	ys, err := projectEach(ctx, w.residuals, w.t.Factors, set.modes)
	if err != nil {
		return bread, meat, err
	}
	w.misfit = w.misfit || w.leavesStructure(s, ys)
	if w.gaps != nil {
		bread, err = nodeMatrices(ctx, w.presence, w.t, s, set)
	}
	return bread, linalg.Dots(linalg.Beside(ys...), pairedCore(w.t, s, set)), err
}

// leavesStructure reports whether the part of a set's projection that the fit
// leaves is well over what independent residuals of the same sizes would give.
func (w *sandwich) leavesStructure(s int, squares []kernel.Matrix) bool {
	y, set := w.t.projections[s], &w.sets[s]
	if y.Rows == 0 || w.gaps != nil {
		return false
	}
	expected := 0.0
	for side, k := range set.modes {
		diagonal := []int{0} // the columns that pair each column of a factor with itself
		for _, r := range slices.Delete(slices.Clone(w.ranks), k, k+1) {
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
	whole := sumOfSquares(y.Data)
	return whole-sumOfSquares(w.t.values[s]) > 3*w.copies(set)*expected*w.scale()+1e-10*whole
}

// scale takes squared residuals to variances.
func (w *sandwich) scale() float64 {
	return w.observed / w.freedom(w.ranks) / (w.t.loss.steepness() * w.t.loss.steepness())
}

// adjust takes each node's M to variances, with two corrections.
// Under a robust loss, a noisy node has a
// gentler slope than the mean. And a short slice says too little about its own
// noise, so it leans on the variance of all cells.
func (w *sandwich) adjust(set *nodeSet, bread, meat kernel.Matrix) {
	var meanNearness, power float64
	k := set.modes[0]
	if w.nearness != nil {
		// psi' is nearness to the power 1.5 in each cell, but to the power 1 on average when the loss is narrow.
		meanNearness = floats.Dot(w.nearness[k], set.anchor) / linalg.Sum(set.anchor)
		power = 1 + meanNearness*meanNearness/2
	}
	short := 12 * float64(max(2, w.ranks[k]))
	for i := range meat.Rows {
		cells := w.cellsOf(set, k, i)
		own := cells * cells / (cells*cells + short*short)
		factor := own * w.scale()
		if w.nearness != nil {
			factor *= math.Pow(meanNearness/w.nearness[k][i], 2*power*own)
		}
		floats.Scale(factor*w.copies(set), meat.Row(i))
		floats.AddScaled(meat.Row(i), (1-own)*w.variance*w.copies(set), bread.Row(i%bread.Rows))
	}
}

// covariances returns, packed, the covariance of toWeights times each row of a set's loadings.
func (w *sandwich) covariances(ctx context.Context, s int, toWeights kernel.Matrix) (kernel.Matrix, error) {
	set, r, free := &w.sets[s], toWeights.Rows, w.t.firstFree(s)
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
	if w.gaps != nil {
		ridge = w.ridge(set, w.variance)
		for i := range meat.Rows {
			for j := range r - free {
				meat.Row(i)[pairing.Index(j, j)] += ridge * ridge / float64(set.active)
			}
		}
	}
	return out, eachRun(ctx, out.Rows, func(from, to int) {
		l, scratch, factor := kernel.NewMatrix(r, r-free), make([]float64, r-free), make(linalg.Packed, bread.Cols)
		for i := from; i < to; i++ {
			if i == from || bread.Rows > 1 {
				copy(factor, bread.Row(i%bread.Rows))
				factor.Factor(l.Cols, ridge)
				for j := range r {
					copy(l.Row(j), toWeights.Row(j)[free:])
					factor.Solve(l.Row(j))
				}
			}
			linalg.Packed(out.Row(i)).Transform(l, meat.Row(i), scratch)
		}
	})
}

// eachRun cuts n nodes into runs, and visits them in parallel.
func eachRun(ctx context.Context, n int, visit func(from, to int)) error {
	const run = 256
	return parallel.For(ctx, (n+run-1)/run, func(task int) { visit(task*run, min(n, (task+1)*run)) })
}
