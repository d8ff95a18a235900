package simulate

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// PartsOfCounts returns the memberships of mode k as a fit of counts with hubs means them: the
// part of each node's expected counts that each community accounts for.
func (m *Model) PartsOfCounts(k int) *mat.Dense {
	totals := &store.LowRank{Core: m.Core}
	for mode, shares := range m.Memberships {
		_, rank := shares.Dims()
		sums := mat.NewDense(1, rank, nil)
		sums.Mul(mat.NewDense(1, len(m.Degrees[mode]), m.Degrees[mode]), shares)
		if mode == k {
			sums = linalg.Identity(rank).Dense()
		}
		totals.Factors = append(totals.Factors, sums)
	}
	weights, parts := totals.Values(parallel.Serial), mat.DenseCopyOf(m.Memberships[k])
	for i := range m.Degrees[k] {
		row := parts.RawRowView(i)
		floats.Mul(row, weights)
		floats.Scale(1/floats.Sum(row), row)
	}
	return parts
}
