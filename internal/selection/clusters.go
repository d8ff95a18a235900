package selection

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
)

// Clusters returns how many blocks the rows of a fit show, whose entries have noise of the given sd.
// They are at least as many as the columns, and more if blocks lie in line, as those of an additive table do.
//
// Parting a block of pure noise lowers the squared distances by 2/pi of its variance along the cut, and raises
// them by as much on new data. What is left of a gain without twice that stands for the gain on held-out cells.
func Clusters(ctx context.Context, rows kernel.Matrix, noise float64, seed uint64) (int, error) {
	var curve Curve
	before := linalg.SumOfSquares(rows.Data)
	for k := 1; k <= rows.Rows && (k == 1 || k <= max(rows.Cols+1, curve.reach())); k++ {
		clusters, err := kmeans.Cluster(ctx, rows, kmeans.Problem{K: k, Seed: seed, Initial: true})
		if err != nil {
			return 0, err
		}
		strength, nodes := max(0, before-clusters.Loss), float64(rows.Rows)/float64(max(1, k-1))
		chance := 2 / math.Pi * noise * noise * math.Pow(math.Sqrt(nodes)+math.Sqrt(float64(rows.Cols)), 2)
		curve.Strengths, curve.Borne = append(curve.Strengths, strength), append(curve.Borne, math.Sqrt(max(0, strength-2*chance)))
		curve.Errors = append(curve.Errors, 0)
		before = clusters.Loss
	}
	level, _ := curve.Level()
	return max(level, rows.Cols), nil
}
