package membership

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/pairing"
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
	Lone            []int // pure nodes that have a direction of the loadings nearly to themselves
	// Errors and the covariances of the free rows are set only if asked for.
	Errors  kernel.Matrix
	Free    Rows
	Simplex *Simplex // nil if the corners are the pure nodes

	toWeights kernel.Matrix
}

// fromPureNodes writes each row of a set's loadings in terms of the pure nodes' rows. Those are taken
// from the candidates, which are the loadings or multiples of their rows.
func fromPureNodes(ctx context.Context, d *tucker.Decomposition, set *observed.NodeSet, candidates kernel.Matrix) (m *Shares, err error) {
	u := d.Loadings(set)
	m = &Shares{Pure: findCorners(ctx, candidates), Corners: kernel.NewMatrix(u.Cols, u.Cols)}
	if m.toWeights, err = Weigher(candidates.Dense(), m.Pure); err != nil {
		return nil, message.DataErrorf(message.RankTooHigh, "mode %q has no %d distinct pure nodes; lower {ranks}: %w", set.Name, u.Cols, err)
	}
	m.Matrix = linalg.Dots(ctx, u, m.toWeights)
	for j, i := range m.Pure {
		copy(m.Corners.Row(j), candidates.Row(i))
		clear(m.Row(i)) // free of rounding
		m.Row(i)[j] = linalg.Norm(u.Row(i)) / linalg.Norm(candidates.Row(i))
		if len(set.Labels) >= 4*u.Cols && linalg.SumOfSquares(u.Row(i)) >= 0.9 {
			m.Lone = append(m.Lone, i)
		}
	}
	return m, nil
}

// Clip is the paper's way to shares: negative weights become 0, and each row is scaled to sum to 1.
// It returns with them the fit at the cells of pure nodes.
func Clip(ctx context.Context, data *observed.Data, d *tucker.Decomposition) (sets []*Shares, core []float64, err error) {
	corners := d.Next(tucker.Plan{})
	for s := range data.Sets {
		m, err := fromPureNodes(ctx, d, &data.Sets[s], d.Loadings(&data.Sets[s]))
		if err != nil {
			return nil, nil, err
		}
		m.setWeights(m.Matrix, d, s, &data.Sets[s])
		corners.Set(&data.Sets[s], m.Corners)
		sets = append(sets, m)
	}
	return sets, corners.Values(ctx), nil
}

// setWeights parts weights, in place, into shares and scales.
func (m *Shares) setWeights(weights kernel.Matrix, d *tucker.Decomposition, s int, set *observed.NodeSet) {
	m.Matrix, m.Scales = weights, make([]float64, weights.Rows)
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
			m.Scales[i] = 1
		default:
			if m.Scales[i] = ToShares(row); m.Scales[i] == 0 {
				m.Opposed = append(m.Opposed, i)
			}
		}
	}
}

// ToShares sets negative weights to 0, scales the rest to sum to 1, and returns their sum.
// If none is positive, they become the nearest shares.
func ToShares(row []float64) (scale float64) {
	if floats.Max(row) <= 0 {
		OntoSimplex(row)
		return 0
	}
	for j, w := range row {
		row[j] = max(w, 0)
	}
	scale = linalg.Sum(row)
	for j := range row {
		row[j] /= scale
	}
	return scale
}

// name takes for each community's pure node the member that is most surely its own, if the corners have
// left the pure nodes. Of those that are about as sure it takes the largest.
func (m *Shares) name() {
	if m.Simplex == nil {
		return
	}
	const asSure = 0.8
	m.Pure = m.Pure[:0]
	bounds := make([]float64, m.Rows)
	for j := range m.Cols {
		for i := range bounds {
			// The free weight tells apart the nodes whose shares are all but 1.
			share := m.Row(i)[j] + 1e-3*min(m.Free.Weights.Row(i)[j]/m.weightOf(i), 2)
			sd := math.Sqrt(bounded(m.Free.Covariances.Row(i)[pairing.Index(j, j)] / math.Pow(m.weightOf(i), 2)))
			if bounds[i] = share - sd; math.IsNaN(bounds[i]) || slices.Contains(m.Pure, i) {
				bounds[i] = math.Inf(-1)
			}
		}
		best := floats.MaxIdx(bounds)
		least := asSure * bounds[best]
		for i, size := range m.Scales {
			if bounds[i] > least && size > m.Scales[best] {
				best = i
			}
		}
		m.Pure = append(m.Pure, best)
	}
}

// weightOf is the sum of a node's free weights, kept from 0.
func (m *Shares) weightOf(node int) float64 { return max(linalg.Sum(m.Free.Weights.Row(node)), 1e-9) }

// OfCounts completes shares that a count model found: their pure nodes and their errors.
func (m *Shares) OfCounts(ctx context.Context) error {
	m.name()
	return m.setErrors(ctx, m.Free.Covariances)
}

// Reweigh multiplies each community's weights by a factor, and scales the shares to sum to 1 again.
func (m *Shares) Reweigh(ctx context.Context, factors []float64) {
	scaling := &Simplex{ToWeights: linalg.ScaledRows(linalg.Identity(m.Cols), factors)}
	m.Free = scaling.Apply(ctx, m.Free)
	for i := range m.Rows {
		if floats.Mul(m.Row(i), factors); linalg.Sum(m.Row(i)) > 0 {
			floats.Scale(1/linalg.Sum(m.Row(i)), m.Row(i))
		}
	}
}
