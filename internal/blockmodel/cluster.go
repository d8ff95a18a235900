package blockmodel

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/selection"
)

// A Clustering asks for a set's first blocks.
type Clustering struct {
	Count   int     // 0 to choose it
	Noise   float64 // the sd of an entry of a row
	Initial bool    // later steps will move the nodes
}

// Cluster runs k-means on the rows of a set's nodes that have data.
func Cluster(ctx context.Context, data *observed.Data, s int, rows kernel.Matrix, c Clustering) (b Blocks, err error) {
	set := &data.Sets[s]
	points, nodes := kernel.NewMatrix(set.Active, rows.Cols), make([]int, 0, set.Active)
	for i, weight := range set.Intercept {
		if weight != 0 {
			copy(points.Row(len(nodes)), rows.Row(i))
			nodes = append(nodes, i)
		}
	}
	if c.Count == 0 {
		if c.Count, err = selection.Clusters(ctx, points, c.Noise, data.Seed); err != nil {
			return b, err
		}
		c.Count = distinctRows(points, c.Count, 10*data.Rounding())
	}
	if distinct := distinctRows(points, c.Count, 10*data.Rounding()); distinct < c.Count {
		return b, message.DataErrorf(message.RankTooHigh, "the data support only rank %d in mode %q, not %d: it has no more kinds of node; lower {ranks}", distinct, set.Name, c.Count)
	}
	clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: c.Count, Seed: data.Seed, Initial: c.Initial})
	if err != nil {
		return b, err
	}
	b = Blocks{Count: c.Count, Labels: slices.Repeat([]int{-1}, len(set.Labels))}
	for point, i := range nodes {
		b.Labels[i] = clusters.Labels[point]
	}
	return b, nil
}

// distinctRows counts, up to most, the rows that differ by more than the given
// share of their lengths.
func distinctRows(points kernel.Matrix, most int, share float64) int {
	var seen [][]float64
	for i := 0; i < points.Rows && len(seen) < most; i++ {
		row := points.Row(i)
		if !slices.ContainsFunc(seen, func(other []float64) bool { return floats.Distance(row, other, 2) <= share*linalg.Norm(row) }) {
			seen = append(seen, row)
		}
	}
	return len(seen)
}
