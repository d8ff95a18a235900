package observed

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/store"
)

// Missing describes the missing cells. A cell's chance of being observed is taken
// as the overall rate over the weight of each of its nodes.
type Missing struct {
	Rate    float64
	Counts  [][]float64 // of observed cells, by mode and node
	Weights [][]float64 // 0 for a node without data
}

func (d *Data) measureMissing(ctx context.Context) error {
	const heaviest = 10 // or a few cells of a rarely seen node would outweigh the rest
	counts, err := d.X.View(ctx, store.View{Presence: true}).Squares(ctx)
	if err != nil {
		return err
	}
	cells := d.Observed
	d.Observed = min(cells, linalg.Sum(counts[0]))
	d.Missing = &Missing{Rate: d.Observed / cells, Counts: counts, Weights: make([][]float64, len(counts))}
	for _, set := range d.Sets {
		weights := make([]float64, len(set.Labels))
		for _, k := range set.Modes {
			floats.AddScaled(weights, 1/float64(len(set.Modes)), counts[k])
			d.Missing.Weights[k] = weights
		}
		for i, count := range weights {
			if weights[i] = 0; set.Intercept[i] != 0 {
				weights[i] = min(heaviest, d.Observed/float64(set.Active)/count)
			}
		}
	}
	return nil
}

// Inflation is the factor by which missing cells raise the variance of a set's projection,
// in a row of weight 1.
func (g *Missing) Inflation(set *NodeSet) float64 {
	factor := 1 / g.Rate
	for k, weights := range g.Weights {
		if k != set.Modes[0] {
			factor *= max(1, linalg.Sum(weights)/float64(len(weights)))
		}
	}
	return factor
}
