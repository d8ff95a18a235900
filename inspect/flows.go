package inspect

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// A Description says what a fit's communities hold of the data.
type Description struct {
	Flows Flows
	// Profiles has, for each of the fit's modes, one for each other mode of the data. A network has none.
	Profiles [][]Profile
}

// Flows are the sums of the cells between communities, by the nodes' shares. They add up to the sum of all.
type Flows struct {
	Modes []tensor.Mode
	// Totals are in order, the last mode running fastest. Those of a network leave out the pairs that have no edge.
	Totals []tenmix.Mean
}

// FlowModes returns the modes of a fit's core. In a network, the nodes that have no community come last, with an empty label.
func FlowModes(fit *tenmix.Fit) []tensor.Mode {
	if fit.Check() != nil {
		return nil
	}
	modes := slices.Clone(fit.Core.Modes)
	for k := range modes {
		if fit.Network != nil && slices.Contains(fit.Nodes, k) {
			modes[k].Labels = append(slices.Clip(modes[k].Labels), "")
		}
	}
	return modes
}

// Describe returns nil for a fit without communities. Several processes must all call it.
func Describe(ctx context.Context, x *tensor.Tensor, fit *tenmix.Fit) (_ *Description, err error) {
	defer parallel.Recover(&err)
	if err := check(x, fit); err != nil || fit.Model == tenmix.TuckerModel {
		return nil, err
	}
	cells := (*store.Tensor)(x)
	if fit.Network != nil {
		return &Description{Flows: networkFlows(cells, fit)}, x.Err()
	}
	p := &profiler{fit: fit}
	for k := range x.Modes {
		p.shares = append(p.shares, sharesOf(fit.ModeAt(k)).Dense())
	}
	d := &Description{Flows: Flows{Modes: FlowModes(fit)}}
	if d.Profiles, err = p.profiles(ctx, cells); err != nil {
		return nil, err
	}
	for cell, total := range linalg.MulT(ctx, kernel.From(p.shares[0]), p.sums[0]).Data {
		d.Flows.Totals = append(d.Flows.Totals, tenmix.Mean{Cell: cell, Value: total})
	}
	return d, ctx.Err()
}

// sharesOf gives a node that has none an even share of each community, so that no cell is lost.
func sharesOf(m *tenmix.ModeFit) kernel.Matrix {
	even := 1 / float64(m.Rank)
	if m.Memberships != nil {
		return linalg.Filled(kernel.From(m.Memberships), even)
	}
	shares := kernel.NewMatrix(len(m.Labels), m.Rank)
	for i, community := range m.Communities {
		if community >= 0 {
			shares.Row(i)[community] = 1
		} else {
			floats.AddConst(even, shares.Row(i))
		}
	}
	return shares
}

// networkFlows splits an undirected edge evenly between its two ways.
func networkFlows(x *store.Tensor, fit *tenmix.Fit) Flows {
	nodes, byLayer, flows := &fit.Modes[0], fit.CommunitiesByLayer(), Flows{Modes: FlowModes(fit)}
	strides, own := dims.Strides((&store.Tensor{Modes: flows.Modes}).Shape()), newTally(flows.Modes)
	from, to, undirected, weight := x.Nodes[0], x.Nodes[1], fit.Network.In == nil, 1.0
	if undirected && !x.Halved {
		weight = 0.5
	}
	for at, v := range x.Stored() {
		if !(math.Abs(v) > 0) {
			continue
		}
		layer, corner := 0, 0
		for k, i := range at {
			if k != from && k != to {
				layer, corner = layer*len(x.Modes[k].Labels)+i, corner+i*strides[k]
			}
		}
		a, b := (byLayer[layer][at[from]]+nodes.Rank+1)%(nodes.Rank+1), (byLayer[layer][at[to]]+nodes.Rank+1)%(nodes.Rank+1)
		if own.add(corner+a*strides[from]+b*strides[to], weight*v); undirected {
			own.add(corner+b*strides[from]+a*strides[to], weight*v)
		}
	}
	holders, _ := x.Division()
	all := newTally(flows.Modes)
	for _, total := range slices.Concat(comm.Gather(holders, own.totals())...) {
		all.add(total.Cell, total.Value)
	}
	flows.Totals = all.totals()
	return flows
}

// A tally adds up by cell: in an array if the cells are few, and otherwise in a map.
type tally struct {
	few  []float64
	many map[int]float64
}

func newTally(modes []tensor.Mode) *tally {
	if cells := (&store.Tensor{Modes: modes}).Size(); cells <= 1<<20 {
		return &tally{few: make([]float64, int(cells))}
	}
	return &tally{many: map[int]float64{}}
}

func (t *tally) add(cell int, v float64) {
	if t.few != nil {
		t.few[cell] += v
	} else {
		t.many[cell] += v
	}
}

func (t *tally) totals() (totals []tenmix.Mean) {
	for cell, v := range t.few {
		if v != 0 {
			totals = append(totals, tenmix.Mean{Cell: cell, Value: v})
		}
	}
	for _, cell := range slices.Sorted(maps.Keys(t.many)) {
		totals = append(totals, tenmix.Mean{Cell: cell, Value: t.many[cell]})
	}
	return totals
}
