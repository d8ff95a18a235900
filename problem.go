package tenmix

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// A problem is a tensor and options, checked and ready for an estimator.
type problem struct {
	Options
	x     *tensor.Tensor
	sets  []nodeSet
	ranks []int // by mode; 0 until chosen
	// exponent is the power of 2 that takes x back to the user's units.
	exponent int
	filled   tensor.Passes // x with 0 in its gaps
	squares  [][]float64   // by mode and node
	total    float64       // of the squares
	observed float64       // cells that are not missing
	gaps     *gaps         // nil if no cell is missing
	mirrored []int         // two modes that can be swapped without changing x, or nil
	sampled  *sample
	room     tensor.Room // for the latest projector, or view of the residuals
}

// A nodeSet is the nodes of one mode, or of two that share their loadings.
type nodeSet struct {
	tensor.Mode
	modes   []int
	squares []float64
	// anchor is the constant unit vector over the active nodes: those with data.
	anchor []float64
	active int
}

// sharedName names the nodes that two modes share.
const sharedName = "node"

func nodeSets(x *tensor.Tensor) ([]nodeSet, error) {
	if n := x.Nodes; len(n) > 0 && (len(n) != 2 || n[0] < 0 || n[0] >= n[1] || n[1] >= len(x.Modes) || !slices.Equal(x.Modes[n[0]].Labels, x.Modes[n[1]].Labels)) {
		return nil, fmt.Errorf("the tensor's Nodes, %v, are not two modes with the same labels", n)
	}
	var sets []nodeSet
	for k, mode := range x.Modes {
		switch slices.Index(x.Nodes, k) {
		case -1:
			sets = append(sets, nodeSet{Mode: mode, modes: []int{k}})
		case 0:
			sets = append(sets, nodeSet{Mode: tensor.Mode{Name: sharedName, Labels: mode.Labels}, modes: x.Nodes})
		}
	}
	return sets, nil
}

// newProblem checks the options, with check for the ranks, and measures x.
func newProblem(ctx context.Context, x *tensor.Tensor, opts Options, check func(*problem) error) (p *problem, err error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	p = &problem{Options: opts.withDefaults(), x: x}
	if p.sets, err = nodeSets(x); err != nil {
		return nil, err
	}
	if err := p.spreadRanks(); err != nil {
		return nil, err
	}
	if err := check(p); err != nil {
		return nil, err
	}
	p.Progress("measuring the cells")
	if err := p.measure(ctx); err != nil {
		return nil, err
	}
	// Fits take fourth powers of the cells, and those must stay in range.
	if !(1e-100 < p.total && p.total < 1e100) {
		if err := p.rescale(ctx); err != nil {
			return nil, err
		}
	}
	for s := range p.sets {
		p.sets[s].measure(p.squares)
	}
	if p.observed = volume(p.sets); p.filled != tensor.Passes(p.x) {
		if err := p.measureGaps(ctx); err != nil {
			return nil, err
		}
	}
	return p, p.findMirror(ctx)
}

func (p *problem) measure(ctx context.Context) (err error) {
	p.filled = p.x
	if p.squares, err = p.x.Squares(ctx); err != nil {
		return err
	}
	if math.IsNaN(linalg.Sum(p.squares[0])) || p.x.Absent() == tensor.Missing && float64(p.x.Count()) < p.x.Size() {
		p.filled = p.x.View(tensor.View{})
		p.squares, err = p.filled.Squares(ctx)
	}
	if err == nil {
		p.total = linalg.Sum(p.squares[0])
	}
	return err
}

func (s *nodeSet) measure(squares [][]float64) {
	s.squares, s.anchor = make([]float64, len(s.Labels)), make([]float64, len(s.Labels))
	for _, k := range s.modes {
		floats.Add(s.squares, squares[k])
	}
	for i, square := range s.squares {
		if square > 0 {
			s.anchor[i] = 1
			s.active++
		}
	}
	floats.Scale(1/math.Sqrt(float64(s.active)), s.anchor)
}

// volume counts the cells among active nodes.
func volume(sets []nodeSet) float64 {
	cells := 1.0
	for _, s := range sets {
		cells *= math.Pow(float64(s.active), float64(len(s.modes)))
	}
	return cells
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
	}
	_, p.exponent = math.Frexp(census.Largest)
	if p.x, err = p.x.Rewrite(ctx, 0, func(_ int, v float64) float64 { return math.Ldexp(v, -p.exponent) }); err != nil {
		return err
	}
	return p.measure(ctx)
}

// cellsOf counts the observed cells in a node's slice of mode k.
func (p *problem) cellsOf(set *nodeSet, k, node int) float64 {
	if p.gaps != nil {
		return p.gaps.counts[k][node]
	}
	return p.observed / float64(set.active)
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
func (p *problem) inUnits(values ...float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Ldexp(v, p.exponent)
	}
	return out
}

func sumOfSquares(values []float64) float64 { return floats.Dot(values, values) }
