package sbm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// A Partition puts each node in one community.
type Partition struct {
	K      int
	Labels []int
	// Confidence holds the probability of each node's community.
	Confidence []float64
	Steps      int
	Converged  bool
	Vacant     bool // some community has no node
	// Gain is the log likelihood of the edges beyond that of one community, and Cost the information in the labels.
	Gain, Cost float64
	// Fits holds the log likelihood of each node's edges.
	Fits []float64
}

// evidence is a lower bound on the log Bayes factor against one community. A partition that lacks a community has none.
func (z *Partition) evidence() float64 {
	if z.Vacant {
		return math.Inf(-1)
	}
	return z.Gain - z.Cost
}

// beats reports whether z is more likely, by more than rounding.
func (z *Partition) beats(other *Partition) bool {
	return other.Labels == nil || other.Vacant && !z.Vacant || z.evidence()-1e-9*(1+math.Abs(z.evidence())) > other.evidence()
}

// takeLikeliest gives each node its most likely community, on the old memory of z.
// It reports whether each community has a node.
func (z *Partition) takeLikeliest(ctx context.Context, p Matrix) bool {
	if z.K = p.Cols; z.Labels == nil {
		z.Labels, z.Confidence = make([]int, p.Rows), make([]float64, p.Rows)
	}
	return !slices.Contains(sumRuns(ctx, p.Rows, len(p.Data), z.K, func(_ *none, sizes []float64, from, to int) {
		for i := from; i < to; i++ {
			// Probabilities order as their bits do, and integers compare without a branch.
			label, most := 0, uint64(0)
			for c, chance := range p.Row(i) {
				if bits := math.Float64bits(chance); bits > most {
					label, most = c, bits
				}
			}
			z.Labels[i], z.Confidence[i], sizes[label] = label, math.Float64frombits(most), 1
		}
	}), 0)
}

// within returns, for each community of z, the one of other that has most of its nodes.
func (z *Partition) within(other *Partition) []int {
	hosts := make([]int, z.K)
	var shared rowSum
	for c, members := range newGrouping(z.Labels, z.K).members {
		shared.reset(other.K)
		for _, i := range members {
			shared.add(int32(other.Labels[i]), 1)
		}
		hosts[c] = shared.largest()
	}
	return hosts
}

// halved divides every community at random.
func (z *Partition) halved(random *rand.Rand) Partition {
	halves := make([]int, len(z.Labels))
	for i, label := range z.Labels {
		halves[i] = label + z.K*random.IntN(2)
	}
	return Partition{K: 2 * z.K, Labels: halves}
}

// composed returns the labels of the groups that some labels name.
func composed(labels, ofGroups []int) []int {
	out := make([]int, len(labels))
	for i, label := range labels {
		out[i] = ofGroups[label]
	}
	return out
}

// renumber closes the gaps in some labels, and returns their number.
func renumber(labels []int) (k int) {
	names := make([]int, slices.Max(labels)+1) // from 1
	for i, label := range labels {
		if names[label] == 0 {
			k++
			names[label] = k
		}
		labels[i] = names[label] - 1
	}
	return k
}

// common returns the labels that part two nodes if either of these does. The other may be nil.
func common(labels, other []int) []int {
	names := map[[2]int]int{}
	for i := range other {
		pair := [2]int{labels[i], other[i]}
		if _, known := names[pair]; !known {
			names[pair] = len(names)
		}
		labels[i] = names[pair]
	}
	return labels
}
