package tensor

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// Pairs counts the pairs a <= b below r.
func Pairs(r int) int { return r * (r + 1) / 2 }

// Pair numbers the unordered pair a, b: (0,0), (0,1), (1,1), (0,2), ...
func Pair(a, b int) int { return Pairs(max(a, b)) + min(a, b) }

// PairProducts returns, for each row of u, the product of each pair of its entries.
// Projecting weights on these gives each node's weighted normal equations.
func PairProducts(u *mat.Dense) *mat.Dense {
	in := kernel.From(u)
	out := kernel.NewMatrix(in.Rows, Pairs(in.Cols))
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

// EachPair visits every two cells a, b of a core, with the cell of the squared
// core that holds their pair of indices in each mode.
func EachPair(ranks []int, visit func(a, b, pair int)) {
	var walk func(k, a, b, pair int)
	walk = func(k, a, b, pair int) {
		r := ranks[k]
		for i := range r {
			for j := range r {
				if k == len(ranks)-1 {
					visit(a*r+i, b*r+j, pair*Pairs(r)+Pair(i, j))
				} else {
					walk(k+1, a*r+i, b*r+j, pair*Pairs(r)+Pair(i, j))
				}
			}
		}
	}
	walk(0, 0, 0, 0)
}

// Squared returns the tensor whose cells are the squares of m's. Its factors
// are the [PairProducts] of m's.
func (m *LowRank) Squared() *LowRank {
	squared := &LowRank{}
	for _, factor := range m.Factors {
		squared.Factors = append(squared.Factors, PairProducts(factor))
	}
	squared.Core = make([]float64, product(squared.Ranks()))
	EachPair(m.Ranks(), func(a, b, pair int) { squared.Core[pair] += m.Core[a] * m.Core[b] })
	return squared
}
