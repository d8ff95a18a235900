package observed

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/rank"
)

// Parameters counts the free numbers in a fit of the given ranks.
func (d *Data) Parameters(ranks []int) float64 {
	n := float64(rank.Others(ranks, -1))
	for _, set := range d.Sets {
		r := ranks[set.Modes[0]]
		n += float64(r * max(0, set.Active-r))
	}
	return n
}

// Freedom is the residuals' degrees of freedom.
func (d *Data) Freedom(ranks []int) float64 { return max(1, d.Observed-d.Parameters(ranks)) }

// Spread is the sd of an entry of a set's projection, given the variance of a cell.
func (d *Data) Spread(set *NodeSet, variance float64) float64 {
	return math.Sqrt(variance * d.Copies(set) * d.Volume() / d.Observed)
}

// NoiseEdges returns the largest singular value that noise gives a set's
// projection: with the other loadings held, and when they too adapt to the noise.
func (d *Data) NoiseEdges(set *NodeSet, ranks []int, variance float64) (held, adapted float64) {
	held = math.Sqrt(float64(set.Active)) + math.Sqrt(float64(len(set.Modes)*rank.Others(ranks, set.Modes[0])))
	for _, other := range d.Sets {
		adapted += float64(len(other.Modes)) * math.Sqrt(float64(other.Active))
	}
	sd := d.Spread(set, variance)
	return sd * held, sd * max(held, adapted)
}

// Trusted is the least singular value that can be trusted in a set:
// 3 times the noise of its rows, and clear of anything a fit finds in noise alone.
func (d *Data) Trusted(set *NodeSet, ranks []int, variance float64) float64 {
	held, adapted := d.NoiseEdges(set, ranks, variance)
	return max(3*held, 1.25*adapted)
}

// IsRounding reports whether a residual of this size says nothing about noise.
func (d *Data) IsRounding(ctx context.Context, size float64) bool {
	return size <= 10*d.Rounding()*d.Sample(ctx).Typical
}

// Supported counts the singular values up to the last that stands above
// Rounding: that of the cells' type, or of numbers written with a dozen digits.
func (d *Data) Supported(values []float64) int {
	n, floor := len(values), slices.Max(values)*d.Rounding()
	for n > 0 && values[n-1] <= floor {
		n--
	}
	return n
}

// Rounding is the relative error of a cell.
func (d *Data) Rounding() float64 { return max(1e-12, d.X.Rounding()) }
