package sbm

import (
	"context"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/partition"
)

// mostLoadings bounds the columns of an embedding that is only for drawing.
const mostLoadings = 32

// Embed places each node by how much its edges are like those of each community, and returns
// the principal axes of those directions. Of too many communities, several share a column.
func (c *Counts) Embed(ctx context.Context, z Partition) (Embedding, error) {
	m, k := model{Counts: c}, min(z.K, mostLoadings)
	columns := partition.Identity(z.K)
	for community := range columns {
		columns[community] %= k
	}
	m.assign(ctx, Partition{K: k, Labels: composed(z.Labels, columns)})
	likeness, lift := kernel.NewMatrix(c.nodes, k), m.lift.Transposed()
	eachRun(ctx, c.nodes, len(m.reach.Data), func(from, to int) {
		kernel.Mul(rows(likeness, from, to), rows(m.reach, from, to), lift.Tile())
	})
	ontoSphere(ctx, likeness)
	vectors, values, err := linalg.Leading(ctx, likeness, linalg.Subspace{Rank: k})
	return Embedding{vectors, values, true}, err
}

// First returns at most k of the axes.
func (e Embedding) First(k int) Embedding {
	if k < e.Vectors.Cols {
		e.Vectors, e.Values = rows(e.Vectors.Transposed(), 0, k).Transposed(), e.Values[:k]
	}
	return e
}
