package membership

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/tucker"
)

// InCone reports whether a set's rows lie on one side of a plane through 0, but for noise.
// Only then can they be multiples of mixtures. In centred data 0 is only the mean, wherever the rows lie.
//
// It tries two planes: the one parallel to the pure nodes', and the one at right angles to the mean row.
func InCone(ctx context.Context, data *observed.Data, d *tucker.Decomposition, s int) (bool, error) {
	set := &data.Sets[s]
	if centred, err := isCentred(ctx, data, d, set.Modes[0]); centred || err != nil {
		return false, err
	}
	u := d.Ordered.Loadings(set)
	normals := []kernel.Matrix{linalg.Mul(ctx, kernel.Over(set.Intercept, 1, u.Rows), u)}
	if toWeights, err := Weigher(u.Dense(), findCorners(ctx, u)); err == nil {
		normals = append(normals, linalg.Mul(ctx, kernel.Over(slices.Repeat([]float64{1}, u.Cols), 1, u.Cols), toWeights))
	}
	// The largest of n normal errors is about sqrt(2 log n) sds.
	noise := (1 + math.Sqrt(2*math.Log(float64(set.Active)))) * data.Spread(set, d.Variance)
	return slices.ContainsFunc(normals, func(normal kernel.Matrix) bool {
		heights := linalg.Dots(ctx, normal, u).Data
		allowed := noise * linalg.Norm(floats.DivTo(make([]float64, u.Cols), normal.Data, d.Ordered.Spectra[s]))
		return floats.Min(heights) >= -allowed && floats.Sum(heights) > allowed*math.Sqrt(float64(set.Active))
	}), nil
}

// isCentred reports whether the sums of a mode's slices cancel, and are not 0 each. It takes a pass only if those of the fit nearly do.
func isCentred(ctx context.Context, data *observed.Data, d *tucker.Decomposition, k int) (bool, error) {
	ones := store.Constant(data.X.Shape(), 1)
	cancel := func(sums []float64, within float64) bool {
		return math.Abs(floats.Sum(sums)) < within*floats.Norm(sums, 1)
	}
	if !cancel(ones.FactorGradient(ctx, &d.LowRank, k).Data, 0.2) {
		return false, nil
	}
	sums, err := data.Filled.Projector().Each(ctx, ones.Factors, []int{k})
	const digits = 1e-3 // that a file is likely to keep
	return err == nil && cancel(sums[0].Data, digits) && linalg.Norm(sums[0].Data) > digits*math.Sqrt(data.Total), err
}

// levelled returns a set's loadings. If most of its nodes have one scale, the rows of the others are brought to that scale too,
// since a mixture that is larger than the rest would pass for a corner.
func levelled(ctx context.Context, data *observed.Data, d *tucker.Decomposition, s int) kernel.Matrix {
	set := &data.Sets[s]
	u := d.Loadings(set)
	if d.OneScale[s] || set.Active < 4*u.Cols {
		return u
	}
	// The plane of least absolute deviations, by reweighted least squares on a sample.
	const steps, apart = 10, 4 // the second in sds
	stride := 1 + u.Rows/witnesses
	sample := kernel.Matrix{Rows: (u.Rows + stride - 1) / stride, Cols: u.Cols, Stride: stride * u.Stride, Data: u.Data}
	weights, deviations := slices.Repeat([]float64{1}, sample.Rows), make([]float64, sample.Rows)
	var normal kernel.Matrix
	for range steps {
		normal = linalg.Mul(ctx, kernel.Over(weights, 1, sample.Rows), sample)
		gram := linalg.Pack(linalg.MulT(ctx, sample, linalg.ScaledRows(sample, weights)))
		gram.Factor(u.Cols, 0)
		gram.Solve(normal.Data)
		for i, height := range linalg.Dots(ctx, normal, sample).Data {
			deviations[i] = math.Abs(height - 1)
			weights[i] = 1 / (deviations[i] + data.Rounding())
		}
	}
	inOrder := linalg.Mul(ctx, normal, linalg.MulT(ctx, u, d.Ordered.Loadings(set))).Data
	sd := data.Rounding() + data.Spread(set, d.Variance)*linalg.Norm(floats.DivTo(inOrder, inOrder, d.Ordered.Spectra[s]))
	if linalg.Quantile(deviations, 0.5) > sd {
		return u
	}
	factors := linalg.Dots(ctx, normal, u).Data
	for i, height := range factors {
		if factors[i] = 1; height > 1+apart*sd {
			factors[i] = 1 / height
		}
	}
	return linalg.ScaledRows(u, factors)
}
