package sbm

import (
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/store"
)

// symmetric makes a layer of the listed cells, with weights of its own. Their unit
// is the largest listed, which keeps powers of the layer in range.
func symmetric(listed store.Layer) layer {
	a := layer{starts: listed.Starts, index: listed.Index, weights: listed.Values}
	if !a.findUnit() {
		a = a.filtered(func(_ int32, w float64) bool { return math.Abs(w) > 0 })
		a.findUnit()
	}
	rounding := 1e-6 * a.unit // of single precision
	switch gap := a.asymmetry(rounding); {
	case gap > rounding:
		return a.plusTransposed()
	case gap > 0: // the mean of the two ways
		a = a.plusTransposed()
		a.unit /= 2
	case a.weights != nil:
		scaled := memory.Make[float64](len(a.weights))
		for c, w := range a.weights {
			scaled[c] = w / a.unit
		}
		a.weights = scaled
	}
	return a
}

// findUnit sets the unit to the largest magnitude, and drops the weights if all
// equal that. It fails if one is zero or missing.
func (a *layer) findUnit() bool {
	if len(a.weights) == 0 {
		a.weights = nil
		return true
	}
	if unit := a.weights[0]; unit > 0 && !slices.ContainsFunc(a.weights, func(w float64) bool { return w != unit }) {
		a.weights, a.unit = nil, unit
		return true
	}
	unit := 0.0
	for _, w := range a.weights {
		if w = math.Abs(w); w > unit {
			unit = w
		} else if !(w > 0) {
			return false
		}
	}
	a.unit = unit
	return true
}

// asymmetry returns the largest gap between a cell and its mirror, or any that
// is above the limit. On its way it notes the loops.
func (a *layer) asymmetry(limit float64) (gap float64) {
	starts, index, weights := a.starts, a.index, a.weights
	unmet := make([]int32, a.size()) // each row's first cell after the diagonal whose mirror is yet to come
	for i := range int32(len(unmet)) {
		cell, end := starts[i], starts[i+1]
		for ; cell < end && index[cell] < i; cell++ {
			j := index[cell]
			twin := unmet[j]
			if unmet[j]++; twin == starts[j+1] || index[twin] != i {
				return math.Inf(1)
			}
			if weights != nil && weights[cell] != weights[twin] {
				if gap = max(gap, math.Abs(weights[cell]-weights[twin])); gap > limit {
					return gap
				}
			}
		}
		if cell < end && index[cell] == i {
			a.loops = true
			cell++
		}
		unmet[i] = cell
	}
	if !slices.Equal(unmet, starts[1:]) {
		return math.Inf(1)
	}
	return gap
}

// plusTransposed returns A + A', with the weights divided by the unit.
func (a *layer) plusTransposed() layer {
	cells := len(a.index)
	out := layer{starts: memory.Make[int32](len(a.starts)), index: memory.Make[int32](2 * cells), unit: a.unit}
	if a.weights != nil {
		out.weights = memory.Make[float64](2 * cells)
	}
	// A' goes to the second half of the result, where the merged rows never catch up with it.
	a.transposeInto(&out, int32(cells))
	index, end := out.index, int32(0)
	p, q := int32(0), int32(cells)
	for i := 1; i < len(a.starts); i++ {
		for pEnd, qEnd := a.starts[i], out.starts[i]; p < pEnd || q < qEnd; end++ {
			switch {
			case p == pEnd || q < qEnd && index[q] < a.index[p]:
				if index[end] = index[q]; a.weights != nil {
					out.weights[end] = out.weights[q] / a.unit
				}
				q++
			case q == qEnd || a.index[p] < index[q]:
				if index[end] = a.index[p]; a.weights != nil {
					out.weights[end] = a.weights[p] / a.unit
				}
				p++
			default:
				index[end], out.loops = index[q], out.loops || index[q] == int32(i-1)
				if a.weights != nil {
					out.weights[end] = a.weights[p]/a.unit + out.weights[q]/a.unit
				} else {
					out.double(end)
				}
				p, q = p+1, q+1
			}
		}
		out.starts[i] = end
	}
	if out.index = index[:end]; out.weights != nil {
		out.weights = out.weights[:end]
	}
	return out
}

// double makes the weight of a cell 2, where all were 1.
func (a *layer) double(cell int32) {
	if a.weights == nil {
		a.weights = slices.Repeat([]float64{1}, len(a.index))
	}
	a.weights[cell] = 2
}

// transposeInto is a counting sort of the cells by column, into those of out from the first on.
func (a *layer) transposeInto(out *layer, first int32) {
	ends := out.starts[1:]
	for _, j := range a.index {
		ends[j]++
	}
	for j, cells := range ends { // each row ends at its start, until it is filled
		ends[j], first = first, first+cells
	}
	for i := range ends {
		others, weights := a.row(i)
		for c, j := range others {
			cell := ends[j]
			if ends[j], out.index[cell] = cell+1, int32(i); weights != nil {
				out.weights[cell] = weights[c]
			}
		}
	}
}
