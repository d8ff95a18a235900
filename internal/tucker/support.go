package tucker

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/rank"
)

// SupportedRanks counts each set's directions that are more than rounding. Where
// the fit is exact to five digits, that includes the rounding of numbers in a file.
func (d *Decomposition) SupportedRanks(ctx context.Context) ([]int, error) {
	var variance float64
	if d.Explained > 1-1e-10 {
		rest, err := ResidualSquares(ctx, d.data, d.Model(), 0)
		if err != nil {
			return nil, err
		}
		variance = rest / d.data.Freedom(d.Ranks())
	}
	held := make([]int, len(d.data.Sets))
	for s, values := range d.Ordered.Spectra {
		_, edge := d.data.NoiseEdges(&d.data.Sets[s], d.Ranks(), variance)
		held[s] = max(1, floats.Count(func(v float64) bool { return v > 4*edge }, values[:d.data.Supported(values)]))
	}
	return held, nil
}

// Reaches reports whether the fit accounts for more than rounding of a node's
// sum of squares. It does not where the node is cut off from the fitted ones.
func (t *Fit) Reaches(s int, set *observed.NodeSet, node int) bool {
	fitted := 0.0
	for j, u := range t.Loadings(set).Row(node) {
		fitted += (u * t.Spectra[s][j]) * (u * t.Spectra[s][j])
	}
	return fitted > 1e-20*set.Squares[node]
}

// CheckSupport refuses ranks above those that the data support.
func (est *Estimator) CheckSupport(held []int) error {
	for s, n := range held {
		if r := est.Ranks[est.Sets[s].Modes[0]]; n < r {
			return message.DataErrorf(message.RankTooHigh, "the data support only rank %d in mode %q, not %d; %s", n, est.Sets[s].Name, r, rank.Suggest(est.X, est.Ranks, est.ByMode(held)))
		}
	}
	return nil
}
