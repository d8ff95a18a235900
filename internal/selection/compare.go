package selection

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// cores are what the two parts of the cells give for the same loadings.
type cores struct {
	data        *observed.Data
	train, test []float64
	axes        []kernel.Matrix // by set: the directions within its loadings, as rows, the strongest first
}

// compare returns each set's curve, and the fit with its loadings in the curves' order.
//
// The loadings are orthonormal, so dropping directions from the fit drops entries of its core.
// Where a direction has the entries t, and the held-out cells give h, the best multiple of t lowers
// their squared error by (t.h)^2 / t.t. The part of h at right angles to t shows their noise.
func compare(ctx context.Context, d *observed.Data, train *tucker.Fit, test []float64) ([]Curve, *tucker.Fit, error) {
	c, curves, kept := cores{data: d, train: train.Core, test: test}, make([]Curve, len(d.Sets)), []int{}
	for s := range d.Sets {
		r := train.Loadings(&d.Sets[s]).Cols
		c.axes, kept = append(c.axes, linalg.Identity(r)), append(kept, r)
	}
	all := slices.Clone(kept)
	// A set is judged beside little more than the others' confirmed directions, as the rest add only noise.
	for step := range 2 * len(d.Sets) {
		s := step % len(d.Sets)
		kept[s] = all[s]
		t, _ := c.within(ctx, kept)
		turn, _, err := linalg.Leading(ctx, t.UnfoldSet(&d.Sets[s]), linalg.Subspace{Rank: all[s]})
		if err != nil {
			return nil, nil, err
		}
		c.axes[s] = linalg.MulT(ctx, turn, c.axes[s])
		curves[s] = c.curve(ctx, s, kept, all)
		kept[s] = min(all[s], curves[s].borneBy(1)+1)
	}
	ordered := train.Next(tucker.Plan{})
	for s := range d.Sets {
		ordered.Turn(ctx, &d.Sets[s], linalg.Dots(ctx, train.Loadings(&d.Sets[s]), c.axes[s]))
	}
	return curves, ordered, nil
}

// within returns both cores in the first few axes of each set.
func (c *cores) within(ctx context.Context, ranks []int) (train *tucker.Fit, test []float64) {
	train = tucker.New(c.data)
	for s, axes := range c.axes {
		train.Set(&c.data.Sets[s], axes.Part(0, 0, ranks[s], axes.Cols))
	}
	factors := slices.Clone(train.Factors)
	train.Core, test = (&store.LowRank{Core: c.train, Factors: factors}).Values(ctx), (&store.LowRank{Core: c.test, Factors: factors}).Values(ctx)
	for s, r := range ranks {
		train.Set(&c.data.Sets[s], linalg.Identity(r))
	}
	return train, test
}

// products holds t.t, t.h and h.h over the entries that a direction brings in.
type products struct{ tt, th, hh float64 }

func (c *cores) products(ctx context.Context, s int, ranks []int) []products {
	train, test := c.within(ctx, ranks)
	strides, sums := dims.Strides(train.Ranks()), make([]products, ranks[s])
	for entry, t := range train.Core {
		direction, h := 0, test[entry]
		for _, k := range c.data.Sets[s].Modes {
			direction = max(direction, entry/strides[k]%ranks[s])
		}
		p := &sums[direction]
		p.tt, p.th, p.hh = p.tt+t*t, p.th+t*h, p.hh+h*h
	}
	return sums
}

// noise returns the variance of h at right angles to t, in each direction's row of the whole core.
func (c *cores) noise(ctx context.Context, s int, all []int) []float64 {
	train, test := c.within(ctx, all)
	t := train.UnfoldSet(&c.data.Sets[s])
	train.Core = test
	h, variances := train.UnfoldSet(&c.data.Sets[s]), make([]float64, t.Rows)
	for j := range variances {
		across := floats.SubTo(h.Row(j), h.Row(j), t.Row(j))
		if length := linalg.SumOfSquares(t.Row(j)); length > 0 && t.Cols > 1 {
			floats.AddScaled(across, -floats.Dot(across, t.Row(j))/length, t.Row(j))
		}
		variances[j] = linalg.SumOfSquares(across) / float64(max(1, t.Cols-1))
	}
	return variances
}

func (c *cores) curve(ctx context.Context, s int, kept, all []int) (curve Curve) {
	const part = 1.0 / store.Folds
	sums, noise := c.products(ctx, s, kept), c.noise(ctx, s, all)
	// A row of few entries says too little about its own noise.
	typical, rounding := linalg.Quantile(slices.Clone(noise), 0.5), sums[0].tt*c.data.Rounding()*c.data.Rounding()
	for j, p := range sums {
		curve.Borne = append(curve.Borne, p.th/math.Sqrt(p.tt+math.SmallestNonzeroFloat64))
		curve.Errors = append(curve.Errors, math.Sqrt(max(noise[j], typical, rounding)*c.data.Copies(&c.data.Sets[s])))
		curve.Strengths = append(curve.Strengths, max(rounding, (1-part)*(1-part)*p.tt+2*part*(1-part)*p.th+part*part*p.hh))
	}
	return curve
}
