package blockmodel

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/tucker"
)

// cluster gives a set its first communities.
func (b *Model) cluster(ctx context.Context, t *tucker.Fit, s, count int) error {
	set := &b.Sets[s]
	b.Progress("clustering " + set.Name)
	u, columns := t.Loadings(set), b.Supported(t.Spectra[s])
	if u = u.Part(0, 0, u.Rows, columns); b.Refines {
		// At their true strengths, the noise is the same in all directions.
		u = linalg.ScaledRows(u.Transposed(), t.Spectra[s][:columns]).Transposed()
	}
	points, nodes := kernel.NewMatrix(set.Active, u.Cols), make([]int, 0, set.Active)
	for i, weight := range set.Intercept {
		if weight != 0 {
			copy(points.Row(len(nodes)), u.Row(i))
			nodes = append(nodes, i)
		}
	}
	if distinct := distinctRows(points, count, 10*b.Rounding()); distinct < count {
		return message.DataErrorf(message.RankTooHigh, "the data support only rank %d in mode %q, not %d: it has no more kinds of node; lower {ranks}", distinct, set.Name, count)
	}
	clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: count, Seed: b.Seed, Initial: b.Refines})
	if err != nil {
		return err
	}
	labels := slices.Repeat([]int{-1}, len(set.Labels))
	for point, i := range nodes {
		labels[i] = clusters.Labels[point]
	}
	b.Blocks = append(b.Blocks, Blocks{Count: count, Labels: labels})
	return nil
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
