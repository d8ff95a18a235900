package inspect

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensor"
)

// A Validation is the error of a fit on cells that were hidden from it. A measure that does not suit the data is nil.
type Validation struct {
	Share float64 `json:"share"`
	// Cells counts the hidden ones whose nodes kept some data.
	Cells int `json:"cells"`
	// RMSE is the root mean square error, in the units of the cells that were fitted.
	RMSE *Errors `json:"rmse,omitempty"`
	// Deviance is Poisson's, as the mean over the cells.
	Deviance *Errors `json:"deviance,omitempty"`
	// AUC is the chance that a cell that is not 0 is fitted higher than one that is.
	AUC *Errors `json:"auc,omitempty"`
}

// Errors are those of a fit, and of one with no communities.
type Errors struct {
	Fit      float64 `json:"fit"`
	Baseline float64 `json:"baseline"`
}

// Holdout hides a share of the cells, and fits the rest with the model, method, family and ranks of
// the given fit, and again with a rank of 1. Of the options it takes those that steer the sweeps, and the seed.
func Holdout(ctx context.Context, x *tensor.Tensor, fit *tenmix.Fit, share float64, opts tenmix.Options) (_ *Validation, err error) {
	defer parallel.Recover(&err)
	if !(0 < share && share < 1) {
		return nil, message.OptionErrorf("{holdout} must lie between 0 and 1, and %g does not", share)
	}
	h, err := newHider(ctx, x, fit, opts)
	if err != nil {
		return nil, err
	}
	seed := opts.Seed + 1 // not that of the folds, which chose the ranks
	train, test, err := h.hide(ctx, share, seed)
	if err != nil {
		return nil, err
	}
	stored, zeroWeight := len(test.Values), h.zeros(&test, share, seed)
	var fitted [2][]float64
	for side, ranks := range [][]int{h.opts.Ranks, {1}} {
		h.opts.Ranks, fitted[side] = ranks, make([]float64, len(test.Values))
		refit, err := estimators[fit.Model](ctx, train, h.opts)
		if err == nil {
			err = refit.Fill(ctx, tensor.Cells{Index: test.Index, Values: fitted[side]})
		}
		if err != nil {
			return nil, fmt.Errorf("without the hidden cells: %w", err)
		}
		if h.thins {
			floats.Scale(1/(1-share), fitted[side])
		}
	}
	var cells []hidden
	for c, v := range test.Values {
		cell := hidden{v, 1, [2]float64{fitted[0][c], fitted[1][c]}}
		if c >= stored {
			cell.weight = zeroWeight
		}
		if !math.IsNaN(cell.fitted[0]+cell.fitted[1]) && !h.isNoPair(test, c) {
			cells = append(cells, cell)
		}
	}
	return measure(fit, share, cells)
}

// A hidden is a cell, how many it stands for, and what the fit and the baseline make of it.
type hidden struct {
	value, weight float64
	fitted        [2]float64
}

// isNoPair reports whether a cell of a network is a loop, or the empty mirror of an undirected edge.
func (h *hider) isNoPair(test tensor.Cells, c int) bool {
	if h.fit.Network == nil {
		return false
	}
	mirror := make([]int, len(test.Index))
	for k := range mirror {
		mirror[k] = int(test.Index[k][c])
	}
	a, b := h.x.Nodes[0], h.x.Nodes[1]
	mirror[a], mirror[b] = mirror[b], mirror[a]
	return mirror[a] == mirror[b] || h.fit.Network.In == nil && test.Values[c] == 0 && h.x.At(mirror...) != 0
}

func measure(fit *tenmix.Fit, share float64, cells []hidden) (*Validation, error) {
	var all, zeros, sum float64
	for _, cell := range cells {
		if all, sum = all+cell.weight, sum+cell.weight*cell.value; cell.value == 0 {
			zeros += cell.weight
		}
	}
	if zeros == all {
		return nil, message.Errorf("no hidden cell is other than 0; raise {holdout}")
	}
	mean := func(loss func(value, fitted float64) float64) (e Errors) {
		for _, cell := range cells {
			e.Fit += cell.weight / all * loss(cell.value, cell.fitted[0])
			e.Baseline += cell.weight / all * loss(cell.value, cell.fitted[1])
		}
		return e
	}
	v := &Validation{Share: share, Cells: int(math.Round(all))}
	if zeros > 0 && fit.Family != tenmix.Gaussian {
		v.AUC = &Errors{auc(cells, 0), auc(cells, 1)}
	}
	if fit.Family == tenmix.Counts {
		least := 1e-6 * sum / all // a block without counts would make one of them infinitely unlikely
		v.Deviance = new(mean(func(x, rate float64) float64 {
			rate = max(rate, least)
			return 2 * (x*math.Log(max(x, least)/rate) - x + rate)
		}))
	} else if v.AUC == nil {
		e := mean(func(x, fitted float64) float64 { return (x - fitted) * (x - fitted) })
		v.RMSE = &Errors{math.Sqrt(e.Fit), math.Sqrt(e.Baseline)}
	}
	return v, nil
}

func auc(cells []hidden, side int) float64 {
	scores, present, weights := make([]float64, len(cells)), make([]bool, len(cells)), make([]float64, len(cells))
	for c, cell := range cells {
		scores[c], present[c], weights[c] = math.Abs(cell.fitted[side]), cell.value != 0, cell.weight
	}
	stat.SortWeightedLabeled(scores, present, weights)
	hits, alarms, _ := stat.ROC(nil, scores, present, weights)
	return integrate.Trapezoidal(alarms, hits)
}
