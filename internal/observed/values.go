package observed

import (
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/store"
)

// CensusUnlessSigned counts the cells, unless the sample has one below 0. It then gives only that one, as the least.
func (d *Data) CensusUnlessSigned(ctx context.Context) (store.Census, error) {
	if sample := d.Sample(ctx).Values; len(sample) > 0 && slices.Min(sample) < 0 {
		return store.Census{Least: slices.Min(sample)}, nil
	}
	return d.X.Census(ctx)
}

// IsStandardized reports whether all slices of some mode have a mean square of 1.
func (d *Data) IsStandardized() bool {
	for k, squares := range d.Squares {
		standard := len(squares) > 1 && d.exponent == 0
		for i := 0; i < len(squares) && standard; i++ {
			cells := d.X.Size() / float64(len(squares))
			if d.Missing != nil {
				cells = d.Missing.Counts[k][i]
			}
			standard = squares[i] == 0 || math.Abs(squares[i]/cells-1) < 1e-6
		}
		if standard {
			return true
		}
	}
	return false
}
