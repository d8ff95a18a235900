package tenmix

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A tucker is a decomposition: a core, and orthonormal loadings for each mode.
type tucker struct {
	loadings  []*mat.Dense
	values    [][]float64 // the singular value of each loadings column
	core      []float64
	sweeps    int
	moved     float64 // in the last sweep
	converged bool
}

func newTucker(order int) *tucker {
	return &tucker{loadings: make([]*mat.Dense, order), values: make([][]float64, order)}
}

// hooi is higher-order orthogonal iteration: in turn, each mode's loadings become
// the leading left singular vectors of the tensor contracted with all the others.
func (p *problem) hooi(ctx context.Context, start *tucker) (*tucker, error) {
	t, project := newTucker(len(p.ranks)), p.x.Projector()
	t.loadings = slices.Clone(start.loadings)
	var y *mat.Dense
	for !t.converged && t.sweeps < p.MaxSweeps {
		p.Progress(fmt.Sprintf("sweep %d", t.sweeps+1))
		t.moved = 0
		for k, r := range p.ranks {
			var old, u kernel.Matrix
			if t.loadings[k] != nil {
				old = kernel.From(t.loadings[k])
			}
			var err error
			if y, err = project(ctx, t.loadings, k); err != nil {
				return nil, err
			}
			if u, t.values[k], err = linalg.Leading(ctx, kernel.From(y), r, old); err != nil {
				return nil, err
			}
			t.loadings[k] = u.Dense()
			// Directions that the data do not support are arbitrary, and never settle.
			t.moved = max(t.moved, movement(u.Part(0, 0, u.Rows, max(1, p.supported(t.values[k]))), old))
		}
		t.sweeps++
		t.converged = t.moved <= p.Tolerance
	}
	t.core = finishCore(y, t.loadings)
	return t, nil
}

func movement(u, old kernel.Matrix) float64 {
	if old.Rows == 0 {
		return 1
	}
	return linalg.Sines(u, old)
}

// coreOf contracts every mode of x with its factor.
func coreOf(ctx context.Context, x *tensor.Tensor, factors []*mat.Dense) ([]float64, error) {
	y, err := x.Projector()(ctx, factors, len(factors)-1)
	if err != nil {
		return nil, err
	}
	return finishCore(y, factors), nil
}

// finishCore contracts the last mode's projection y with that mode's factor.
func finishCore(y *mat.Dense, factors []*mat.Dense) []float64 {
	return linalg.MulT(kernel.From(y), kernel.From(factors[len(factors)-1])).Data
}

func (t *tucker) ranks() []int {
	ranks := make([]int, len(t.loadings))
	for k, u := range t.loadings {
		_, ranks[k] = u.Dims()
	}
	return ranks
}

// energy is the fit's sum of squares.
func (t *tucker) energy() float64 {
	norm := linalg.Norm(t.core)
	return norm * norm
}

// unfoldCore returns the core's unfolding along mode k.
func (t *tucker) unfoldCore(k int) kernel.Matrix {
	ranks := t.ranks()
	r, across := ranks[k], productOfOthers(ranks[k:], 0)
	m := kernel.NewMatrix(r, len(t.core)/r)
	for run := range len(t.core) / across {
		copy(m.Row(run % r)[run/r*across:], t.core[run*across:][:across])
	}
	return m
}

// spectraFromCore sets the values to the singular values of the core's unfoldings.
func (t *tucker) spectraFromCore(ctx context.Context) (err error) {
	for k, r := range t.ranks() {
		if _, t.values[k], err = linalg.Leading(ctx, t.unfoldCore(k), r, kernel.Matrix{}); err != nil {
			return err
		}
	}
	return nil
}
