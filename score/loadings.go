package score

import (
	"errors"

	"gonum.org/v1/gonum/mat"
)

// LoadingErrors are the distances between two subspaces.
type LoadingErrors struct {
	// RowErrors compare the estimate with the truth, once rotated onto it.
	// Max is the l2,inf distance.
	RowErrors
	// Sine is the sine of the largest principal angle: 1 if the estimate
	// misses a direction of the truth altogether.
	Sine float64
}

// Loadings compares two matrices with orthonormal columns, up to a rotation.
// A row with a NaN is blank.
func Loadings(estimate, truth mat.Matrix) (LoadingErrors, error) {
	e, t, err := pair(estimate, truth)
	if err != nil {
		return LoadingErrors{}, err
	}
	var cosines, outside mat.Dense
	cosines.Mul(e.T(), t)
	// Taking the sines from T - E E'T keeps the digits that sqrt(1 - cos^2) loses.
	outside.Mul(e, &cosines)
	outside.Sub(t, &outside)

	var angles, sines mat.SVD
	if !angles.Factorize(&cosines, mat.SVDThin) || !sines.Factorize(&outside, mat.SVDNone) {
		return LoadingErrors{}, errors.New("the angles between the loadings could not be found")
	}
	// Procrustes: if E'T = A S B', then A B' is the rotation that takes E nearest to T.
	var a, b, rotated mat.Dense
	angles.UTo(&a)
	angles.VTo(&b)
	rotated.Product(e, &a, b.T())
	return LoadingErrors{RowErrors: rowErrors(&rotated, t), Sine: sines.Values(nil)[0]}, nil
}
