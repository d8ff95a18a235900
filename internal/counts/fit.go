package counts

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/membership"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A Fit is the count model in the terms of its files: a cell is fitted by the core times, in each mode, its node's shares and scale.
type Fit struct {
	Sets      []*membership.Shares
	Core      []float64
	Explained float64
	Sweeps    int
	Converged bool
	// Burst is the mean number of units in a burst; 1 for 0/1 data.
	Burst  float64
	Unit   float64
	Binary bool
	// Events is the core of the bursts' rates, and EventScales the nodes' scales in those, by set. The shares were fitted to them.
	Events      []float64
	EventScales [][]float64
	// OneScale says that the nodes proved to have one, and that the shares have the paper's meaning.
	OneScale bool
	// Misfit says that the residuals of different cells go together.
	Misfit bool

	rates *model
}

// Settings steer a fit.
type Settings struct {
	Ranks     []int // by mode
	Tolerance float64
	MaxSweeps int
	// Start, if set, holds each set's shares to begin at.
	Start []kernel.Matrix
}

// Mixed raises the likelihood, and then draws the corners in to the tightest simplex that the nodes' noise allows.
func (d *Data) Mixed(ctx context.Context, settings Settings) (*Fit, error) {
	m, err := d.begin(ctx, settings)
	if err != nil {
		return nil, err
	}
	run := climb{steps: stepsPerSweep * settings.MaxSweeps, tolerance: settings.Tolerance}
	rows, lagged, err := m.maximize(ctx, run)
	if err != nil {
		return nil, err
	}
	fit := d.newFit(m)
	if fit.Sets, err = m.tighten(ctx, rows, lagged); err != nil {
		return nil, err
	}
	if fit.Misfit, err = m.leavesStructure(ctx); err != nil {
		return nil, err
	}
	run.steps, run.shares = startSteps, m.shares()
	for s, shares := range run.shares {
		fit.Sets[s].Matrix = shares
	}
	fit.OneScale = m.toOneScale(ctx, fit.Sets)
	if run.holdsFactors = fit.OneScale; fit.OneScale {
		if err := m.climb(ctx, run); err != nil {
			return nil, err
		}
	}
	fit.Events, fit.EventScales = m.inShares(ctx, fit)
	if err := m.finish(ctx, run, fit); err != nil {
		return nil, err
	}
	for _, shares := range fit.Sets {
		if err := shares.OfCounts(ctx); err != nil {
			return nil, err
		}
	}
	return fit, nil
}

// maximize climbs until every set's shares are near the top, and returns the rows there.
// It reports the sets that steps of EM did not bring there.
func (m *model) maximize(ctx context.Context, run climb) (rows []ownRows, lagged []bool, err error) {
	const maxRounds, tolerableLag = 6, 0.1 // a third of a standard error
	lagged = make([]bool, len(m.data.Sets))
	for round, last := 1, m.steps+run.steps; ; round++ {
		run.steps = last - m.steps
		if err := m.climb(ctx, run); err != nil {
			return nil, nil, err
		}
		m.trimCorners(ctx)
		m.sortCommunities(ctx)
		if rows, err = m.rows(ctx); err != nil || !m.converged || round == maxRounds {
			return rows, lagged, err
		}
		settled := true
		for s, own := range rows {
			if own.lag > tolerableLag && !m.twins.has(s) {
				m.catchUp(ctx, &m.data.Sets[s], own.Rows)
				settled, lagged[s] = false, true
			}
		}
		if settled {
			return rows, lagged, nil
		}
	}
}

func (d *Data) newFit(m *model) *Fit {
	fit := &Fit{Sweeps: m.sweeps(), Converged: m.converged, Burst: 1, Unit: d.unit, Binary: d.binary}
	if l, ok := m.law.(bursts); ok {
		fit.Burst = l.meanSize()
	}
	return fit
}

func (d *Data) begin(ctx context.Context, settings Settings) (*model, error) {
	if settings.Start == nil {
		return d.start(ctx, settings.Ranks)
	}
	events := make([]kernel.Matrix, len(d.Sets))
	for s, shares := range settings.Start {
		floats.AddConst(1e-3, shares.Data) // a share of 0 would stay so
		events[s] = linalg.ScaledRows(shares, d.pilot.Loadings(&d.Sets[s]).Data)
	}
	m := d.newModel(events, d.pilot.Core[0])
	m.law = d.pilot.law
	return m, m.climb(ctx, climb{steps: startSteps, holdsFactors: true})
}

// shares returns each set's. The row of a node without events is 0.
func (m *model) shares() (sets []kernel.Matrix) {
	for s := range m.data.Sets {
		events := m.events(&m.data.Sets[s])
		for i := range events.Rows {
			floats.Scale(1/(linalg.Sum(events.Row(i))+leastRate), events.Row(i))
		}
		sets = append(sets, events)
	}
	return sets
}

// finish fits the scales and the core to the cells as they are, with the shares held.
func (m *model) finish(ctx context.Context, run climb, fit *Fit) error {
	d := m.data
	m.law = poisson
	if err := m.climb(ctx, run); err != nil {
		return err
	}
	rest, err := tucker.ResidualSquares(ctx, d.Data, &store.LowRank{Core: floats.ScaleTo(make([]float64, len(m.Core)), d.unit, m.Core), Factors: m.Factors}, 0)
	if err != nil {
		return err
	}
	fit.rates = m
	fit.Explained = max(0, 1-rest/d.Total)
	core, scales := m.inShares(ctx, fit)
	fit.Core = floats.ScaleTo(core, d.unit, core)
	for s, found := range fit.Sets {
		for i, scale := range scales[s] {
			if scale == 0 {
				linalg.Blank(found.Row(i))
				scales[s][i], fit.EventScales[s][i] = math.NaN(), math.NaN()
			}
		}
		found.Scales = scales[s]
	}
	return nil
}

// inShares returns the core and the scales that, with the fit's shares, give the model's rates.
func (m *model) inShares(ctx context.Context, fit *Fit) (core []float64, scales [][]float64) {
	d, means := m.data, m.Next(tucker.Plan{})
	for s, found := range fit.Sets {
		set := &d.Sets[s]
		// A column of the factor is the shares times the sizes, over their sum.
		factor, sizes := m.Loadings(set), make([]float64, len(set.Labels))
		totals := m.totals(set)
		for i := range sizes {
			sizes[i] = floats.Dot(factor.Row(i), totals)
		}
		if floats.Scale(float64(set.Active)/linalg.Sum(sizes), sizes); fit.OneScale {
			for i, size := range sizes {
				sizes[i] = min(1, math.Ceil(size))
			}
		}
		means.Set(set, linalg.ScaledRows(linalg.Identity(factor.Cols), inverses(columnSums(linalg.ScaledRows(found.Matrix, sizes)))))
		scales = append(scales, sizes)
	}
	return means.Values(ctx), scales
}

// Orthogonal returns the same fit with orthonormal loadings.
func (f *Fit) Orthogonal(ctx context.Context) (*tucker.Fit, error) {
	t := f.rates.Next(tucker.Plan{})
	t.Core = floats.ScaleTo(make([]float64, len(t.Core)), f.Unit, t.Core)
	for s := range f.Sets {
		set := &f.rates.data.Sets[s]
		u, _, err := linalg.Leading(ctx, t.Loadings(set), linalg.Subspace{Rank: t.Loadings(set).Cols})
		if err != nil {
			return nil, err
		}
		t.Turn(ctx, set, u)
	}
	return t.Canonical(ctx)
}
