package simulate

import "gonum.org/v1/gonum/floats"

// An urn draws nodes in proportion to their weights, in constant time on average
// (Chen and Asau's guide table).
type urn struct {
	sums  []float64 // running, of the weights
	guide []int32   // of n entries, the g-th is the first node whose sum reaches g/n of the total
}

func newUrn(weights []float64) urn {
	u := urn{floats.CumSum(weights, weights), make([]int32, len(weights))}
	node := 0
	for g := range u.guide {
		node = u.search(node, float64(g)/float64(len(u.guide)))
		u.guide[g] = int32(node)
	}
	return u
}

func (u *urn) total() float64 { return u.sums[len(u.sums)-1] }

func (u *urn) draw(s *stream) int {
	share := 1 - s.Float64()
	g := max(0, int(share*float64(len(u.guide)))-1) // one early, against rounding
	return u.search(int(u.guide[g]), share)
}

// search returns the first node, from the one given, whose sum reaches a share of the total.
func (u *urn) search(node int, share float64) int {
	for mark := share * u.total(); u.sums[node] < mark; {
		node++
	}
	return node
}
