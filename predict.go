package tenmix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// Predict returns the fit at the cell with the given label in each mode of the data, whether or not
// it was observed, in the input's own units. It is NaN at a node without data. For many cells, use [Fit.PredictCells].
func (f *Fit) Predict(labels ...string) (float64, error) {
	columns := make([][]string, len(labels))
	for k := range labels {
		columns[k] = labels[k : k+1]
	}
	values, err := f.PredictCells(parallel.Serial, columns)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

// PredictCells is [Fit.Predict] for many cells. It takes a column of labels for each mode of the data.
func (f *Fit) PredictCells(ctx context.Context, columns [][]string) (_ []float64, err error) {
	defer parallel.Recover(&err)
	if err := f.checkUnits(); err != nil {
		return nil, err
	}
	modes := f.DataModes()
	if len(columns) != len(modes) {
		return nil, fmt.Errorf("%d labels for %d modes", len(columns), len(modes))
	}
	cells, errs := tensor.Cells{Index: make([][]int32, len(modes)), Values: make([]float64, len(columns[0]))}, make([]error, len(modes))
	if err := parallel.For(ctx, len(modes), func(k int) { cells.Index[k], errs[k] = findNodes(modes[k], columns[k]) }); cmp.Or(err, cmp.Or(errs...)) != nil {
		return nil, cmp.Or(err, cmp.Or(errs...))
	}
	if err := f.Fill(ctx, cells); err != nil {
		return nil, err
	}
	for _, step := range f.Rescaling.Undoing(modes) {
		for c, node := range cells.Index[step.Mode] {
			cells.Values[c] = step.Map(int(node), cells.Values[c])
		}
	}
	return cells.Values, nil
}

// checkUnits is [Fit.Check] for a fit that must know the input's units.
func (f *Fit) checkUnits() error {
	switch err := f.Check(); {
	case err != nil:
		return err
	case f.Rescaling.Lost:
		return errors.New("the result has format 1, which did not save how its values were transformed and standardized; fit the data again")
	case f.Network == nil && (f.Core.Values == nil || f.Model.OfNetwork()) || f.Network != nil && len(f.Nodes) != 2:
		return errors.New("the fit lacks its core, or its degrees")
	}
	return f.Rescaling.Check(f.DataModes())
}

func findNodes(mode tensor.Mode, labels []string) ([]int32, error) {
	nodes, places := make([]int32, len(labels)), []int(nil)
	if len(labels) == 1 { // no map is worth making
		places = []int{slices.Index(mode.Labels, labels[0])}
	} else {
		places = store.Places(mode.Labels, labels)
	}
	for c, place := range places {
		if nodes[c] = int32(place); place < 0 {
			return nil, fmt.Errorf("mode %q has no node %q", mode.Name, labels[c])
		}
	}
	return nodes, nil
}

// DataModes returns the modes of the tensor that a sound fit was made from.
func (f *Fit) DataModes() []tensor.Mode {
	modes := slices.Clone(f.Core.Modes)
	for k := range modes {
		if m := f.ModeAt(k); m != nil {
			modes[k].Labels = m.Labels
		}
	}
	return modes
}

// ModeAt returns the result for mode k of the data. It is nil if there is none, as for the layers of a network.
func (f *Fit) ModeAt(k int) *ModeFit {
	switch {
	case f == nil || len(f.Modes) == 0:
	case f.Model.OfNetwork():
		if slices.Contains(f.Nodes, k) {
			return &f.Modes[0]
		}
	case 0 <= k && k < len(f.Modes)+len(f.Nodes)/2:
		return f.byMode()[k]
	}
	return nil
}

// Fill sets the values of the listed cells to the fit, in the units of the cells that were fitted.
func (f *Fit) Fill(ctx context.Context, cells tensor.Cells) (err error) {
	defer parallel.Recover(&err)
	if err := f.Check(); err != nil {
		return err
	}
	if err := (*store.Cells)(&cells).Check(ctx, f.DataModes()); err != nil {
		return err
	}
	if f.Network != nil {
		f.blockmodel().Fill(ctx, cells.Values, cells.Index)
		return ctx.Err()
	}
	// One cell needs one row of each factor.
	index, rows := cells.Index, func(m *ModeFit, _ int) (from, to int) { return 0, len(m.Labels) }
	if len(cells.Values) == 1 {
		index, rows = slices.Repeat([][]int32{{0}}, len(index)), func(_ *ModeFit, k int) (from, to int) { return int(cells.Index[k][0]), int(cells.Index[k][0]) + 1 }
	}
	fitted, err := f.lowRank(rows)
	if err == nil {
		fitted.Fill(ctx, cells.Values, index)
	}
	return cmp.Or(err, ctx.Err())
}

// blockmodel returns the fit of a network.
func (f *Fit) blockmodel() *sbm.Fitted {
	n := f.Network
	b := &sbm.Fitted{
		Shape: (&tensor.Tensor{Modes: f.Core.Modes}).Shape(), Ends: f.Nodes, Labels: f.Modes[0].Communities, ByLayer: f.CommunitiesByLayer(),
		Out: cmp.Or(n.Out, n.Degrees), In: cmp.Or(n.In, n.Degrees), Values: f.Core.Values,
	}
	for _, mean := range n.Means {
		b.Means = append(b.Means, sbm.Mean(mean))
	}
	return b
}

// Fitted returns the tensor that a fit of [Mixed], [Tucker] or [Blocks] predicts, in the units of the cells that were fitted.
func (f *Fit) Fitted() (*tensor.LowRank, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	fitted, err := f.lowRank(func(m *ModeFit, _ int) (from, to int) { return 0, len(m.Labels) })
	return (*tensor.LowRank)(fitted), err
}

// lowRank is [Fit.Fitted] for a run of nodes in each mode.
func (f *Fit) lowRank(rows func(m *ModeFit, k int) (from, to int)) (*store.LowRank, error) {
	if f.Model.OfNetwork() || f.Core.Values == nil {
		return nil, fmt.Errorf("a fit of %s has no tensor of low rank", f.Model)
	}
	fitted := &store.LowRank{Core: f.Core.Values}
	for k, m := range f.byMode() {
		from, to := rows(m, k)
		factor, err := f.factor(m, from, to, m.Scales)
		if err != nil {
			return nil, err
		}
		fitted.Factors = append(fitted.Factors, factor.Dense())
	}
	return fitted, nil
}

// factor returns some of a mode's rows in the fit, with any scales.
func (f *Fit) factor(m *ModeFit, from, to int, scales []float64) (rows kernel.Matrix, err error) {
	part := func(all *mat.Dense) kernel.Matrix { return kernel.From(all).Part(from, 0, to-from, m.Rank) }
	switch {
	case f.Model == BlocksModel && m.Communities != nil:
		rows = partition.Indicators(m.Communities[from:to], m.Rank)
		for i, community := range m.Communities[from:to] {
			if community < 0 {
				linalg.Blank(rows.Row(i))
			}
		}
	case f.sharesAreTheFit() && m.Memberships != nil:
		rows = part(m.Memberships)
	case f.Model == MixedModel:
		toWeights, err := m.weigher()
		if err != nil {
			return rows, err
		}
		return linalg.Dots(parallel.Serial, part(m.Loadings), toWeights), nil
	case f.Model == TuckerModel && m.Loadings != nil:
		return part(m.Loadings), nil
	default:
		return rows, fmt.Errorf("the fit has no rows for mode %q", m.Name)
	}
	if scales != nil {
		rows = linalg.ScaledRows(rows, scales[from:to])
	}
	return rows, nil
}

// sharesAreTheFit is false where they were clipped, as all of format 1 were. Those have no meaning given.
func (f *Fit) sharesAreTheFit() bool {
	return f.Model == MixedModel && f.Method == Auto && f.Modes[0].Shares != ""
}

// byMode returns the result for each mode of the data. Two that are the same
// nodes share one, which stands where the first of them does.
func (f *Fit) byMode() []*ModeFit {
	modes := make([]*ModeFit, len(f.Modes))
	for s := range modes {
		modes[s] = &f.Modes[s]
	}
	if len(f.Nodes) == 2 {
		modes = slices.Insert(modes, f.Nodes[1], modes[f.Nodes[0]])
	}
	return modes
}
