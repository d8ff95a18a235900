package store

import "github.com/tenmix/tenmix/internal/pairing"

// Squared returns the tensor whose cells are the squares of m's. Its factors
// are the products of each pair of m's columns.
func (m *LowRank) Squared() *LowRank {
	squared := &LowRank{}
	for _, factor := range m.Factors {
		squared.Factors = append(squared.Factors, pairing.Products(factor))
	}
	squared.Core = make([]float64, product(squared.Ranks()))
	pairing.Each(m.Ranks(), func(a, b, pair int) { squared.Core[pair] += m.Core[a] * m.Core[b] })
	return squared
}
