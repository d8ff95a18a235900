// Package observed measures a tensor once for every estimator: which nodes have
// data, which cells are missing or mirrored, and what noise would do in its shape.
package observed

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
)

// Data is a tensor, measured.
type Data struct {
	X         *store.Tensor // perhaps in other units than the user's: see [Data.InUnits]
	Sets      []NodeSet
	Filled    store.Passes    // X with 0 in its missing cells
	Squares   [][]float64     // by mode and node
	Total     float64         // of the squares
	Observed  float64         // cells that are not missing
	Missing   *Missing        // nil if no cell is
	Mirrored  []int           // two modes that can be swapped without changing X, or nil
	Workspace store.Workspace // for the latest projector, or view of the residuals
	Seed      uint64

	exponent int // the power of 2 that takes X back to the user's units
	sampled  *Sample
}

// A NodeSet is the nodes of one mode, or of two that share their loadings.
type NodeSet struct {
	store.Mode
	Modes   []int
	Squares []float64
	// Intercept is the constant unit vector over the active nodes: those with data.
	Intercept []float64
	Active    int
}

// SharedName names the nodes that two modes share.
const SharedName = "node"

func nodeSets(x *store.Tensor) (sets []NodeSet) {
	for k, mode := range x.Modes {
		switch slices.Index(x.Nodes, k) {
		case -1:
			sets = append(sets, NodeSet{Mode: mode, Modes: []int{k}})
		case 0:
			sets = append(sets, NodeSet{Mode: store.Mode{Name: SharedName, Labels: mode.Labels}, Modes: x.Nodes})
		}
	}
	return sets
}

// Measure makes the few passes that every fit begins with.
func Measure(ctx context.Context, x *store.Tensor, seed uint64) (*Data, error) {
	d := &Data{X: x, Sets: nodeSets(x), Seed: seed}
	if err := d.measure(ctx); err != nil {
		return nil, err
	}
	// Fits take fourth powers of the cells, and those must stay in range.
	if !(1e-100 < d.Total && d.Total < 1e100) {
		if err := d.rescale(ctx); err != nil {
			return nil, err
		}
	}
	for s := range d.Sets {
		d.Sets[s].measure(d.Squares)
	}
	if d.Observed = d.Volume(); d.Filled != store.Passes(d.X) {
		if err := d.measureMissing(ctx); err != nil {
			return nil, err
		}
	}
	return d, d.findMirror(ctx)
}

// Volume counts the cells among active nodes.
func (d *Data) Volume() float64 {
	cells := 1.0
	for _, s := range d.Sets {
		cells *= math.Pow(float64(s.Active), float64(len(s.Modes)))
	}
	return cells
}

// ByMode gives each mode the rank of its set of nodes.
func (d *Data) ByMode(bySet []int) []int { return rank.ByMode(d.X, bySet) }

func (d *Data) measure(ctx context.Context) (err error) {
	d.Filled = d.X
	if d.Squares, err = d.X.Squares(ctx); err != nil {
		return err
	}
	if math.IsNaN(linalg.Sum(d.Squares[0])) || d.X.Absent() == store.Missing && float64(d.X.Count()) < d.X.Size() {
		d.Filled = d.X.View(ctx, store.View{})
		d.Squares, err = d.Filled.Squares(ctx)
	}
	if err == nil {
		d.Total = linalg.Sum(d.Squares[0])
	}
	return err
}

func (s *NodeSet) measure(squares [][]float64) {
	s.Squares, s.Intercept = make([]float64, len(s.Labels)), make([]float64, len(s.Labels))
	for _, k := range s.Modes {
		floats.Add(s.Squares, squares[k])
	}
	for i, square := range s.Squares {
		if square > 0 {
			s.Intercept[i] = 1
			s.Active++
		}
	}
	floats.Scale(1/math.Sqrt(float64(s.Active)), s.Intercept)
}

// rescale brings the largest cell near 1, or says why no scale would help.
func (d *Data) rescale(ctx context.Context) error {
	census, err := d.X.Census(ctx)
	switch {
	case err != nil:
		return err
	case census.Infinite != nil:
		return fmt.Errorf("the cell at %s is infinite", d.place(census.Infinite))
	case census.Nonzero == 0:
		return message.DataErrorf(message.NoData, "every cell is zero or missing, so there is nothing to fit")
	}
	_, d.exponent = math.Frexp(census.Largest)
	if d.X, err = d.X.Rewrite(ctx, 0, func(_ int, v float64) float64 { return math.Ldexp(v, -d.exponent) }); err != nil {
		return err
	}
	return d.measure(ctx)
}

// CellsOf counts the observed cells in a node's slice of mode k.
func (d *Data) CellsOf(set *NodeSet, k, node int) float64 {
	if d.Missing != nil {
		return d.Missing.Counts[k][node]
	}
	return d.Observed / float64(set.Active)
}

// place names a cell.
func (d *Data) place(at []int) string {
	words := make([]string, len(at))
	for k, mode := range d.X.Modes {
		words[k] = fmt.Sprintf("%s %q", mode.Name, mode.Labels[at[k]])
	}
	return strings.Join(words, ", ")
}

// InUnits returns values in the units of the user's cells.
func (d *Data) InUnits(values ...float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Ldexp(v, d.exponent)
	}
	return out
}

// Empty lists the nodes without data.
func (s *NodeSet) Empty() (nodes []int) {
	for i := 0; len(nodes) < len(s.Squares)-s.Active; i++ {
		if s.Squares[i] == 0 {
			nodes = append(nodes, i)
		}
	}
	return nodes
}
