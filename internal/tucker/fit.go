// Package tucker fits orthonormal loadings and a core: the starts, the sweeps,
// missing cells, and the pseudo-Huber loss.
package tucker

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// A Fit is a core, and orthonormal loadings for each mode. Its other slices go by set of nodes.
type Fit struct {
	store.LowRank
	data        *observed.Data
	OneScale    []bool          // the first column of the loadings is the intercept
	Spectra     [][]float64     // the singular value of each loadings column
	Projections []kernel.Matrix // the data contracted with all other loadings
	Loss        Loss
	Sweeps      int
	Moved       float64 // in the last sweep
	Converged   bool
	without     *store.Split
	weakStart   bool      // it comes from margins that said too little
	due         int       // the set whose turn is next
	moves       []float64 // by set, in the last sweep, if more sweeps could carry on from it
}

// New returns a fit of the data that has no loadings yet.
func New(d *observed.Data) *Fit {
	n := len(d.Sets)
	t := &Fit{data: d, OneScale: make([]bool, n), Spectra: make([][]float64, n), Projections: make([]kernel.Matrix, n)}
	t.Factors = make([]*mat.Dense, len(d.X.Modes))
	return t
}

// Next returns a copy of t to carry on with under a plan.
func (t *Fit) Next(pl Plan) *Fit {
	n := &Fit{
		LowRank: *t.Model(), data: t.data, OneScale: make([]bool, len(t.OneScale)), Loss: pl.Loss, without: pl.Without, Sweeps: t.Sweeps, due: t.due, weakStart: t.weakStart,
		Spectra: slices.Clone(t.Spectra), Projections: slices.Clone(t.Projections),
	}
	copy(n.OneScale, pl.OneScale)
	return n
}

// Model returns the fit as it stands now.
func (t *Fit) Model() *store.LowRank {
	return &store.LowRank{Core: t.Core, Factors: slices.Clone(t.Factors)}
}

// Loadings returns a set's loadings; they have no rows before its first update.
func (t *Fit) Loadings(set *observed.NodeSet) kernel.Matrix {
	if u := t.Factors[set.Modes[0]]; u != nil {
		return kernel.From(u)
	}
	return kernel.Matrix{}
}

func (t *Fit) intercept(s int, set *observed.NodeSet) []float64 {
	if t.OneScale[s] {
		return set.Intercept
	}
	return nil
}

// FirstFree returns the first column of a set's loadings that is not the intercept.
func (t *Fit) FirstFree(s int) int {
	if t.OneScale[s] {
		return 1
	}
	return 0
}

// Set gives a set's modes the loadings u, and leaves the core alone.
func (t *Fit) Set(set *observed.NodeSet, u kernel.Matrix) {
	shared := u.Dense()
	for _, k := range set.Modes {
		t.Factors[k] = shared
	}
}

// Turn gives a set's modes the orthonormal loadings u, and turns the core with them.
func (t *Fit) Turn(ctx context.Context, set *observed.NodeSet, u kernel.Matrix) {
	for _, k := range set.Modes {
		core := linalg.Mul(ctx, linalg.MulT(ctx, u, kernel.From(t.Factors[k])), kernel.From(t.Unfold(k)))
		t.Factors[k] = u.Dense()
		t.Fold(k, core.Dense())
	}
	t.Set(set, u)
}

// UnfoldSet returns the core's unfoldings along a set's modes, side by side.
func (t *Fit) UnfoldSet(set *observed.NodeSet) kernel.Matrix {
	var parts []kernel.Matrix
	for _, k := range set.Modes {
		parts = append(parts, kernel.From(t.Unfold(k)))
	}
	return linalg.Beside(parts...)
}

// Axes sets a set's values to the singular values of the core, and returns their vectors.
func (t *Fit) Axes(ctx context.Context, s int, set *observed.NodeSet) (axes kernel.Matrix, err error) {
	core := t.UnfoldSet(set)
	axes, t.Spectra[s], err = linalg.Leading(ctx, core, linalg.Subspace{Rank: core.Rows})
	return axes, err
}

// Canonical returns the same fit with each set's loadings in order of strength,
// and with fixed signs. No column is then the intercept.
func (t *Fit) Canonical(ctx context.Context) (*Fit, error) {
	c := t.Next(Plan{Loss: t.Loss})
	for s := range t.data.Sets {
		set := &t.data.Sets[s]
		axes, err := c.Axes(ctx, s, set)
		if err != nil {
			return nil, err
		}
		u := linalg.Mul(ctx, c.Loadings(set), axes)
		linalg.FixColumnSigns(u)
		c.Turn(ctx, set, u)
	}
	return c, nil
}

// FitCore sets the core to the data contracted with all loadings.
func (t *Fit) FitCore(ctx context.Context, project store.Projector) error {
	y, err := project(ctx, t.Factors, 0)
	if err == nil {
		t.Fold(0, linalg.MulT(ctx, kernel.From(t.Factors[0]), kernel.From(y)).Dense())
	}
	return err
}

// Residuals returns each sampled cell less the fit.
func (t *Fit) Residuals(ctx context.Context) []float64 {
	s := t.data.Sample(ctx)
	fit := make([]float64, len(s.Values))
	t.Fill(ctx, fit, s.Index)
	return floats.SubTo(fit, s.Values, fit)
}

// Constant returns the fit that is v among active nodes.
func Constant(d *observed.Data, v float64) *Fit {
	t := New(d)
	t.Core = []float64{v * math.Sqrt(d.Volume())}
	for s := range d.Sets {
		t.Set(&d.Sets[s], kernel.Over(d.Sets[s].Intercept, len(d.Sets[s].Intercept), 1))
	}
	return t
}

// Resized returns the fit with the last columns of its loadings dropped, or random ones added.
func (t *Fit) Resized(ctx context.Context, ranks []int, seed uint64) *Fit {
	wide := t.Next(Plan{})
	for s := range t.data.Sets {
		set := &t.data.Sets[s]
		wide.Turn(ctx, set, linalg.Completed(ctx, t.Loadings(set), ranks[set.Modes[0]], seed*store.MaxOrder+uint64(s)))
	}
	return wide
}

// replaceRows makes a set's loadings an orthonormal basis for the columns of
// span, with an intercept if they should have one.
func (t *Fit) replaceRows(ctx context.Context, s int, span kernel.Matrix) error {
	set := &t.data.Sets[s]
	u, _, err := linalg.Leading(ctx, span, linalg.Subspace{Rank: t.Loadings(set).Cols, Intercept: t.intercept(s, set)})
	if err == nil {
		t.Turn(ctx, set, u)
	}
	return err
}
