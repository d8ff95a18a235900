package sbm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/kmeans"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
)

// An embedder gives each node s.K coordinates, the strongest first. It leaves it to the caller to check ctx.
type embedder func(ctx context.Context, s Search) Matrix

// embedders returns the spectral starts, the cheapest first. The sum pools weak layers
// that agree; the squares pool layers, signs and directions that disagree on who attracts whom.
func (c *Counts) embedders() (all []embedder) {
	if len(c.pool.index) > 0 {
		all = append(all, c.embedAttractions)
	}
	if len(c.views) > 1 || all == nil {
		all = append(all, c.embedSquares)
	}
	if len(c.pool.index) > 0 {
		all = append(all, c.embedSum)
	}
	if c.balances != nil {
		all = append(all, c.balances.embed)
	}
	return all
}

// clustered is k-means on the directions of the points in their first k - 1 coordinates.
func clustered(ctx context.Context, points Matrix, k int, seed uint64) (Partition, error) {
	const restarts = 4
	directions := kernel.NewMatrix(points.Rows, min(max(k-1, 1), points.Cols))
	for i := range points.Rows {
		copy(directions.Row(i), points.Row(i))
	}
	ontoSphere(ctx, directions)
	clusters, err := kmeans.Cluster(ctx, directions, kmeans.Problem{K: k, Restarts: restarts, Seed: seed, Initial: true})
	return Partition{K: k, Labels: clusters.Labels}, err
}

// embedAttractions leaves out the negative eigenvalues of the sum. In a very sparse network they are large and say nothing.
func (c *Counts) embedAttractions(ctx context.Context, s Search) Matrix {
	return leadingPoints(ctx, c.nodes, s, c.summed(ctx))
}

func (c *Counts) embedSum(ctx context.Context, s Search) Matrix {
	vectors, roots, _ := new(workspace).dominant(ctx, c.nodes, s, Matrix{}, c.summed(ctx))
	linalg.ScaleColumns(vectors, roots)
	return vectors
}

func (c *Counts) embedSquares(ctx context.Context, s Search) Matrix {
	return leadingPoints(ctx, c.nodes, s, c.squared(ctx))
}

// leadingPoints returns eigenvectors as columns, each times the root of its value.
func leadingPoints(ctx context.Context, n int, s Search, apply operator) Matrix {
	solver := new(workspace).leading(ctx, n, s, Matrix{}, apply)
	for j, value := range solver.Values {
		floats.Scale(math.Sqrt(math.Abs(value)), solver.Vectors.Row(j))
	}
	return solver.Vectors.Transposed()
}

// summed is the excess of the sum of the layers.
func (c *Counts) summed(ctx context.Context) operator {
	degrees := c.pool.degrees()
	e := newExcess(c.pool, degrees, degrees)
	var scaled Matrix
	return func(out *Matrix, v Matrix) { e.multiply(ctx, out, v, &scaled) }
}

// squared is the sum over the views of E E', for their excesses E, less its diagonal.
func (c *Counts) squared(ctx context.Context) operator {
	excesses, diagonal := make([]excess, len(c.views)), make([]float64, c.nodes)
	_ = parallel.Ordered(ctx, len(c.views),
		func(squares *[]float64, v int) {
			view := &c.views[v]
			excesses[v] = newExcess(view.sparse, view.degrees, c.views[v+view.mirror].degrees)
			*squares = excesses[v].rowSquares()
		},
		func(squares *[]float64, _ int) { floats.Sub(diagonal, *squares) })
	return func(out *Matrix, v Matrix) {
		resize(out, v.Rows, v.Cols)
		linalg.ScaleRows(*out, diagonal, v)
		_ = parallel.Ordered(ctx, len(excesses),
			func(w *[3]Matrix, view int) {
				excesses[view+c.views[view].mirror].multiply(ctx, &w[1], v, &w[2])
				excesses[view].multiply(ctx, &w[0], w[1], &w[2])
			},
			func(w *[3]Matrix, _ int) { floats.Add(out.Data, w[0].Data) })
	}
}

// An excess is a matrix less what its degrees predict off the diagonal, with each row and
// column over the root of its degree. It lacks the degrees' direction, so K communities span K - 1 of its own.
type excess struct {
	*sparse
	rows, columns side
}

type side struct {
	// The prediction at ij is the product of the two sides' roots.
	roots []float64
	// scales holds (d + mean d)^(-1/2). The mean keeps the eigenvectors off the nodes of low degree.
	scales []float64
}

func newExcess(a *sparse, rowDegrees, columnDegrees []float64) excess {
	newSide := func(degrees []float64) side {
		s, volume := side{make([]float64, len(degrees)), make([]float64, len(degrees))}, linalg.Sum(degrees)
		for i, d := range degrees {
			s.roots[i], s.scales[i] = d/math.Sqrt(volume), 1/math.Sqrt(d+volume/float64(len(degrees)))
		}
		return s
	}
	return excess{a, newSide(rowDegrees), newSide(columnDegrees)}
}

// multiply sets c to the excess times v.
func (e *excess) multiply(ctx context.Context, c *Matrix, v Matrix, scaled *Matrix) {
	resize(c, v.Rows, v.Cols)
	resize(scaled, v.Rows, v.Cols)
	along := sumRuns(ctx, v.Rows, len(v.Data), v.Cols, func(_ *none, sums []float64, from, to int) {
		part := rows(*scaled, from, to)
		linalg.ScaleRows(part, e.columns.scales[from:to], rows(v, from, to))
		kernel.Mul(kernel.Over(sums, 1, v.Cols), kernel.Over(e.columns.roots[from:to], 1, to-from), part.Tile())
	})
	eachRun(ctx, v.Rows, len(e.index), func(from, to int) {
		e.addProduct(cleared(*c, from, to), from, *scaled)
		for i := from; i < to; i++ {
			row, own, root, scale, loop := c.Row(i), scaled.Row(i), e.rows.roots[i], e.rows.scales[i], e.columns.roots[i]
			for j, x := range along {
				row[j] = scale * (row[j] - root*(x-loop*own[j]))
			}
		}
	})
}

// rowSquares returns the diagonal of E E'.
func (e *excess) rowSquares() []float64 {
	roots, scales := e.columns.roots, e.columns.scales
	squares := floats.MulTo(make([]float64, e.size()), roots, scales)
	predicted := linalg.SumOfSquares(squares)
	for i, root := range e.rows.roots {
		others, weights := e.row(i)
		total := root * root * (predicted - squares[i]*squares[i])
		for c, j := range others {
			total += weights.at(c) * (weights.at(c) - 2*root*roots[j]) * scales[j] * scales[j]
		}
		squares[i] = total * e.rows.scales[i] * e.rows.scales[i]
	}
	return squares
}
