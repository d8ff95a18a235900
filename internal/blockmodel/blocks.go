package blockmodel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/partition"
)

// Blocks are the communities of one set of nodes, and the probability of each node's.
type Blocks struct {
	Count      int
	Labels     []int
	Confidence []float64
	Dispersion float64 // that the confidence allows for
}

// Assign sets each node's confidence from its log-likelihood in each block, which is its
// score over the dispersion. If it may, it moves the node to its likeliest block, but leaves
// none empty. It overwrites the scores, and reports whether any node moved.
func (b *Blocks) Assign(scores kernel.Matrix, dispersion float64, move bool) (moved bool) {
	sizes := partition.Sizes(b.Labels, b.Count)
	b.Confidence, b.Dispersion = slices.Repeat([]float64{math.NaN()}, len(b.Labels)), dispersion
	for i, label := range b.Labels {
		if label < 0 {
			continue
		}
		row := scores.Row(i)
		best := floats.MaxIdx(row)
		if move && sizes[label] > 1 && row[best]-row[label] > 1e-12*math.Abs(row[best]) {
			sizes[label], sizes[best] = sizes[label]-1, sizes[best]+1
			b.Labels[i], moved = best, true
		}
		floats.AddConst(-row[best], row)
		floats.Scale(1/dispersion, row)
		partition.Softmax(row)
		b.Confidence[i] = row[b.Labels[i]]
	}
	return moved
}
