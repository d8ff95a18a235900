// Package kmeans groups points by Lloyd's algorithm, from the best of several
// k-means++ seedings.
package kmeans

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

const (
	defaultRestarts = 20
	// samplePerCluster bounds the points on which the restarts compete.
	samplePerCluster = 500
)

// A Problem asks for K clusters.
type Problem struct {
	K        int
	Restarts int // 0 for the default
	Seed     uint64
	// Initial keeps the centres that a sample gives, and only labels the other points.
	Initial bool
}

// A Partition puts each point in a cluster.
type Partition struct {
	// Labels holds each point's cluster. A cluster is empty only if there are
	// fewer than K distinct points.
	Labels []int
	// Centres has a row for each cluster.
	Centres kernel.Matrix
	// Loss is the sum of the squared distances from the points to their centres.
	Loss float64
}

// Cluster partitions the rows of points, which must be finite and at least one.
// Where they are many, the restarts compete on a sample, and only the winner
// goes on to see them all.
func Cluster(ctx context.Context, points kernel.Matrix, p Problem) (Partition, error) {
	all, mean := centred(points)
	few := all
	if size := samplePerCluster * p.K; points.Rows > 2*size {
		few = all.sample(size, rand.New(rand.NewPCG(p.Seed, 0)))
	}
	tries := make([]Partition, cmp.Or(p.Restarts, defaultRestarts))
	err := parallel.For(ctx, len(tries), func(try int) {
		tries[try] = few.lloyd(ctx, few.seed(ctx, p.K, rand.New(rand.NewPCG(p.Seed, uint64(try)+1))), maxSteps)
	})
	if err != nil {
		return Partition{}, err
	}
	best := slices.MinFunc(tries, func(a, b Partition) int { return cmp.Compare(a.Loss, b.Loss) })
	switch {
	case few == all:
	case p.Initial:
		best = all.lloyd(ctx, best.Centres, 1)
	default:
		best = all.lloyd(ctx, best.Centres, maxSteps)
	}
	for c := range p.K {
		for j, m := range mean {
			best.Centres.Row(c)[j] += m
		}
	}
	return best, ctx.Err()
}
