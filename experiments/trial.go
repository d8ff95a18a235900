package main

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// A setting is a design with a name for tables.
type setting struct {
	name string
	simulate.Design
}

// quickly shrinks a design for the quick form.
func (l *lab) quickly(d simulate.Design) simulate.Design {
	if d.Shape == nil {
		d.Shape = []int{100, 100, 100}
	}
	if l.quick {
		d.Shape = each(d.Shape, func(p int) int { return max(p/len(d.Shape), 14) })
	}
	return d
}

// onDraws runs a trial on each of several draws of a design.
func onDraws[T any](ctx context.Context, draws int, d simulate.Design, draw func(simulate.Design) (*simulate.Model, error),
	trial func(*simulate.Model, *tensor.Tensor) (T, error),
) ([]T, error) {
	return repeat(ctx, draws, func(i int) (outcome T, err error) {
		own := d
		own.Seed = uint64(i)
		model, err := draw(own)
		if err != nil {
			return outcome, err
		}
		x, err := model.Tensor(ctx)
		if err != nil {
			return outcome, err
		}
		return trial(model, x)
	})
}

// modeOf returns the mode of the data that a result's k-th stands for. The
// designs here tie only the first two.
func modeOf(m *simulate.Model, k, results int) int { return k + len(m.Design.Shape) - results }

// truthOf returns the true memberships of a fit's k-th mode, in the meaning that the fit gives them.
func truthOf(m *simulate.Model, fit *tenmix.Fit, k int) *mat.Dense {
	mode := modeOf(m, k, len(fit.Modes))
	if fit.Modes[k].Shares == tenmix.PartOfCounts {
		return m.PartsOfCounts(mode)
	}
	return m.Memberships[mode]
}

// largestRowError is the mean, over the modes, of their largest row error.
func largestRowError(m *simulate.Model, fit *tenmix.Fit) (total float64, err error) {
	for k, mode := range fit.Modes {
		errors, err := score.Memberships(mode.Memberships, truthOf(m, fit, k))
		if err != nil {
			return 0, err
		}
		total += errors.Max / float64(len(fit.Modes))
	}
	return total, nil
}

// paperThenAuto returns a trial that scores both methods, with the true ranks.
func paperThenAuto(ctx context.Context, estimate func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error),
	measure func(*simulate.Model, *tenmix.Fit) (float64, error),
) func(*simulate.Model, *tensor.Tensor) ([]float64, error) {
	return func(m *simulate.Model, x *tensor.Tensor) ([]float64, error) {
		return inTurn([]tenmix.Method{tenmix.Paper, tenmix.Auto}, func(method tenmix.Method) (float64, error) {
			fit, err := estimate(ctx, x, tenmix.Options{Ranks: m.Design.Ranks, Method: method, NoErrors: true})
			if err != nil {
				return 0, err
			}
			return measure(m, fit)
		})
	}
}
