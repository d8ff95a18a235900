package sbm

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/linalg"
)

// An operator sets c to a square matrix times v. Both have a row for each node.
// Its maker leaves it to the caller to check ctx.
type operator func(c *Matrix, v Matrix)

// summed is the sum of the layers.
func (g *Counts) summed(ctx context.Context) operator {
	return func(c *Matrix, v Matrix) { g.pool.multiply(ctx, c, v) }
}

// normalised is the sum between the regularised scales.
func (g *Counts) normalised(ctx context.Context) operator {
	scales := regularised(g.degrees)
	var scaled Matrix
	scale := func(c, v Matrix) {
		eachRun(ctx, v.Rows, len(v.Data), func(from, to int) { linalg.ScaleRows(rows(c, from, to), scales[from:to], rows(v, from, to)) })
	}
	return func(c *Matrix, v Matrix) {
		resize(&scaled, v.Rows, v.Cols)
		scale(scaled, v)
		g.pool.multiply(ctx, c, scaled)
		scale(*c, *c)
	}
}

// walk is the normalised sum with both scales on the left, which changes its
// eigenvectors only in the lengths of their rows. It has the loops that the
// degrees predict: without them, the noise of a full network is not centred on 0.
func (g *Counts) walk(ctx context.Context) operator {
	volume := linalg.Sum(g.degrees)
	mean := volume / float64(g.size())
	return func(c *Matrix, v Matrix) {
		g.pool.multiply(ctx, c, v)
		eachRun(ctx, v.Rows, len(v.Data), func(from, to int) {
			for i := from; i < to; i++ {
				d, in, out := g.degrees[i], v.Row(i), c.Row(i)
				scale, loop := 1/(d+mean), d*d/volume
				for j, x := range in {
					out[j] = scale * (out[j] + loop*x)
				}
			}
		})
	}
}

// regularised returns (d + mean d)^(-1/2). The mean keeps the eigenvectors off
// the nodes of low degree.
func regularised(degrees []float64) []float64 {
	mean, scales := linalg.Sum(degrees)/float64(len(degrees)), make([]float64, len(degrees))
	for i, d := range degrees {
		if mean > 0 {
			scales[i] = 1 / math.Sqrt(d+mean)
		}
	}
	return scales
}
