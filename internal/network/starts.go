package network

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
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
		{"the normalised sum", g.embedNormalisedSum},
		{"the normalised sum's attractions", g.embedAttractions},
		{"the sum of squared layers", g.embedSquares},
	}
	var starts []Partition
	for _, e := range embeddings {
		s.Progress(fmt.Sprintf("finding %d communities in %s", s.K, e.name))
		labels, err := staged(ctx, g.Network, s, e.name, func() ([]int, error) {
			points := joint.Vectors
			if e.embed != nil {
				points = e.embed(ctx, s.Rough(), guess)
				ontoSphere(points)
			}
			clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: s.K, Restarts: restarts, Seed: s.Seed})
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

// multiplySum sets c to the sum of the layers times v.
func (g *Network) multiplySum(ctx context.Context, c *Matrix, v Matrix) {
	c.ResetAligned(v.Rows, v.Cols)
	layers, _ := g.own()
	eachRun(ctx, v.Rows, g.cells(), func(from, to int) {
		for l := range layers {
			layers[l].addProduct(rows(*c, from, to), from, v)
		}
	})
	team.Sum(g.team, c.Data)
}

func (g *Counts) embedSum(ctx context.Context, s Search, guess Matrix) Matrix {
	return g.embedDominant(ctx, s, guess, func(c *Matrix, v Matrix) { g.multiplySum(ctx, c, v) })
}

func (g *Counts) embedNormalisedSum(ctx context.Context, s Search, guess Matrix) Matrix {
	return g.embedDominant(ctx, s, guess, g.normalisedSum(ctx))
}

// embedAttractions leaves out the negative eigenvalues. In a very sparse network,
// or a full one with an empty diagonal, they are large and say nothing.
func (g *Counts) embedAttractions(ctx context.Context, s Search, guess Matrix) Matrix {
	return new(workspace).leading(ctx, g.size(), s, guess, g.normalisedSum(ctx)).Vectors.Transposed()
}

func (g *Counts) normalisedSum(ctx context.Context) operator {
	scales := regularised(g.degrees())
	var scaled Matrix
	return func(c *Matrix, v Matrix) {
		scaled.ResetAligned(v.Rows, v.Cols)
		scaleRows(scaled, scales, v)
		g.multiplySum(ctx, c, scaled)
		scaleRows(*c, scales, *c)
	}
}

func (g *Counts) embedDominant(ctx context.Context, s Search, guess Matrix, apply operator) Matrix {
	vectors, roots, _ := new(workspace).dominant(ctx, g.size(), s, guess, apply)
	for i := range vectors.Rows {
		floats.Mul(vectors.Row(i), roots)
	}
	return vectors
}

// regularised returns (d + mean d)^(-1/2). The mean keeps the eigenvectors off
// the nodes of low degree.
func regularised(degrees []float64) []float64 {
	mean, scales := sum(degrees)/float64(len(degrees)), make([]float64, len(degrees))
	for i, d := range degrees {
		if mean > 0 {
			scales[i] = 1 / math.Sqrt(d+mean)
		}
	}
	return scales
}

// scaleRows sets c to diag(scales) v.
func scaleRows(c Matrix, scales []float64, v Matrix) {
	for i, scale := range scales {
		out := c.Row(i)
		for j, x := range v.Row(i) {
			out[j] = scale * x
		}
	}
}

// embedSquares takes the leading eigenvectors of the sum of the layers' squared
// excesses, less its diagonal. The excesses lack the degrees' direction, so
// K - 1 vectors are enough.
func (g *Counts) embedSquares(ctx context.Context, s Search, guess Matrix) Matrix {
	layers, _ := g.own()
	excesses, diagonal := make([]excess, len(layers)), make([]float64, g.size())
	_ = parallel.Ordered(ctx, len(layers),
		func(squares *[]float64, l int) {
			excesses[l] = newExcess(&layers[l])
			*squares = excesses[l].rowSquares(ctx)
		},
		func(squares *[]float64, _ int) { floats.Sub(diagonal, *squares) })
	s.K--
	return new(workspace).leading(ctx, g.size(), s, guess, func(c *Matrix, v Matrix) {
		c.ResetAligned(v.Rows, v.Cols)
		scaleRows(*c, diagonal, v)
		_ = parallel.Ordered(ctx, len(excesses),
			func(w *[2]Matrix, l int) {
				w[0].ResetAligned(v.Rows, v.Cols)
				copy(w[0].Data, v.Data)
				excesses[l].multiply(ctx, &w[1], w[0])
				excesses[l].multiply(ctx, &w[0], w[1])
			},
			func(w *[2]Matrix, _ int) { floats.Add(c.Data, w[0].Data) })
		team.Sum(g.team, c.Data)
	}).Vectors.Transposed()
}

// An excess is S (A - u u') S: a layer less what its degrees d predict, with
// u = d / sqrt(sum d), between the regularised scales S.
type excess struct {
	*layer
	u, scales []float64
}

func newExcess(a *layer) excess {
	degrees := a.degrees()
	e := excess{a, degrees, regularised(degrees)}
	if volume := sum(degrees); volume > 0 {
		floats.Scale(1/math.Sqrt(volume), e.u)
	}
	return e
}

// multiply sets c to the excess times v, which it overwrites.
func (e *excess) multiply(ctx context.Context, c *Matrix, v Matrix) {
	scaleRows(v, e.scales, v)
	along := kernel.NewMatrix(1, v.Cols)
	kernel.Mul(along, kernel.Over(e.u, 1, v.Rows), v.Tile())
	e.layer.multiply(ctx, c, v)
	for i, scale := range e.scales {
		row, u := c.Row(i), e.u[i]
		for j, x := range along.Data {
			row[j] = scale * (row[j] - u*x)
		}
	}
}

// rowSquares returns the diagonal of the excess squared.
func (e *excess) rowSquares(ctx context.Context) []float64 {
	squares, predicted := make([]float64, e.size()), 0.0
	for j, scale := range e.scales {
		predicted += (scale * e.u[j]) * (scale * e.u[j])
	}
	eachRun(ctx, e.size(), len(e.index), func(from, to int) {
		for i := from; i < to; i++ {
			others, weights := e.row(i)
			u := e.u[i]
			total := u * u * predicted
			for c, j := range others {
				total += weights[c] * (weights[c] - 2*u*e.u[j]) * e.scales[j] * e.scales[j]
			}
			squares[i] = total * e.scales[i] * e.scales[i]
		}
	})
	return squares
}
