package membership

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/tucker"
)

// Shares are the memberships of one set of nodes. The row of a node without any is NaN.
type Shares struct {
	kernel.Matrix
	Scales  []float64
	Pure    []int
	Corners kernel.Matrix // the pure nodes' rows of the loadings
	// CutOff nodes have data but no link to the fit, and Opposed ones no positive weight.
	CutOff, Opposed []int
	// Errors and Covariances are set by [AddErrors].
	Errors, Covariances kernel.Matrix

	toWeights kernel.Matrix
}

// Find writes each row of a set's loadings in terms of the corners' rows. In a simplex
// each then moves to the nearest shares. In a cone, as in the paper, negative weights
// become 0 and each row is scaled to sum to 1.
func Find(ctx context.Context, d *tucker.Decomposition, s int, set *observed.NodeSet) (m *Shares, err error) {
	u := d.Loadings(set)
	m = &Shares{Pure: findCorners(ctx, u), Corners: kernel.NewMatrix(u.Cols, u.Cols), Scales: make([]float64, u.Rows)}
	if m.toWeights, err = Weigher(u.Dense(), m.Pure); err != nil {
		return nil, message.DataErrorf(message.RankTooHigh, "mode %q has no %d distinct pure nodes; lower {ranks}: %w", set.Name, u.Cols, err)
	}
	m.Matrix = linalg.Dots(ctx, u, m.toWeights)
	for j, i := range m.Pure {
		copy(m.Corners.Row(j), u.Row(i))
		clear(m.Row(i)) // free of rounding
		m.Row(i)[j] = 1
	}
	for i := range m.Rows {
		row := m.Row(i)
		switch empty := set.Squares[i] == 0; {
		case empty || !d.OneScale[s] && !d.Ordered.Reaches(s, set, i):
			if !empty {
				m.CutOff = append(m.CutOff, i)
			}
			linalg.Blank(row)
			m.Scales[i] = math.NaN()
		case d.OneScale[s]:
			ontoSimplex(row)
			m.Scales[i] = 1
		case floats.Max(row) <= 0:
			m.Opposed = append(m.Opposed, i)
			ontoSimplex(row)
		default:
			for j, w := range row {
				row[j] = max(w, 0)
			}
			m.Scales[i] = linalg.Sum(row)
			for j := range row {
				row[j] /= m.Scales[i]
			}
		}
	}
	return m, nil
}
