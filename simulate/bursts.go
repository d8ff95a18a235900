package simulate

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tenmix/tenmix/tensor"
)

// InBursts returns counts that vary far more than Poisson's, as real ones do. Each is multiplied by
// 5 and by a log-normal factor whose logarithm has the given sd, and rounded up. Their means keep their proportions.
func InBursts(ctx context.Context, x *tensor.Tensor, spread float64, seed uint64) (*tensor.Tensor, error) {
	random, cells := rand.New(rand.NewPCG(seed, 0)), tensor.Cells{Absent: x.Absent()}
	for at, count := range x.Stored() {
		if count != 0 || cells.Absent == tensor.Missing {
			cells.Add(at, math.Ceil(5*count*math.Exp(spread*random.NormFloat64())))
		}
	}
	if err := x.Err(); err != nil || len(cells.Values) == 0 {
		return x, err
	}
	return tensor.FromCells(ctx, x.Modes, cells)
}
