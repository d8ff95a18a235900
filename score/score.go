// Package score measures an estimate against a known answer.
//
// No score depends on how communities are numbered. A node that the truth
// leaves blank is left out; a node that only the estimate leaves blank counts
// against it.
package score

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var errNoTruth = errors.New("the truth covers none of the nodes")

// RowErrors sums up the Euclidean distances between the rows of an estimate
// and those of the truth.
type RowErrors struct {
	Max       float64 // the l2,inf norm of the difference
	Mean      float64
	Frobenius float64
}

func rowErrors(estimate, truth *mat.Dense) RowErrors {
	n, _ := truth.Dims()
	distances := make([]float64, n)
	for i := range distances {
		distances[i] = floats.Distance(estimate.RawRowView(i), truth.RawRowView(i), 2)
	}
	return RowErrors{
		Max:       floats.Max(distances),
		Mean:      floats.Sum(distances) / float64(n),
		Frobenius: floats.Norm(distances, 2),
	}
}

func checkSizes(estimated, known int) error {
	if estimated != known {
		return fmt.Errorf("the estimate has %d nodes, but the truth has %d", estimated, known)
	}
	return nil
}

// pair copies the rows whose truth is known. The estimate's blank rows become
// zero, and so do the columns by which one matrix is narrower than the other.
func pair(estimate, truth mat.Matrix) (e, t *mat.Dense, err error) {
	if isNil(estimate) || isNil(truth) {
		return nil, nil, errors.New("there is no matrix to score; a fit with one community for each node is scored by Communities")
	}
	estimated, r := estimate.Dims()
	n, s := truth.Dims()
	if err := checkSizes(estimated, n); err != nil {
		return nil, nil, err
	}
	width, kept := max(r, s), 0
	es, ts := make([]float64, n*width), make([]float64, n*width)
	for i := range n {
		if readRow(ts[kept*width:][:s], truth, i) {
			readRow(es[kept*width:][:r], estimate, i)
			kept++
		}
	}
	if kept == 0 {
		return nil, nil, errNoTruth
	}
	return mat.NewDense(kept, width, es[:kept*width]), mat.NewDense(kept, width, ts[:kept*width]), nil
}

// isNil also sees the nil part of a fit, within an interface that is not nil.
func isNil(m mat.Matrix) bool {
	dense, ok := m.(*mat.Dense)
	return m == nil || ok && (dense == nil || dense.IsEmpty())
}

// readRow copies row i to dst if it is finite, and otherwise clears dst.
func readRow(dst []float64, m mat.Matrix, i int) (finite bool) {
	mat.Row(dst, i, m)
	if squares := floats.Dot(dst, dst); math.IsNaN(squares) || math.IsInf(squares, 0) {
		clear(dst)
		return false
	}
	return true
}
