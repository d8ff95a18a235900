package tenmix

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// supportedRanks counts each set's directions that are more than rounding. Where
// the fit is exact to five digits, that includes the rounding of numbers in a file.
func (p *problem) supportedRanks(ctx context.Context, d *decomposition) ([]int, error) {
	var variance float64
	if d.explained > 1-1e-10 {
		rest, err := p.residualSquares(ctx, d.model(), 0)
		if err != nil {
			return nil, err
		}
		variance = rest / p.freedom(p.ranks)
	}
	held := make([]int, len(p.sets))
	for s, values := range d.ordered.values {
		_, edge := p.noiseEdges(&p.sets[s], p.ranks, variance)
		held[s] = max(1, floats.Count(func(v float64) bool { return v > 4*edge }, values[:p.supported(values)]))
	}
	return held, nil
}

// checkSupport refuses ranks above those that the data support.
func (p *problem) checkSupport(held []int) error {
	for s, n := range held {
		if r := p.ranks[p.sets[s].modes[0]]; n < r {
			return fmt.Errorf("the data support only rank %d in mode %q, not %d; %s", n, p.sets[s].Name, r, p.tryRanks(p.byMode(held)))
		}
	}
	return nil
}

// supported counts the singular values up to the last that stands above
// rounding: that of the cells' type, or of numbers written with a dozen digits.
func (p *problem) supported(values []float64) int {
	n, floor := len(values), slices.Max(values)*p.rounding()
	for n > 0 && values[n-1] <= floor {
		n--
	}
	return n
}

func (p *problem) rounding() float64 { return max(1e-12, p.x.Rounding()) }
