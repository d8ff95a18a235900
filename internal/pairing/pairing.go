// Package pairing numbers the unordered pairs of a factor's columns, as the
// entries of a symmetric matrix are.
package pairing

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// Count counts the pairs a <= b below r.
func Count(r int) int { return r * (r + 1) / 2 }

// Index numbers the unordered pair a, b: (0,0), (0,1), (1,1), (0,2), ...
func Index(a, b int) int { return Count(max(a, b)) + min(a, b) }

// Products returns, for each row of u, the product of each pair of its entries.
// Projecting weights on these gives each node's weighted normal equations.
func Products(u *mat.Dense) *mat.Dense {
	in := kernel.From(u)
	out := kernel.NewMatrix(in.Rows, Count(in.Cols))
	for i := range in.Rows {
		row, products := in.Row(i), out.Row(i)[:0]
		for b, v := range row {
			for _, w := range row[:b+1] {
				products = append(products, v*w)
			}
		}
	}
	return out.Dense()
}

// Each visits every two cells a, b of a core, with the cell of the squared
// core that holds their pair of indices in each mode.
func Each(ranks []int, visit func(a, b, pair int)) {
	var walk func(k, a, b, pair int)
	walk = func(k, a, b, pair int) {
		r := ranks[k]
		for i := range r {
			for j := range r {
				if k == len(ranks)-1 {
					visit(a*r+i, b*r+j, pair*Count(r)+Index(i, j))
				} else {
					walk(k+1, a*r+i, b*r+j, pair*Count(r)+Index(i, j))
				}
			}
		}
	}
	walk(0, 0, 0, 0)
}
