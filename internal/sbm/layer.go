package sbm

import (
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/store"
)

// A layer is the edges of one kind or time. Its rows have rising columns.
type layer struct {
	// out has a row for each source, and in for each target. Without direction they are one matrix.
	out, in *sparse
	missing *sparse // marks the unknown cells off the diagonal; nil if there is none
	unit    float64 // what a weight of 1 stands for
}

func (a layer) directed() bool { return a.out != a.in }

func (a layer) signed() bool {
	return slices.ContainsFunc(a.out.weights, func(w float64) bool { return w < 0 })
}

// with returns the layer with other edges.
func (a layer) with(out *sparse) layer {
	in := out
	if a.directed() {
		in = out.transposed()
	}
	return layer{out, in, a.missing, a.unit}
}

// filled returns the layer with a mean added in each missing cell.
func (a layer) filled(mean func(i, j int32) float64) layer {
	missing := a.missing
	if a.missing = nil; missing == nil {
		return a
	}
	return a.with(zipped(a.out, missing, func(i, j int32, w, unknown float64) float64 { return w + unknown*mean(i, j) }))
}

func (a layer) withoutLoops() layer {
	if a.out.loops() == 0 {
		return a
	}
	return a.with(a.out.mapped(func(i, j int32, w float64) float64 { return when(i != j, w) }))
}

// bySign returns the positive edges, and then any negative ones, with f of each magnitude. f(1) must be 1 if all are 1.
func (a layer) bySign(f func(magnitude float64) float64) []layer {
	if len(a.out.weights) == 0 {
		return []layer{a}
	}
	part := func(sign float64) layer {
		return a.with(a.out.mapped(func(_, _ int32, w float64) float64 {
			if w*sign <= 0 {
				return 0
			}
			return f(w * sign)
		}))
	}
	if a.signed() {
		return []layer{part(1), part(-1)}
	}
	return []layer{part(1)}
}

// among returns the layer on the given nodes.
func (a layer) among(nodes []int32) layer {
	if len(nodes) == a.out.size() {
		return a
	}
	if a.missing != nil {
		a.missing = a.missing.among(nodes)
	}
	return a.with(a.out.among(nodes))
}

// degrees returns the sums of the magnitudes that leave and that reach each node.
// A node's missing cells count as the mean of its others.
func (a layer) degrees() (out, in []float64) {
	complete := func(edges, missing *sparse) []float64 {
		degrees := edges.degrees()
		if missing != nil {
			others := float64(len(degrees) - 1)
			for i, unknown := range missing.degrees() {
				degrees[i] *= others / max(1, others-unknown)
			}
		}
		return degrees
	}
	if out = complete(a.out, a.missing); !a.directed() {
		return out, out
	} else if a.missing == nil {
		return out, complete(a.in, nil)
	}
	return out, complete(a.in, a.missing.transposed())
}

// A listing is a layer as it was given, with NaN in its missing cells.
type listing struct {
	cells, mirrored *sparse
	undirected      *sparse // A + A', or A if that is symmetric. A cell that is known one way is known.
	unit            float64 // the largest magnitude, which keeps powers of the layer in range
	mutual          bool    // some pair of nodes has an edge both ways
	symmetric       bool    // no cell differs from its mirror image, where both are known
}

func newListing(listed store.Layer) listing {
	a, even := listing{cells: &sparse{starts: listed.Starts, index: listed.Index}, symmetric: true}, true
	for _, w := range listed.Values {
		if even = even && w == listed.Values[0] && w > 0; math.Abs(w) > a.unit {
			a.unit = math.Abs(w)
		}
	}
	if !even {
		a.cells.weights = listed.Values
		a.cells = a.cells.mapped(func(_, _ int32, w float64) float64 { return w / max(a.unit, math.SmallestNonzeroFloat64) })
	}
	if a.mirrored = a.cells.transposed(); a.cells.equals(a.mirrored) { // and so none is NaN
		a.mirrored, a.undirected, a.mutual = a.cells, a.cells, len(a.cells.index) > a.cells.loops()
		return a
	}
	a.undirected = zipped(a.cells, a.mirrored, func(i, j int32, x, y float64) float64 {
		const rounding = 1e-6 // of single precision
		a.symmetric = a.symmetric && !(math.Abs(x-y) > rounding)
		switch {
		case x == 0 || y == 0:
		case math.IsNaN(x) || math.IsNaN(y):
			return meanOfKnown(x, y)
		case i != j:
			a.mutual = true
		}
		return x + y
	})
	if a.symmetric {
		a.undirected = zipped(a.cells, a.mirrored, func(_, _ int32, x, y float64) float64 { return meanOfKnown(x, y) })
	}
	return a
}

func meanOfKnown(x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	}
	return (x + y) / 2
}

// layer sets the missing cells apart.
func (a listing) layer(keepDirection bool) layer {
	out := layer{out: a.cells, in: a.mirrored, unit: a.unit}
	if a.symmetric || !keepDirection {
		out.out, out.in = a.undirected, a.undirected
	}
	if !slices.ContainsFunc(out.out.weights, math.IsNaN) {
		return out
	}
	missing := out.out.mapped(func(i, j int32, w float64) float64 { return when(i != j && math.IsNaN(w), 1) })
	if len(missing.index) > 0 {
		out.missing = missing
	}
	return out.with(out.out.mapped(func(_, _ int32, w float64) float64 { return when(!math.IsNaN(w), w) }))
}

// when returns w if the condition holds, and otherwise 0.
func when(condition bool, w float64) float64 {
	if condition {
		return w
	}
	return 0
}
