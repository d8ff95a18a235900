package network

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// A sketch is a rough look at the directions that an operator stretches most.
type sketch struct {
	points Matrix // a column for each direction, times the root of its growth
	// settled says that all of them stand out of the noise, and alone that no other
	// does: the next grows far less, or clearly less and about as noise would.
	settled, alone bool
}

// newSketch takes a random block V through the recurrence V' = A V - β V°, where V°
// is the block before. With β the variance of the noise's eigenvalues, these are
// the polynomials that Lanczos would find: it needs as few products, and keeps no basis.
func newSketch(ctx context.Context, n, count int, seed uint64, apply operator) (sketch, error) {
	const (
		mostProducts = 24
		steady       = 0.98 // the squared cosine between a direction and the block before
	)
	var before, block, next Matrix
	resize(&block, n, count+1)
	width := min(block.Stride, n) // the padding of the rows costs nothing to use
	block.Cols = width
	resize(&before, n, width)
	randomise(ctx, block, seed)

	growth, beta, settled := make([]float64, width+1), 0.0, false
	for product := 0; product < mostProducts && !settled; product++ {
		apply(&next, block)
		sums := kernel.Over(sumRuns(ctx, n, n*width*width, 2*width*width, func(_ *none, sums []float64, from, to int) {
			part := rows(next, from, to)
			floats.AddScaled(part.Data, -beta, rows(before, from, to).Data)
			kernel.MulT(kernel.Over(sums, width, width), part, part.Tile())
			kernel.MulT(kernel.Over(sums[width*width:], width, width), rows(block, from, to), part.Tile())
		}), 2*width, width)
		turn, err := orthonormalising(ctx, rows(sums, 0, width), growth)
		if err != nil {
			return sketch{}, err
		}
		eachRun(ctx, n, n*width*width, func(from, to int) {
			kernel.Mul(cleared(before, from, to), rows(block, from, to), turn.Tile())
			kernel.Mul(cleared(block, from, to), rows(next, from, to), turn.Tile())
		})
		if noise := growth[width-1] * growth[width-1]; product == 0 || noise < beta {
			beta = noise
		}
		cosines := make([]float64, width)
		kernel.Squares(make([]float64, width), cosines, linalg.Mul(rows(sums, width, 2*width), turn).Tile())
		settled = floats.Min(cosines[:count]) > steady
	}

	points, roots := block.Part(0, 0, n, count), make([]float64, count)
	for j := range roots {
		roots[j] = math.Sqrt(growth[j])
	}
	scaleColumns(points, roots)
	last, spare := growth[count-1], growth[count]
	return sketch{points, settled, settled && spare <= max(last/3, min(0.8*last, 2*math.Sqrt(beta)))}, ctx.Err()
}

// orthonormalising returns the matrix that turns a block with this Gram matrix
// to its principal axes and scales them to length 1. It sets their old lengths.
func orthonormalising(ctx context.Context, gram Matrix, lengths []float64) (Matrix, error) {
	axes, squares, err := linalg.Leading(ctx, gram, linalg.Subspace{Rank: gram.Rows})
	scales := make([]float64, len(squares))
	for j, square := range squares {
		if lengths[j] = 0; square > 1e-13*squares[0] { // the rest are rounding
			lengths[j], scales[j] = math.Sqrt(square), 1/math.Sqrt(square)
		}
	}
	scaleColumns(axes, scales)
	return axes, err
}

// randomise fills m with independent columns of about length 1.
func randomise(ctx context.Context, m Matrix, seed uint64) {
	scale := math.Sqrt(12 / float64(m.Rows))
	eachRun(ctx, m.Rows, len(m.Data), func(from, to int) {
		random := rand.New(rand.NewPCG(seed, uint64(from)))
		for i := from; i < to; i++ {
			row := m.Row(i)
			for j := range row {
				row[j] = scale * (random.Float64() - 0.5)
			}
		}
	})
}
