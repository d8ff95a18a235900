package sbm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
)

// squared is the sum of the layers' squared excesses, less its diagonal. They
// lack the degrees' direction, so K communities span K - 1 of its eigenvectors.
// It also returns what this process took off the diagonal.
func (g *Counts) squared(ctx context.Context) (operator, []float64) {
	layers, _ := g.own()
	excesses, diagonal := make([]excess, len(layers)), make([]float64, g.size())
	_ = parallel.Ordered(ctx, len(layers),
		func(squares *[]float64, l int) {
			excesses[l] = newExcess(&layers[l])
			*squares = excesses[l].rowSquares(ctx)
		},
		func(squares *[]float64, _ int) { floats.Sub(diagonal, *squares) })
	return func(c *Matrix, v Matrix) {
		resize(c, v.Rows, v.Cols)
		linalg.ScaleRows(*c, diagonal, v)
		_ = parallel.Ordered(ctx, len(excesses),
			func(w *[2]Matrix, l int) {
				resize(&w[0], v.Rows, v.Cols)
				copy(w[0].Data, v.Data)
				excesses[l].multiply(ctx, &w[1], w[0])
				excesses[l].multiply(ctx, &w[0], w[1])
			},
			func(w *[2]Matrix, _ int) { floats.Add(c.Data, w[0].Data) })
		comm.Sum(g.comm, c.Data)
	}, diagonal
}

// centredSquares is squared, less one direction. The excesses take the inverse
// scales to 0, so the lack of a diagonal leaves a negative eigenvalue, which many layers make large.
func (g *Counts) centredSquares(ctx context.Context) operator {
	squared, diagonal := g.squared(ctx)
	direction := regularised(g.degrees)
	floats.DivTo(direction, diagonal, direction)
	comm.Sum(g.comm, direction)
	floats.Scale(1/linalg.Norm(direction), direction)
	return func(c *Matrix, v Matrix) {
		squared(c, v)
		along := linalg.Mul(ctx, kernel.Over(direction, 1, v.Rows), *c)
		floats.Scale(-1, along.Data)
		kernel.Mul(*c, kernel.Over(direction, v.Rows, 1), along.Tile())
	}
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
	if volume := linalg.Sum(degrees); volume > 0 {
		floats.Scale(1/math.Sqrt(volume), e.u)
	}
	return e
}

// multiply sets c to the excess times v, which it overwrites.
func (e *excess) multiply(ctx context.Context, c *Matrix, v Matrix) {
	linalg.ScaleRows(v, e.scales, v)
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
				total += weights.at(c) * (weights.at(c) - 2*u*e.u[j]) * e.scales[j] * e.scales[j]
			}
			squares[i] = total * e.scales[i] * e.scales[i]
		}
	})
	return squares
}
