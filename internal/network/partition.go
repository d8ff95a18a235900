package network

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kmeans"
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

// Sizes counts the nodes in each community.
func (z *Partition) Sizes() []int {
	sizes := make([]int, z.K)
	for _, label := range z.Labels {
		sizes[label]++
	}
	return sizes
}

// Full reports whether each community has a node.
func (z *Partition) Full() bool { return !slices.Contains(z.Sizes(), 0) }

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

// Cluster is the k-means that ends DC-MASE. The confidence is that under round
// Gaussian clusters with one variance.
func (e Embedding) Cluster(ctx context.Context, seed uint64) (Partition, error) {
	points := e.Vectors
	// The authors' code restarts 100 times. Many points leave few local optima.
	restarts := min(max(250_000/points.Rows, 20), 100)
	found, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: points.Cols, Restarts: restarts, Seed: seed})
	if err != nil {
		return Partition{}, err
	}
	z := Partition{K: points.Cols, Labels: found.Labels, Confidence: make([]float64, points.Rows), Converged: e.Converged}
	variance := max(found.Loss/float64(len(points.Data)), 1e-100)
	odds, gap := make([]float64, points.Cols), make([]float64, points.Cols)
	for i, label := range z.Labels {
		for c := range odds {
			floats.SubTo(gap, points.Row(i), found.Centres.Row(c))
			odds[c] = -floats.Dot(gap, gap) / (2 * variance)
		}
		softmax(odds)
		z.Confidence[i] = odds[label]
	}
	return z, nil
}

// NumberBySize renames the communities by falling size, and then by their first node.
func (z *Partition) NumberBySize() {
	k := z.K
	sizes, first, order := z.Sizes(), make([]int, k), make([]int, k)
	for i, label := range slices.Backward(z.Labels) {
		first[label] = i
	}
	for c := range order {
		order[c] = c
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(sizes[b]-sizes[a], first[a]-first[b]) })
	names := make([]int, k)
	for name, c := range order {
		names[c] = name
	}
	for i, label := range z.Labels {
		z.Labels[i] = names[label]
	}
}
