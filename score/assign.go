package score

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// assign gives each row its own column, so that the chosen entries have the
// largest sum. The entries must be finite, and the m rows no more than the n
// columns. It is the Hungarian method by shortest augmenting paths, in time m^2 n.
func assign(gain mat.Matrix) []int {
	m, n := gain.Dims()
	// Column n is a stand-in, from which each new row's path starts.
	rowOf, via := make([]int, n+1), make([]int, n+1)
	for j := range rowOf {
		rowOf[j] = -1
	}
	// Prices keep rowPrice[i] + price[j] >= gain[i, j], with equality where matched.
	rowPrice, price := make([]float64, m), make([]float64, n+1)
	slack, reached := make([]float64, n+1), make([]bool, n+1)

	for row := range m {
		for j := range slack {
			slack[j], reached[j] = math.Inf(1), false
		}
		end := n
		for rowOf[n] = row; rowOf[end] >= 0; {
			reached[end] = true
			i, next := rowOf[end], -1
			for j := range n {
				if reached[j] {
					continue
				}
				if s := rowPrice[i] + price[j] - gain.At(i, j); s < slack[j] {
					slack[j], via[j] = s, end
				}
				if next < 0 || slack[j] < slack[next] {
					next = j
				}
			}
			step := slack[next]
			for j := range slack {
				if reached[j] {
					rowPrice[rowOf[j]] -= step
					price[j] += step
				} else {
					slack[j] -= step
				}
			}
			end = next
		}
		for ; end != n; end = via[end] {
			rowOf[end] = rowOf[via[end]]
		}
	}

	columns := make([]int, m)
	for j, i := range rowOf[:n] {
		if i >= 0 {
			columns[i] = j
		}
	}
	return columns
}
