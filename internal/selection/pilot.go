package selection

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A pilot is the fit whose residuals a round of the search for ranks halves.
type pilot struct {
	*tucker.Fit
	variance float64
	// fit is nil for thin data: only the cells that are not zero are then split.
	fit *store.LowRank
	// sharper says that its residuals are much smaller than any earlier pilot's.
	sharper bool
	least   float64 // variance so far
}

func (sel *Selector) firstPilot(ctx context.Context) pilot {
	s := sel.Sample(ctx)
	if s.Thin {
		return pilot{Fit: tucker.Constant(sel.Data, 0)}
	}
	return sel.newPilot(ctx, tucker.Constant(sel.Data, linalg.Quantile(slices.Clone(s.Values), 0.5)), math.Inf(1))
}

// newPilot draws in the residuals that are far outside the range of the rest, or
// wild cells and noisy nodes would take up the trial ranks.
func (sel *Selector) newPilot(ctx context.Context, t *tucker.Fit, least float64) pilot {
	residuals := t.Residuals(ctx)
	b := pilot{Fit: t, variance: linalg.SumOfSquares(residuals) / float64(len(residuals)), fit: t.Model()}
	t.Loss = tucker.Loss{}
	large := linalg.SizeQuantile(residuals, 0, 0.98)
	if width := min(3*large, max(4*linalg.SizeQuantile(residuals, 0, 0.5), large/10)); !sel.IsRounding(ctx, width) {
		t.Loss, b.variance = tucker.PseudoHuber(residuals, width)
	}
	b.sharper, b.least = b.variance < 0.7*least && !sel.IsRounding(ctx, math.Sqrt(least)), min(least, b.variance)
	return b
}

// nextPilot fits all the cells from the confirmed directions and a few more.
func (sel *Selector) nextPilot(ctx context.Context, b pilot, verdicts []verdict) (pilot, error) {
	ranks := counts(verdicts)
	for s, v := range verdicts {
		if ranks[s] = max(1, v.count); b.fit != nil {
			ranks[s] = min(ranks[s]+spare, v.directions.Cols)
		}
	}
	ranks = rank.Feasible(sel.ByMode(sel.affordable(ranks, sel.Observed/2)), sel.X.Shape())
	t := tucker.New(sel.Data)
	for s, v := range verdicts {
		t.Set(&sel.Sets[s], v.directions.Part(0, 0, v.directions.Rows, ranks[sel.Sets[s].Modes[0]]))
	}
	if b.fit == nil { // the directions serve only as a start
		t.Core = make([]float64, rank.Others(ranks, -1))
		return pilot{Fit: t}, nil
	}
	project := sel.X.ProjectorIn(&sel.Workspace)
	if sel.Missing != nil {
		project = tucker.Pseudo(ctx, sel.Data, b.fit, b.Loss, nil)
	}
	if err := t.FitCore(ctx, project); err != nil {
		return b, err
	}
	if err := sel.cutBent(ctx, t, verdicts); err != nil {
		return b, err
	}
	pl := tucker.Plan{Ranks: ranks, Tolerance: sel.Tolerance, Sweeps: 2}
	if sel.Missing != nil {
		pl.Sweeps = 8
	}
	var err error
	// Drawing in the cells of hubs would bend the signal, and so add to its rank.
	if pl.Loss, err = t.CautiousLoss(ctx, 0.999); err != nil {
		return b, err
	}
	if t, err = sel.Solve(ctx, t, pl); err != nil {
		return b, err
	}
	// What one set loses leaves others with directions that served only that one.
	for size := 0; size != len(t.Core); t = sel.prune(ctx, t, verdicts) {
		size = len(t.Core)
		if t, err = t.Canonical(ctx); err != nil {
			return b, err
		}
	}
	return sel.newPilot(ctx, t, b.least), nil
}

// prune drops the directions that noise could have given. Fitted to all the
// cells, they would show in both halves whether or not they are real; those that
// are will be confirmed again. A direction that no half has confirmed stays only
// if it explains more than the whole fit leaves, as happens in small, clean data.
func (sel *Selector) prune(ctx context.Context, t *tucker.Fit, verdicts []verdict) *tucker.Fit {
	residuals := t.Residuals(ctx)
	rest, ranks, variance := linalg.SumOfSquares(residuals), t.Ranks(), sel.feltVariance(ctx, t, residuals)
	pruned := t.Next(tucker.Plan{})
	for s := range sel.Sets {
		set, u := &sel.Sets[s], t.Loadings(&sel.Sets[s])
		_, edge := sel.NoiseEdges(set, ranks, variance)
		needed := func(j int) bool {
			if v := t.Spectra[s][j]; v < 2*edge || v*v < rest*sel.Volume()/float64(len(residuals)) {
				return false
			}
			without := t.Next(tucker.Plan{})
			without.Turn(ctx, set, u.Part(0, 0, u.Rows, j))
			residuals := without.Residuals(ctx)
			return linalg.SumOfSquares(residuals) > 2*rest
		}
		columns, kept := u.Transposed(), []kernel.Matrix{u.Part(0, 0, u.Rows, 1)}
		for j := 1; j < u.Cols && t.Spectra[s][j] > sel.faintest()*t.Spectra[s][0]; j++ {
			confirmed := j < verdicts[s].count
			if !isLone(columns.Row(j), u.Cols, confirmed) && t.Spectra[s][j] > 1.25*edge && (confirmed || needed(j)) {
				kept = append(kept, u.Part(0, j, u.Rows, 1))
			}
		}
		pruned.Turn(ctx, set, linalg.Beside(kept...))
	}
	return pruned
}

// isLone reports whether one node holds most of a direction, where there are
// nodes enough for that to be odd. One that is trusted must be nearly all that node's.
func isLone(direction []float64, columns int, trusted bool) bool {
	largest := floats.Norm(direction, math.Inf(1))
	return len(direction) > 4*columns && (largest > 0.9 || !trusted && largest > max(0.6, 4/math.Sqrt(float64(len(direction)))))
}

// feltVariance is the mean of the sample's squared residuals: plain, or if that is more, with each
// cell weighted by its leverage on the fit.
func (sel *Selector) feltVariance(ctx context.Context, t *tucker.Fit, residuals []float64) float64 {
	var felt, whole float64
	for c, e := range residuals {
		leverage := 1.0
		for k, u := range t.Factors {
			leverage *= linalg.SumOfSquares(u.RawRowView(int(sel.Sample(ctx).Index[k][c])))
		}
		felt, whole = felt+leverage*e*e, whole+leverage
	}
	plain := linalg.SumOfSquares(residuals) / float64(len(residuals))
	return max(plain, felt/max(whole, math.SmallestNonzeroFloat64)) * sel.Observed / sel.Freedom(t.Ranks())
}
