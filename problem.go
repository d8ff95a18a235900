package tenmix

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tenmix/tenmix/tensor"
)

// A problem is a tensor and options, checked and ready for an estimator.
type problem struct {
	Options
	x     *tensor.Tensor
	ranks []int
	// exponent is the power of 2 that takes x back to the user's units.
	exponent int
	squares  [][]float64 // by mode and node
	total    float64     // of the squares
}

func newProblem(ctx context.Context, x *tensor.Tensor, opts Options) (*problem, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	ranks, err := spreadRanks(opts.Ranks, x)
	if err != nil {
		return nil, err
	}
	p := &problem{Options: opts.withDefaults(), x: x, ranks: ranks}
	p.Progress("measuring the cells")
	if err := p.measure(ctx); err != nil {
		return nil, err
	}
	// Fits take fourth powers of the cells, and those must stay in range.
	if 1e-100 < p.total && p.total < 1e100 && x.Absent() == tensor.Zero {
		return p, nil
	}
	return p, p.rescale(ctx)
}

func (p *problem) measure(ctx context.Context) (err error) {
	if p.squares, err = p.x.Squares(ctx); err != nil {
		return err
	}
	p.total = sum(p.squares[0])
	return nil
}

// rescale brings the largest cell near 1, or says why no scale would help.
func (p *problem) rescale(ctx context.Context) error {
	census, err := p.x.Census(ctx)
	switch {
	case err != nil:
		return err
	case census.Infinite != nil:
		return fmt.Errorf("the cell at %s is infinite", p.place(census.Infinite))
	case census.Nonzero == 0:
		return errors.New("every cell is zero or missing, so there is nothing to fit")
	case census.Missing > 0:
		return fmt.Errorf("%.0f cells are missing, and a fit needs them all", census.Missing)
	}
	_, p.exponent = math.Frexp(census.Largest)
	if p.x, err = p.x.Rewrite(ctx, 0, func(_ int, v float64) float64 { return math.Ldexp(v, -p.exponent) }); err != nil {
		return err
	}
	return p.measure(ctx)
}

// place names a cell.
func (p *problem) place(at []int) string {
	words := make([]string, len(at))
	for k, mode := range p.x.Modes {
		words[k] = fmt.Sprintf("%s %q", mode.Name, mode.Labels[at[k]])
	}
	return strings.Join(words, ", ")
}

// inUnits returns values in the units of the user's cells.
func (p *problem) inUnits(values []float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Ldexp(v, p.exponent)
	}
	return out
}

// sum adds in order. The rounding of gonum's floats.Sum depends on the slice's address.
func sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}
