package sbm

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// A sketch is a rough look at the directions that an operator A stretches most.
//
// It takes a random block V through the recurrence V' = A V - β V°, where V° is the
// block before. With β the variance of the noise's eigenvalues, these are the
// polynomials that Lanczos would find: it needs as few products, and keeps no basis.
type sketch struct {
	apply               operator
	before, block, next Matrix
	// growth holds, in falling order, how much the last step stretched each
	// column of the block; and then a 0.
	growth []float64
	noise  float64 // the least growth so far, and the root of β
	// settled counts the leading columns that have left the noise behind.
	settled int
}

// newSketch has at least the given number of columns, if there are as many nodes.
func newSketch(ctx context.Context, n, columns int, seed uint64, apply operator) *sketch {
	s := &sketch{apply: apply}
	s.block.ResetAligned(0, columns)
	columns = min(s.block.Stride, n) // the padding of the rows costs nothing to use
	resize(&s.block, n, columns)
	resize(&s.before, n, columns)
	randomise(ctx, s.block, seed)
	return s
}

// advance takes up to so many steps, and fewer once enough columns have settled.
func (s *sketch) advance(ctx context.Context, steps, enough int) error {
	for ; steps > 0 && s.settled < enough; steps-- {
		if err := s.step(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *sketch) step(ctx context.Context) error {
	n, width := s.block.Rows, s.block.Cols
	s.apply(&s.next, s.block)
	sums := kernel.Over(sumRuns(ctx, n, n*width*width, 2*width*width, func(_ *none, sums []float64, from, to int) {
		next := rows(s.next, from, to)
		floats.AddScaled(next.Data, -s.noise*s.noise, rows(s.before, from, to).Data)
		kernel.MulT(kernel.Over(sums, width, width), next, next.Tile())
		kernel.MulT(kernel.Over(sums[width*width:], width, width), rows(s.block, from, to), next.Tile())
	}), 2*width, width)
	turn, growth, err := orthonormalising(ctx, rows(sums, 0, width))
	if err != nil {
		return err
	}
	eachRun(ctx, n, n*width*width, func(from, to int) {
		kernel.Mul(cleared(s.before, from, to), rows(s.block, from, to), turn.Tile())
		kernel.Mul(cleared(s.block, from, to), rows(s.next, from, to), turn.Tile())
	})
	if least := growth[width-1]; s.growth == nil || least < s.noise {
		s.noise = least
	}
	s.growth = append(append(s.growth[:0], growth...), 0)

	// Noise turns by a right angle at each step, and an eigenvector not at all.
	const steady = 0.98 // the squared cosine between a column and the block before
	cosines := linalg.Mul(ctx, rows(sums, width, 2*width), turn).Transposed()
	for s.settled = 0; s.settled < width && square(cosines.Row(s.settled)) > steady; {
		s.settled++
	}
	return nil
}

// gapAfter reports whether so many columns have settled, and grow clearly more than the next.
func (s *sketch) gapAfter(count int) bool {
	return s.settled >= count && s.growth[count] <= 0.8*s.growth[count-1]
}

// lastGap returns the most columns that have a gap after them, or 0.
func (s *sketch) lastGap() int {
	count := s.block.Cols - 1
	for count > 0 && !s.gapAfter(count) {
		count--
	}
	return count
}

// isNoise reports whether a column grows no more than the edge of the noise may.
func (s *sketch) isNoise(column int) bool { return s.growth[column] <= 2*s.noise }

// points returns the leading columns, each times the root of its growth. It uses up the sketch.
func (s *sketch) points(count int) Matrix {
	points, roots := s.block.Part(0, 0, s.block.Rows, count), make([]float64, count)
	for j := range roots {
		roots[j] = math.Sqrt(s.growth[j])
	}
	scaleColumns(points, roots)
	return points
}

// orthonormalising returns the matrix that turns a block with this Gram matrix
// to its principal axes and scales them to length 1, and their old lengths.
func orthonormalising(ctx context.Context, gram Matrix) (turn Matrix, lengths []float64, err error) {
	turn, squares, err := linalg.Leading(ctx, gram, linalg.Subspace{Rank: gram.Rows})
	lengths, scales := make([]float64, len(squares)), make([]float64, len(squares))
	for j, square := range squares {
		if square > 1e-13*squares[0] { // the rest are rounding
			lengths[j], scales[j] = math.Sqrt(square), 1/math.Sqrt(square)
		}
	}
	scaleColumns(turn, scales)
	return turn, lengths, err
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
