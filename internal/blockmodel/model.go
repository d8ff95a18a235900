// Package blockmodel puts each node of a tensor in one community, and finds the mean of each block.
package blockmodel

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// Settings steer a fit.
type Settings struct {
	// Refines clusters the rows of the fit, and then takes Lloyd steps. Otherwise
	// it is k-means on the loadings, as published.
	Refines   bool
	MaxSweeps int
	Progress  func(doing string)
}

// A Model is a community for each node, and the mean of each block.
type Model struct {
	*observed.Data
	Settings
	Blocks    []Blocks  // by set, numbered by falling size
	Means     []float64 // the last mode runs fastest
	Explained float64
	Rounds    int
	Settled   bool

	loss   tucker.Loss
	means  *store.LowRank // its factors are the communities' indicators
	fitted float64        // the sum of its squares over the observed cells
}

// Fit finds blocks from a decomposition: for each mode the given number, or with 0 as many as its rows show.
func Fit(ctx context.Context, data *observed.Data, d *tucker.Decomposition, counts []int, settings Settings) (*Model, error) {
	b := &Model{Data: data, Settings: settings, loss: d.Loss}
	for s, set := range b.Sets {
		b.Progress("clustering " + set.Name)
		u, strengths := d.Ordered.Loadings(&set), d.Ordered.Spectra[s][:b.Supported(d.Ordered.Spectra[s])]
		if u = u.Part(0, 0, u.Rows, len(strengths)); b.Refines { // at their true strengths, the noise is the same in all directions
			u = linalg.ScaledRows(u.Transposed(), strengths).Transposed()
		}
		blocks, err := Cluster(ctx, data, s, u, Clustering{Count: counts[set.Modes[0]], Noise: b.Spread(&set, d.Variance), Initial: b.Refines})
		if err != nil {
			return nil, err
		}
		b.Blocks = append(b.Blocks, blocks)
	}
	if err := b.settle(ctx); err != nil {
		return nil, err
	}
	means := &store.LowRank{Core: b.means.Core, Factors: make([]*mat.Dense, len(counts))}
	for s, blocks := range b.Blocks {
		order := partition.NumberBySize(blocks.Labels, blocks.Count)
		for _, k := range b.Sets[s].Modes {
			means.Factors[k] = partition.Indicators(order, blocks.Count).Dense()
		}
	}
	b.Means = means.Values(ctx)
	rest, err := b.Total-b.fitted, error(nil)
	if b.loss.Width != 0 { // the means are not those of least squares
		rest, err = tucker.ResidualSquares(ctx, data, b.means, 0)
	}
	b.Explained = min(1, max(0, 1-rest/b.Total))
	return b, err
}
