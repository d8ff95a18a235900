package sbm

import (
	"context"
	"fmt"

	"github.com/tenmix/tenmix/internal/kmeans"
)

// The starts that a shortcut may take too.
const (
	normalisedSum = "the normalised sum"
	squaredLayers = "the sum of squared layers"
)

// starts returns rough partitions into s.K communities, the first from joint.
// Sums pool weak layers that agree; the squares pool layers that disagree on who
// attracts whom.
func (g *Counts) starts(ctx context.Context, s Search, joint Embedding) ([]Partition, error) {
	const restarts = 10
	guess := blurred(joint.Vectors, s.Seed)
	embeddings := []struct {
		name  string
		embed func(ctx context.Context, s Search, guess Matrix) Matrix
	}{
		{"DC-MASE", nil},
		{"the sum of layers", g.embedSum},
		{normalisedSum, g.embedNormalisedSum},
		{"the normalised sum's attractions", g.embedAttractions},
		{squaredLayers, g.embedSquares},
	}
	var starts []Partition
	for _, e := range embeddings {
		s.Progress(fmt.Sprintf("finding %d communities in %s", s.K, e.name))
		labels, err := staged(ctx, g.Network, s, e.name, func() ([]int, error) {
			points := joint.Vectors
			if e.embed != nil {
				points = e.embed(ctx, s.Initial(), guess)
				ontoSphere(ctx, points)
			}
			clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: s.K, Restarts: restarts, Seed: s.Seed, Initial: true})
			if err != nil {
				return nil, err
			}
			return clusters.Labels, nil
		})
		if err != nil {
			return nil, err
		}
		if starts = append(starts, Partition{K: s.K, Labels: labels, Start: e.name}); s.K == 1 {
			break
		}
	}
	return starts, nil
}

func (g *Counts) embedSum(ctx context.Context, s Search, guess Matrix) Matrix {
	return g.embedDominant(ctx, s, guess, g.summed(ctx))
}

func (g *Counts) embedNormalisedSum(ctx context.Context, s Search, guess Matrix) Matrix {
	return g.embedDominant(ctx, s, guess, g.normalised(ctx))
}

// embedAttractions leaves out the negative eigenvalues. In a very sparse network,
// or a full one with an empty diagonal, they are large and say nothing.
func (g *Counts) embedAttractions(ctx context.Context, s Search, guess Matrix) Matrix {
	return new(workspace).leading(ctx, g.size(), s, guess, g.normalised(ctx)).Vectors.Transposed()
}

func (g *Counts) embedSquares(ctx context.Context, s Search, guess Matrix) Matrix {
	s.K--
	squared, _ := g.squared(ctx)
	return new(workspace).leading(ctx, g.size(), s, guess, squared).Vectors.Transposed()
}

func (g *Counts) embedDominant(ctx context.Context, s Search, guess Matrix, apply operator) Matrix {
	vectors, roots, _ := new(workspace).dominant(ctx, g.size(), s, guess, apply)
	scaleColumns(vectors, roots)
	return vectors
}
