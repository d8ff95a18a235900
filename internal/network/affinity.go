package network

import (
	"math"

	"github.com/tenmix/tenmix/internal/kernel"
)

const (
	// priorEdges keeps a block without edges from ruling any out.
	priorEdges = 0.5
	// The least and most that a block's affinity is taken to vary from layer to
	// layer, as a variance over a squared mean.
	leastSpread, mostSpread = 0.01, 10
)

// Blocks holds a number for each pair of communities in each layer: the square
// matrices of the layers, side by side.
type Blocks struct{ Matrix }

func newBlocks(k, layers int) Blocks { return Blocks{kernel.NewMatrix(k, layers*k)} }

func (b Blocks) layers() int { return b.Cols / b.Rows }

// In returns the numbers of one community in one layer.
func (b Blocks) In(layer, community int) []float64 { return b.Row(community)[layer*b.Rows:][:b.Rows] }

// eachPair visits each layer's pairs of communities a <= b. An edge within a
// community is in its block twice, so half of such a block are distinct edges.
func (b Blocks) eachPair(visit func(l, a, b int, distinct float64)) {
	for l := range b.layers() {
		for a := range b.Rows {
			visit(l, a, a, 0.5)
			for other := a + 1; other < b.Rows; other++ {
				visit(l, a, other, 1)
			}
		}
	}
}

// volumes returns the sum of degrees by layer and community.
func (b Blocks) volumes() Matrix {
	volumes := kernel.NewMatrix(b.layers(), b.Rows)
	for l := range volumes.Rows {
		for a := range b.Rows {
			volumes.Row(l)[a] = sum(b.In(l, a))
		}
	}
	return volumes
}

// affinities estimates from the edges between communities their lift: how many
// times as likely as by degrees alone an edge from one is to end in the other.
// It also returns the log likelihood, up to a constant.
//
// A block's edges are Poisson, and its lift in one layer is its lift over all
// layers times a gamma variable, which is integrated out. So thin layers lean
// on the others, and the more so the more the layers are seen to agree.
func affinities(edges Blocks) (lift Blocks, likelihood float64) {
	k, volumes := edges.Rows, edges.volumes()
	totals := make([]float64, volumes.Rows)
	for l := range totals {
		totals[l] = sum(volumes.Row(l)) + math.SmallestNonzeroFloat64
	}
	counts := func(l, a, b int, distinct float64) (seen, byDegrees float64) {
		return distinct * edges.In(l, a)[b], distinct * volumes.Row(l)[a] / totals[l] * volumes.Row(l)[b]
	}

	allSeen, allByDegrees := kernel.NewMatrix(k, k), kernel.NewMatrix(k, k)
	edges.eachPair(func(l, a, b int, distinct float64) {
		seen, byDegrees := counts(l, a, b, distinct)
		allSeen.Row(a)[b] += seen
		allByDegrees.Row(a)[b] += byDegrees
	})
	pooled := func(a, b int) float64 {
		return (allSeen.Row(a)[b] + priorEdges) / (allByDegrees.Row(a)[b] + priorEdges)
	}

	var within, between spread
	spreadOf := func(a, b int) *spread {
		if a == b {
			return &within
		}
		return &between
	}
	edges.eachPair(func(l, a, b int, distinct float64) {
		seen, byDegrees := counts(l, a, b, distinct)
		spreadOf(a, b).add(seen, byDegrees*pooled(a, b))
	})

	lift = newBlocks(k, volumes.Rows)
	edges.eachPair(func(l, a, b int, distinct float64) {
		seen, byDegrees := counts(l, a, b, distinct)
		shape, mean := spreadOf(a, b).shape(), pooled(a, b)
		rate := shape/mean + byDegrees
		lift.In(l, a)[b], lift.In(l, b)[a] = (shape+seen)/rate, (shape+seen)/rate
		likelihood += logGammaIntegral(shape+seen, rate) - logGammaIntegral(shape, shape/mean)
	})

	// Given its degree, the chances of where a node's edge ends sum to 1.
	for l, total := range totals {
		for a := range k {
			row, chances := lift.In(l, a), 0.0
			for b, volume := range volumes.Row(l) {
				chances += row[b] * (volume / total)
			}
			for b := 0; b < k && chances > 0; b++ {
				row[b] /= chances
			}
		}
	}
	return lift, likelihood
}

// logGammaIntegral is the log of the integral of x^(shape-1) exp(-rate x).
func logGammaIntegral(shape, rate float64) float64 {
	logGamma, _ := math.Lgamma(shape)
	return logGamma - shape*math.Log(rate)
}

// A spread estimates by moments how far counts vary beyond Poisson noise.
type spread struct{ excess, scale float64 }

func (s *spread) add(seen, expected float64) {
	weight := 1 / (1 + expected) // or the largest block would decide alone
	s.excess += weight * ((seen-expected)*(seen-expected) - seen)
	s.scale += weight * expected * expected
}

// shape returns that of the gamma law with this spread.
func (s *spread) shape() float64 {
	if s.excess <= leastSpread*s.scale {
		return 1 / leastSpread
	}
	return max(s.scale/s.excess, 1.0/mostSpread)
}

// closestPair returns the communities a < b whose merger costs the least likelihood.
func closestPair(edges Blocks) (a, b int) {
	volumes, least := edges.volumes(), math.Inf(1)
	// The likelihood is half the sum of x log x over the blocks, less that over the volumes.
	joining := func(x, y float64) float64 { return xLogX(x+y) - xLogX(x) - xLogX(y) }
	for q := range edges.Rows {
		for p := range q {
			cost := 0.0
			for l := range volumes.Rows {
				these, those := edges.In(l, p), edges.In(l, q)
				for r := range these {
					cost -= joining(these[r], those[r])
				}
				// The loop has joined the rows of the pair's four blocks, as if twice.
				cost += (joining(these[p], those[p]) + joining(these[q], those[q]) - joining(these[p]+those[p], these[q]+those[q])) / 2
				cost += joining(volumes.Row(l)[p], volumes.Row(l)[q])
			}
			if cost < least {
				a, b, least = p, q, cost
			}
		}
	}
	return a, b
}

func xLogX(x float64) float64 {
	if x <= 0 {
		return 0
	}
	return x * math.Log(x)
}
