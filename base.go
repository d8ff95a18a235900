package tenmix

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A base is the fit whose residuals a round of the search for ranks halves.
type base struct {
	candidate
	// fit is nil for thin data: only the cells that are not zero are then split.
	fit *tensor.LowRank
	// sharper says that its residuals are much smaller than any earlier base's.
	sharper bool
	least   float64 // variance so far
}

func (p *problem) firstBase() base {
	s := p.sample()
	if s.thin {
		return base{candidate: candidate{tucker: p.constant(0)}}
	}
	return p.newBase(p.constant(quantile(slices.Clone(s.Values), 0.5)), math.Inf(1))
}

// newBase draws in the residuals that are far outside the range of the rest, or
// wild cells and noisy nodes would take up the trial ranks.
func (p *problem) newBase(t *tucker, least float64) base {
	residuals := p.sample().residuals(t)
	b := base{candidate: candidate{t, sumOfSquares(residuals) / float64(len(residuals))}, fit: t.model()}
	t.loss = loss{}
	large := sizeQuantile(residuals, 0, 0.98)
	if width := min(3*large, max(4*sizeQuantile(residuals, 0, 0.5), large/10)); !p.isRounding(width) {
		t.loss, b.variance = softened(residuals, width)
	}
	b.sharper, b.least = b.variance < 0.7*least && !p.isRounding(math.Sqrt(least)), min(least, b.variance)
	return b
}

// nextBase fits all the cells from the confirmed directions and a few more.
func (p *problem) nextBase(ctx context.Context, b base, verdicts []verdict) (base, error) {
	ranks := counts(verdicts)
	for s, v := range verdicts {
		if ranks[s] = max(1, v.count); b.fit != nil {
			ranks[s] = min(ranks[s]+spare, v.directions.Cols)
		}
	}
	ranks = feasible(p.byMode(p.affordable(ranks, p.observed/2)), p.x.Shape())
	t := p.newTucker()
	for s, v := range verdicts {
		t.set(&p.sets[s], v.directions.Part(0, 0, v.directions.Rows, ranks[p.sets[s].modes[0]]))
	}
	if b.fit == nil { // the directions serve only as a start
		t.Core = make([]float64, productOfOthers(ranks, -1))
		return base{candidate: candidate{tucker: t}}, nil
	}
	project := p.x.ProjectorIn(&p.room)
	if p.gaps != nil {
		project = p.pseudo(b.fit, b.loss, nil)
	}
	if err := t.fitCore(ctx, project); err != nil {
		return b, err
	}
	if err := p.cutBent(ctx, t, verdicts); err != nil {
		return b, err
	}
	pl := plan{ranks: ranks, tolerance: p.Tolerance, sweeps: 2}
	if p.gaps != nil {
		pl.sweeps = 8
	}
	var err error
	// Drawing in the cells of hubs would bend the signal, and so add to its rank.
	if pl.loss, err = p.cautiousLoss(ctx, t, 0.999); err != nil {
		return b, err
	}
	if t, err = p.solve(ctx, t, pl); err != nil {
		return b, err
	}
	// What one set loses leaves others with directions that served only that one.
	for size := 0; size != len(t.Core); t = p.prune(t, verdicts) {
		size = len(t.Core)
		if t, err = p.canonical(ctx, t); err != nil {
			return b, err
		}
	}
	return p.newBase(t, b.least), nil
}

// prune drops the directions that noise could have given. Fitted to all the
// cells, they would show in both halves whether or not they are real; those that
// are will be confirmed again. A direction that no half has confirmed stays only
// if it explains more than the whole fit leaves, as happens in small, clean data.
func (p *problem) prune(t *tucker, verdicts []verdict) *tucker {
	sample := p.sample()
	residuals := sample.residuals(t)
	rest, ranks, variance := sumOfSquares(residuals), t.Ranks(), p.feltVariance(t, residuals)
	pruned := t.next(plan{})
	for s := range p.sets {
		set, u := &p.sets[s], t.loadings(&p.sets[s])
		_, edge := p.noiseEdges(set, ranks, variance)
		needed := func(j int) bool {
			if v := t.values[s][j]; v < 2*edge || v*v < rest*volume(p.sets)/float64(len(residuals)) {
				return false
			}
			without := t.next(plan{})
			without.turn(set, u.Part(0, 0, u.Rows, j))
			residuals := sample.residuals(without)
			return sumOfSquares(residuals) > 2*rest
		}
		columns, kept := u.Transposed(), []kernel.Matrix{u.Part(0, 0, u.Rows, 1)}
		for j := 1; j < u.Cols && t.values[s][j] > p.faintest()*t.values[s][0]; j++ {
			confirmed := j < verdicts[s].count
			if !isLone(columns.Row(j), u.Cols, confirmed) && t.values[s][j] > 1.25*edge && (confirmed || needed(j)) {
				kept = append(kept, u.Part(0, j, u.Rows, 1))
			}
		}
		pruned.turn(set, linalg.Beside(kept...))
	}
	return pruned
}

// isLone reports whether one node holds most of a direction, where there are
// nodes enough for that to be odd. One that is trusted must be nearly all that node's.
func isLone(direction []float64, rank int, trusted bool) bool {
	largest := floats.Norm(direction, math.Inf(1))
	return len(direction) > 4*rank && (largest > 0.9 || !trusted && largest > max(0.6, 4/math.Sqrt(float64(len(direction)))))
}

// feltVariance is the mean of the sample's squared residuals: plain, or if that is more, with each
// cell weighted by its leverage on the fit.
func (p *problem) feltVariance(t *tucker, residuals []float64) float64 {
	var felt, whole float64
	for c, e := range residuals {
		leverage := 1.0
		for k, u := range t.Factors {
			leverage *= sumOfSquares(u.RawRowView(int(p.sample().Index[k][c])))
		}
		felt, whole = felt+leverage*e*e, whole+leverage
	}
	plain := sumOfSquares(residuals) / float64(len(residuals))
	return max(plain, felt/max(whole, math.SmallestNonzeroFloat64)) * p.observed / p.freedom(t.Ranks())
}
