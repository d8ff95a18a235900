package tenmix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/tensor"
)

// Check fails if the parts of a fit do not go together. That of an estimator always passes.
func (f *Fit) Check() error {
	if f == nil || len(f.Modes) == 0 {
		return errors.New("there is no fit")
	}
	for s := range f.Modes {
		if err := f.Modes[s].check(); err != nil {
			return err
		}
	}
	return cmp.Or(f.checkCore(), f.Network.check(&f.Modes[0]))
}

func (m *ModeFit) check() error {
	if m == nil {
		return errors.New("there is no such mode")
	}
	n := len(m.Labels)
	sound := 1 <= m.Rank && m.Rank <= n && hasShape(m.Memberships, n, m.Rank) && hasShape(m.Errors, n, m.Rank) &&
		hasShape(m.Loadings, n, m.loadingColumns()) && hasShape(m.Covariances, n, pairing.Count(m.Rank)) &&
		(m.Pure == nil || len(m.Pure) == m.Rank) && (m.Scales == nil || len(m.Scales) == n) &&
		(m.Communities == nil || len(m.Communities) == n && len(m.Confidence) == n && slices.Max(m.Communities) < m.Rank)
	if !sound {
		return fmt.Errorf("the parts of mode %q do not suit its %d labels and its rank of %d", m.Name, n, m.Rank)
	}
	return nil
}

// loadingColumns is the rank, except that a network of many communities keeps only its leading loadings.
func (m *ModeFit) loadingColumns() int {
	if m.Communities != nil && m.Loadings != nil {
		return min(m.Rank, m.Loadings.RawMatrix().Cols)
	}
	return m.Rank
}

// hasShape passes a part that is left out.
func hasShape(m *mat.Dense, rows, cols int) bool {
	return m == nil || m.RawMatrix().Rows == rows && m.RawMatrix().Cols == cols
}

func (f *Fit) checkCore() error {
	if f.Core.Values == nil {
		return nil
	}
	shape := (&tensor.Tensor{Modes: f.Core.Modes}).Shape()
	n := f.Nodes
	sound := dims.Volume(shape) == float64(len(f.Core.Values)) && (len(n) == 0 || len(n) == 2 && 0 <= n[0] && n[0] < n[1] && n[1] < len(shape))
	if sound && f.Model != CommunitiesModel {
		sound = len(shape) == len(f.Modes)+len(n)/2 && slices.EqualFunc(shape, f.byMode(), func(size int, m *ModeFit) bool { return size == m.Rank })
	}
	if !sound {
		return errors.New("the core does not suit the modes of the fit")
	}
	return nil
}
