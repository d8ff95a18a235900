package sbm

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/store"
)

// Fitted is a blockmodel as its result holds it.
type Fitted struct {
	Shape  []int // of the core
	Ends   []int // its two modes that are communities
	Labels []int
	// ByLayer holds those of each layer, where -1 leaves a node its own.
	ByLayer [][]int
	Out, In *mat.Dense // relative degrees, by node and layer
	// Values holds the core, or else Means those of its values that are not 0.
	Values []float64
	Means  []Mean
}

// layer returns the number of a cell's layer.
func (b *Fitted) layer(at []int) (l int) {
	for k, i := range at {
		if !slices.Contains(b.Ends, k) {
			l = l*b.Shape[k] + i
		}
	}
	return l
}

func (b *Fitted) label(layer, i int) int {
	if own := b.ByLayer[layer][i]; own >= 0 {
		return own
	}
	return b.Labels[i]
}

func (b *Fitted) mean(block []int) float64 {
	cell := 0
	for k, i := range block {
		cell = cell*b.Shape[k] + i
	}
	if b.Values != nil {
		return b.Values[cell]
	}
	if place, found := slices.BinarySearchFunc(b.Means, cell, func(m Mean, cell int) int { return m.Cell - cell }); found {
		return b.Means[place].Value
	}
	return 0
}

// Fill sets the listed cells to their expected weights. That of a node without a community is NaN.
func (b *Fitted) Fill(ctx context.Context, values []float64, index [][]int32) {
	parallel.Shares(ctx, len(values), 1+len(values)>>14, func(_, from, to int) {
		at := make([]int, len(index))
		for c := from; c < to; c++ {
			for k := range at {
				at[k] = int(index[k][c])
			}
			i, j, l := at[b.Ends[0]], at[b.Ends[1]], b.layer(at)
			if at[b.Ends[0]], at[b.Ends[1]], values[c] = b.label(l, i), b.label(l, j), math.NaN(); min(b.Labels[i], b.Labels[j]) >= 0 {
				values[c] = b.Out.At(i, l) * b.In.At(j, l) * b.mean(at)
			}
		}
	})
}

// blocks yields the index and the mean of each block that is not 0.
func (b *Fitted) blocks() iter.Seq2[[]int, float64] {
	return func(yield func([]int, float64) bool) {
		at, strides := make([]int, len(b.Shape)), dims.Strides(b.Shape)
		offer := func(cell int, v float64) bool {
			for k, size := range b.Shape {
				at[k] = cell / strides[k] % size
			}
			return !(math.Abs(v) > 0) || yield(at, v)
		}
		for cell, v := range b.Values {
			if !offer(cell, v) {
				return
			}
		}
		for _, m := range b.Means {
			if !offer(m.Cell, m.Value) {
				return
			}
		}
	}
}

// A tie is a kind of edge that a node can have: at which of its ends, in which layer, of which sign, and with which community.
type tie struct {
	end, layer, community int
	negative              bool
}

// A bent is how much of its weight a community gives to one kind of edge.
type bent struct {
	community int
	weight    float64
}

// Scores returns the log-likelihood of each new node in each community, given its degrees: that of its
// edges' multinomial law. ends holds, for each end of an edge, the cells that have a new node there and an old one at the other.
// The row of a node without edges is NaN.
func (b *Fitted) Scores(ends [2]*store.Tensor) kernel.Matrix {
	const rare = 1e-3 // the chance of a kind of edge that a community was not seen to have, times the communities
	k := b.Shape[b.Ends[0]]
	sizes, bents, totals := partition.Sizes(b.Labels, k), map[tie][]bent{}, map[tie]float64{}
	for at, mean := range b.blocks() {
		for end := range 2 {
			own, t := at[b.Ends[end]], tie{end, b.layer(at), at[b.Ends[1-end]], mean < 0}
			weight := math.Abs(mean) * float64(sizes[t.community])
			bents[t], totals[tie{end, t.layer, own, false}] = append(bents[t], bent{own, weight}), totals[tie{end, t.layer, own, false}]+weight
		}
	}
	scores := kernel.NewMatrix(len(ends[0].Modes[b.Ends[0]].Labels), k)
	edges, counts := make([]float64, scores.Rows), make([]float64, scores.Rows)
	for end, x := range ends {
		for at, w := range x.Stored() {
			i, t := at[b.Ends[end]], tie{end, b.layer(at), b.label(b.layer(at), at[b.Ends[1-end]]), w < 0}
			if !(math.Abs(w) > 0) || t.community < 0 {
				continue
			}
			w = math.Sqrt(math.Abs(w)) // heavy edges come in bursts
			edges[i], counts[i] = edges[i]+w, counts[i]+w*w
			for _, c := range bents[t] {
				scores.Row(i)[c.community] += w * math.Log1p(c.weight/totals[tie{end, t.layer, c.community, false}]*float64(k)/rare)
			}
		}
	}
	for i := range scores.Rows {
		if floats.Scale(edges[i]/counts[i], scores.Row(i)); b.Out == b.In { // each edge came twice
			floats.Scale(0.5, scores.Row(i))
		}
		for c, size := range sizes {
			scores.Row(i)[c] += math.Log(float64(size))
		}
	}
	return scores
}
