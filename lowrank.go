package tenmix

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A tucker is a decomposition: a core, and orthonormal loadings for each mode.
// Its other slices go by set of nodes.
type tucker struct {
	tensor.LowRank
	anchored    []bool
	values      [][]float64     // the singular value of each loadings column
	projections []kernel.Matrix // the data contracted with all other loadings
	loss        loss
	sweeps      int
	moved       float64 // in the last sweep
	doubtful    bool    // it comes from margins that said too little
	converged   bool
	due         int       // the set whose turn is next
	moves       []float64 // by set, in the last sweep, if more sweeps could carry on from it
}

func (p *problem) newTucker() *tucker {
	n := len(p.sets)
	t := &tucker{anchored: make([]bool, n), values: make([][]float64, n), projections: make([]kernel.Matrix, n)}
	t.Factors = make([]*mat.Dense, len(p.x.Modes))
	return t
}

// next returns a copy of t to carry on with under a plan.
func (t *tucker) next(pl plan) *tucker {
	n := &tucker{
		LowRank: *t.model(), anchored: make([]bool, len(t.anchored)), loss: pl.loss, sweeps: t.sweeps, due: t.due, doubtful: t.doubtful,
		values: slices.Clone(t.values), projections: slices.Clone(t.projections),
	}
	copy(n.anchored, pl.anchored)
	return n
}

// model returns the fit as it stands now.
func (t *tucker) model() *tensor.LowRank {
	return &tensor.LowRank{Core: t.Core, Factors: slices.Clone(t.Factors)}
}

// loadings returns a set's loadings; they have no rows before its first update.
func (t *tucker) loadings(set *nodeSet) kernel.Matrix {
	if u := t.Factors[set.modes[0]]; u != nil {
		return kernel.From(u)
	}
	return kernel.Matrix{}
}

func (t *tucker) anchor(s int, set *nodeSet) []float64 {
	if t.anchored[s] {
		return set.anchor
	}
	return nil
}

// firstFree returns the first column of a set's loadings that is not the anchor.
func (t *tucker) firstFree(s int) int {
	if t.anchored[s] {
		return 1
	}
	return 0
}

// set gives a set's modes the loadings u, and leaves the core alone.
func (t *tucker) set(set *nodeSet, u kernel.Matrix) {
	shared := u.Dense()
	for _, k := range set.modes {
		t.Factors[k] = shared
	}
}

// turn gives a set's modes the orthonormal loadings u, and turns the core with them.
func (t *tucker) turn(set *nodeSet, u kernel.Matrix) {
	for _, k := range set.modes {
		core := linalg.Mul(linalg.MulT(u, kernel.From(t.Factors[k])), kernel.From(t.Unfold(k)))
		t.Factors[k] = u.Dense()
		t.Fold(k, core.Dense())
	}
	t.set(set, u)
}

// unfold returns the core's unfoldings along a set's modes, side by side.
func (t *tucker) unfold(set *nodeSet) kernel.Matrix {
	var parts []kernel.Matrix
	for _, k := range set.modes {
		parts = append(parts, kernel.From(t.Unfold(k)))
	}
	return linalg.Beside(parts...)
}

// axes sets a set's values to the singular values of the core, and returns their vectors.
func (t *tucker) axes(ctx context.Context, s int, set *nodeSet) (axes kernel.Matrix, err error) {
	core := t.unfold(set)
	axes, t.values[s], err = linalg.Leading(ctx, core, linalg.Subspace{Rank: core.Rows})
	return axes, err
}

// canonical returns the same fit with each set's loadings in order of strength,
// and with fixed signs. No column is then the anchor.
func (p *problem) canonical(ctx context.Context, t *tucker) (*tucker, error) {
	c := t.next(plan{loss: t.loss})
	for s := range p.sets {
		set := &p.sets[s]
		axes, err := c.axes(ctx, s, set)
		if err != nil {
			return nil, err
		}
		u := linalg.Mul(c.loadings(set), axes)
		linalg.FixColumnSigns(u)
		c.turn(set, u)
	}
	return c, nil
}

// fitCore sets the core to the data contracted with all loadings.
func (t *tucker) fitCore(ctx context.Context, project tensor.Projector) error {
	y, err := project(ctx, t.Factors, 0)
	if err == nil {
		t.Fold(0, linalg.MulT(kernel.From(t.Factors[0]), kernel.From(y)).Dense())
	}
	return err
}

// parameters counts the free numbers in a fit of the given ranks.
func (p *problem) parameters(ranks []int) float64 {
	n := float64(productOfOthers(ranks, -1))
	for _, set := range p.sets {
		r := ranks[set.modes[0]]
		n += float64(r * max(0, set.active-r))
	}
	return n
}
