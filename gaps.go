package tenmix

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// gaps describes the missing cells. A cell's chance of being observed is taken
// as the overall rate over the weight of each of its nodes.
type gaps struct {
	rate    float64
	counts  [][]float64 // of observed cells, by mode and node
	weights [][]float64 // 0 for a node without data
}

func (p *problem) measureGaps(ctx context.Context) error {
	const heaviest = 10 // or a few cells of a rarely seen node would outweigh the rest
	counts, err := p.x.View(tensor.View{Presence: true}).Squares(ctx)
	if err != nil {
		return err
	}
	cells := p.observed
	p.observed = min(cells, linalg.Sum(counts[0]))
	p.gaps = &gaps{rate: p.observed / cells, counts: counts, weights: make([][]float64, len(counts))}
	for _, set := range p.sets {
		weights := make([]float64, len(set.Labels))
		for _, k := range set.modes {
			floats.AddScaled(weights, 1/float64(len(set.modes)), counts[k])
			p.gaps.weights[k] = weights
		}
		for i, count := range weights {
			if weights[i] = 0; set.anchor[i] != 0 {
				weights[i] = min(heaviest, p.observed/float64(set.active)/count)
			}
		}
	}
	return nil
}

// inflation is the factor by which gaps raise the variance of a set's projection,
// in a row of weight 1.
func (g *gaps) inflation(set *nodeSet) float64 {
	factor := 1 / g.rate
	for k, weights := range g.weights {
		if k != set.modes[0] {
			factor *= max(1, linalg.Sum(weights)/float64(len(weights)))
		}
	}
	return factor
}

func scaleRows(m kernel.Matrix, by []float64) kernel.Matrix {
	scaled := kernel.NewMatrix(m.Rows, m.Cols)
	linalg.ScaleRows(scaled, by, m)
	return scaled
}

// undoRates corrects loadings that were found with 0 in the gaps, and so have
// each row shrunk by its node's rate.
func (p *problem) undoRates(ctx context.Context, t *tucker) error {
	for s := range p.sets {
		set := &p.sets[s]
		u := t.loadings(set)
		u, _, err := linalg.Leading(ctx, scaleRows(u, p.gaps.weights[set.modes[0]]), linalg.Subspace{Rank: u.Cols})
		if err != nil {
			return err
		}
		t.set(set, u)
	}
	return nil
}

// pseudo projects the fit plus its residuals, softened by the loss, weighted by
// the split, and scaled up to make good those that are missing. A nil fit is 0.
// It takes over the memory of the last such projector.
func (p *problem) pseudo(fit *tensor.LowRank, l loss, split *tensor.Split) tensor.Projector {
	if fit == nil && l.width == 0 && split == nil && p.gaps == nil {
		return p.x.ProjectorIn(&p.room)
	}
	project := p.x.View(tensor.View{Fit: fit, Width: l.width, Split: split, Room: &p.room}).Projector()
	scale := 1 / l.steepness()
	if p.gaps != nil {
		scale /= p.gaps.rate
	}
	// In a half of few cells, those of rarely seen nodes would stand out as spikes.
	byNode := p.gaps != nil && split == nil
	if byNode {
		project = mapFactors(project, func(u *mat.Dense, k int) *mat.Dense { return scaleRows(kernel.From(u), p.gaps.weights[k]).Dense() })
	}
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		y, err := project(ctx, factors, k)
		if err != nil {
			return nil, err
		}
		if byNode {
			y = scaleRows(kernel.From(y), p.gaps.weights[k]).Dense()
		}
		if floats.Scale(scale, kernel.From(y).Data); fit != nil {
			fit.AddProjection(y, factors, k)
		}
		return y, nil
	}
}

// mapFactors projects on a function of the factors. It maps each only once, so
// that passes are still shared.
func mapFactors(project tensor.Projector, f func(u *mat.Dense, k int) *mat.Dense) tensor.Projector {
	var from, to [tensor.MaxOrder]*mat.Dense
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		for m, u := range factors {
			if m != k && u != from[m] {
				from[m], to[m] = u, f(u, m)
			}
		}
		return project(ctx, to[:len(factors)], k)
	}
}
