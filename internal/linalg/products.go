package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Mul returns a b.
func Mul(ctx context.Context, a, b Matrix) (c Matrix) {
	SetMul(ctx, &c, a, b)
	return c
}

// SetMul sets c to a b, on its old memory if that is large enough.
func SetMul(ctx context.Context, c *Matrix, a, b Matrix) {
	c.Resize(a.Rows, b.Cols)
	multiply(ctx, *c, a.Cols, func(c Matrix, rows, terms, cols span) {
		c.Clear() // here, where it stays in cache
		kernel.Mul(c, part(a, rows, terms), part(b, terms, cols).Tile())
	})
}

// AddMul adds a b to c.
func AddMul(ctx context.Context, c, a, b Matrix) {
	multiply(ctx, c, a.Cols, func(c Matrix, rows, terms, cols span) {
		kernel.Mul(c, part(a, rows, terms), part(b, terms, cols).Tile())
	})
}

// MulT returns a' b.
func MulT(ctx context.Context, a, b Matrix) Matrix {
	c := kernel.NewMatrix(a.Cols, b.Cols)
	multiply(ctx, c, a.Rows, func(c Matrix, rows, terms, cols span) {
		kernel.MulT(c, part(a, terms, rows), part(b, terms, cols).Tile())
	})
	return c
}

// Dots returns a b'.
func Dots(ctx context.Context, a, b Matrix) Matrix {
	c := kernel.NewMatrix(a.Rows, b.Rows)
	multiply(ctx, c, a.Cols, func(c Matrix, rows, terms, cols span) {
		kernel.Dots(c, part(a, rows, terms), part(b, cols, terms).Tile())
	})
	return c
}

// A span is n adjacent rows or columns.
type span struct{ from, n int }

func part(m Matrix, rows, cols span) Matrix { return m.Part(rows.from, cols.from, rows.n, cols.n) }

// multiply has add put a product into c. A large one is cut along its longest
// side into bands, which threads share.
func multiply(ctx context.Context, c Matrix, terms int, add func(c Matrix, rows, terms, cols span)) {
	sides := []int{c.Rows, c.Cols, terms}
	longest := slices.Index(sides, slices.Max(sides))
	bands := countBands(sides[longest], c.Rows*c.Cols*terms)
	if bands == 1 {
		add(c, span{0, c.Rows}, span{0, terms}, span{0, c.Cols})
		return
	}
	sums := make([]Matrix, bands) // if the terms are cut
	parallel.Shares(ctx, sides[longest], bands, func(i, from, to int) {
		cut := [...]span{{0, c.Rows}, {0, c.Cols}, {0, terms}}
		cut[longest] = span{from, to - from}
		own := part(c, cut[0], cut[1])
		if i > 0 && longest == 2 {
			own = kernel.NewMatrix(c.Rows, c.Cols)
			sums[i] = own
		}
		add(own, cut[0], cut[2], cut[1])
	})
	for _, sum := range sums {
		for i := range sum.Rows {
			floats.Add(c.Row(i), sum.Row(i))
		}
	}
}

// countBands goes by the sizes alone, so that the thread count changes no bit.
func countBands(length, work int) int {
	const most, shortest, leastWork = 16, 96, 1 << 19
	return max(1, min(most, length/shortest, work/leastWork))
}
