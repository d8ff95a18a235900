package linalg

import "math"

// Quantile returns the value that the given share of the values lie below. It reorders them.
func Quantile(values []float64, share float64) float64 {
	k := int(share * float64(len(values)-1))
	for {
		pivot := values[k]
		below := moveBelow(values, pivot)
		if k < below {
			values = values[:below]
			continue
		}
		upTo := below + moveBelow(values[below:], math.Nextafter(pivot, math.Inf(1)))
		if k < upTo || upTo == below {
			return pivot
		}
		values, k = values[upTo:], k-upTo
	}
}

// moveBelow moves the values below the pivot to the front, and counts them. It
// swaps at every step, since a branch on random values costs more.
func moveBelow(values []float64, pivot float64) (below int) {
	for i, v := range values {
		values[i], values[below] = values[below], v
		step := 0
		if v < pivot {
			step = 1
		}
		below += step
	}
	return below
}

// SizeQuantile is the quantile of the values' distances from centre.
func SizeQuantile(values []float64, centre, share float64) float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v - centre)
	}
	return Quantile(sizes, share)
}
