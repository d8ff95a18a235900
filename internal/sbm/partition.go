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
	// Start names where the likelihood's steps began; Steps counts them.
	Start     string
	Steps     int
	Converged bool
	// Likelihood is the lower bound on its logarithm at the last step.
	Likelihood float64
	confirmed  bool // another start led here too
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

// agrees reports whether two partitions differ in their names, and in at most one node of 200.
func (z *Partition) agrees(other Partition) bool {
	k := z.K
	both, shared := make([]int, k*k), 0
	for i, label := range z.Labels {
		both[label*k+other.Labels[i]]++
	}
	for a := range k {
		shared += slices.Max(both[a*k:][:k])
	}
	return 200*(len(z.Labels)-shared) <= len(z.Labels)
}

// beats reports whether z is more likely, by more than rounding.
func (z *Partition) beats(other *Partition) bool {
	return z.Likelihood-1e-9*(1+math.Abs(z.Likelihood)) > other.Likelihood
}

// halved divides every community at random.
func (z *Partition) halved(random *rand.Rand) Partition {
	halves := make([]int, len(z.Labels))
	for i, label := range z.Labels {
		halves[i] = label + z.K*random.IntN(2)
	}
	return Partition{K: 2 * z.K, Labels: halves}
}
