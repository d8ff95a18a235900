// Package counts fits mixed memberships to counts, 0/1 data and amounts, whose nodes differ in size.
//
// Events come at the rate G x_1 A_1 ... x_d A_d, where nothing is negative and each
// column of each A sums to 1. G holds the events between communities, and a node's share in a
// community is the part of its events that the community accounts for. Zeros enter only
// through the sum of G, so a step costs only the cells that are not 0.
package counts

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// Data are cells of which none is negative.
type Data struct {
	*tucker.Sweeper
	cells *store.List // those above 0
	// mask lists the missing cells or, if they are most, the observed ones. It is nil if none is missing.
	mask          *store.List
	masksObserved bool

	unit    float64 // the least cell above 0, which stands for one event
	total   float64 // of the cells, in units
	nonzero float64
	binary  bool
	pilot   *model // with no communities
}

// Prepare lists the cells, and fits the model without communities.
func Prepare(ctx context.Context, sw *tucker.Sweeper, census store.Census) (d *Data, err error) {
	d = &Data{Sweeper: sw, nonzero: float64(census.Nonzero), binary: census.Least == census.Largest}
	// One speck among amounts must not set the unit of all.
	const finest = 1e-6
	d.unit = max(census.Least, finest*census.Sum/d.nonzero)
	d.total = census.Sum / d.unit
	sw.Progress("listing the cells")
	if d.cells, err = sw.X.List(ctx, census.Nonzero, func(v float64) (float64, bool) { return v / d.unit, v > 0 }); err != nil {
		return nil, err
	}
	if census.Missing > 0 {
		masked := census.Missing
		if d.masksObserved = sw.X.Absent() == store.Missing || sw.X.Size() == float64(sw.X.Count()) && masked > sw.X.Size()/2; d.masksObserved {
			masked = sw.X.Size() - masked
		}
		if d.mask, err = sw.X.List(ctx, int(masked), func(v float64) (float64, bool) { return 1, math.IsNaN(v) != d.masksObserved }); err != nil {
			return nil, err
		}
	}
	return d, d.fitPilot(ctx)
}

// pilotTolerance leaves the pilot's rates within about a percent.
const pilotTolerance = 1e-4

func (d *Data) fitPilot(ctx context.Context) error {
	sizes := make([]kernel.Matrix, len(d.Sets))
	for s, set := range d.Sets {
		sizes[s] = kernel.Over(slices.Clone(set.Intercept), len(set.Intercept), 1)
	}
	d.pilot = d.newModel(sizes, d.total)
	d.pilot.law = poisson
	if err := d.pilot.climb(ctx, climb{steps: startSteps, tolerance: pilotTolerance}); err != nil {
		return err
	}
	law, events, err := d.fitLaw(ctx, d.pilot.Model())
	if err != nil {
		return err
	}
	d.pilot.law, d.pilot.Core = law, []float64{d.pilot.Core[0] * events / d.total}
	return d.pilot.climb(ctx, climb{steps: startSteps, tolerance: pilotTolerance})
}

// exposure returns the gradient of the sum of m over the observed cells.
func (d *Data) exposure(ctx context.Context, m *store.LowRank) (*store.LowRank, error) {
	if d.masksObserved {
		return d.mask.Gradient(ctx, m, nil)
	}
	all := m.Gradient(ctx, store.Constant(d.X.Shape(), 1))
	if d.mask == nil {
		return all, nil
	}
	missing, err := d.mask.Gradient(ctx, m, nil)
	if err == nil {
		all.AddScaled(-1, missing)
	}
	return all, err
}

// expected returns the sum of m over the observed cells.
func (d *Data) expected(ctx context.Context, m *store.LowRank) (float64, error) {
	exposure, err := d.exposure(ctx, m)
	if err != nil {
		return 0, err
	}
	return floats.Dot(exposure.Core, m.Core), nil
}

// bySet adds up the gradients in the factors of a set's modes.
func bySet(g *store.LowRank, set *observed.NodeSet) kernel.Matrix {
	sum := kernel.From(g.Factors[set.Modes[0]])
	if len(set.Modes) > 1 {
		sum = linalg.Clone(sum)
		for i := range sum.Rows {
			floats.Add(sum.Row(i), g.Factors[set.Modes[1]].RawRowView(i))
		}
	}
	return sum
}

// damped returns the data with each cell replaced by the events behind it if there are no communities.
func (d *Data) damped(ctx context.Context) (_ *Data, err error) {
	events := *d
	events.cells, err = d.cells.Map(ctx, d.pilot.Model(), nil, func(rates, cells, _ []float64) { toEvents(d.pilot.law, rates, cells) })
	return &events, err
}
