package sbm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// Blocks holds a number for each pair of communities in each layer: the square
// matrices of the layers, side by side.
type Blocks struct{ Matrix }

func newBlocks(k, layers int) Blocks { return Blocks{kernel.NewMatrix(k, layers*k)} }

func (b Blocks) layers() int { return b.Cols / b.Rows }

// In returns the numbers of one community in one layer.
func (b Blocks) In(layer, community int) []float64 { return b.Row(community)[layer*b.Rows:][:b.Rows] }

// volumes returns the sum of degrees by layer and community.
func (b Blocks) volumes() Matrix {
	volumes := kernel.NewMatrix(b.layers(), b.Rows)
	for l := range volumes.Rows {
		for a := range b.Rows {
			volumes.Row(l)[a] = linalg.Sum(b.In(l, a))
		}
	}
	return volumes
}

// A block is the distinct edges between communities a <= b in one layer.
type block struct {
	layer, a, b     int
	seen, byDegrees float64 // edges, and those that the degrees alone would give
	lift            float64
}

// kind is 0 within a community, and 1 between two.
func (c *block) kind() int { return min(c.b-c.a, 1) }

// affinities estimates from the edges between communities their lift: how many
// times as likely as by degrees alone an edge from one is to end in the other.
// It also returns the log likelihood, up to a constant. loops is the part of
// volume × volume that pairs a node with itself, where there is never an edge.
//
// A block's edges are Poisson, and its lift is a product of gamma variables that
// are integrated out, from the most widely shared to the block's own. So thin
// blocks lean on others, and the more so the more those are seen to agree.
func affinities(edges, loops Blocks) (lift Blocks, likelihood float64) {
	k, layers, volumes := edges.Rows, edges.layers(), edges.volumes()
	blocks, shares := make([]block, 0, layers*k*(k+1)/2), kernel.NewMatrix(layers, k)
	for l := range layers {
		total := linalg.Sum(volumes.Row(l))
		if total == 0 {
			continue
		}
		floats.ScaleTo(shares.Row(l), 1/total, volumes.Row(l))
		for a, volume := range volumes.Row(l) {
			for b := a; b < k; b++ {
				c := block{l, a, b, edges.In(l, a)[b], max(0, volume*volumes.Row(l)[b]-loops.In(l, a)[b]) / total, 1}
				if a == b { // such an edge is in its block twice
					c.seen, c.byDegrees = c.seen/2, c.byDegrees/2
				}
				blocks = append(blocks, c)
			}
		}
	}

	likelihood += addFactor(blocks, 2, (*block).kind)
	likelihood += addFactor(blocks, 2*layers, func(c *block) int { return 2*c.layer + c.kind() })
	likelihood += addFactor(blocks, k*k, func(c *block) int { return c.a*k + c.b })
	likelihood += addFactor(blocks, layers*k*k, func(c *block) int { return (c.layer*k+c.a)*k + c.b })

	lift = newBlocks(k, layers)
	floats.AddConst(1, lift.Data) // for the layers without edges
	for _, c := range blocks {
		lift.In(c.layer, c.a)[c.b], lift.In(c.layer, c.b)[c.a] = c.lift, c.lift
	}
	// Given its degree, the chances of where a node's edge ends sum to 1.
	for l := range layers {
		for a := range k {
			if chances := floats.Dot(lift.In(l, a), shares.Row(l)); chances > 0 {
				floats.Scale(1/chances, lift.In(l, a))
			}
		}
	}
	return lift, likelihood
}

// addFactor multiplies the lifts of each group of blocks by the posterior mean
// of a gamma variable with prior mean 1. It returns the gain in log likelihood.
func addFactor(blocks []block, groups int, groupOf func(*block) int) (gain float64) {
	type group struct {
		seen, expected float64
		kind           int
	}
	sums := make([]group, groups)
	for i := range blocks {
		c := &blocks[i]
		g := &sums[groupOf(c)]
		g.seen, g.expected, g.kind = g.seen+c.seen, g.expected+c.lift*c.byDegrees, c.kind()
	}
	var spreads [2]spread
	for _, g := range sums {
		spreads[g.kind].add(g.seen, g.expected)
	}
	shapes := [2]float64{spreads[0].shape(), spreads[1].shape()}
	priors := [2]float64{logGammaIntegral(shapes[0], shapes[0]), logGammaIntegral(shapes[1], shapes[1])}
	for _, g := range sums {
		if shape := shapes[g.kind]; g.expected+g.seen > 0 {
			gain += logGammaIntegral(shape+g.seen, shape+g.expected) - priors[g.kind] + g.expected
		}
	}
	for i := range blocks {
		g := &sums[groupOf(&blocks[i])]
		blocks[i].lift *= (shapes[g.kind] + g.seen) / (shapes[g.kind] + g.expected)
	}
	return gain
}

// logGammaIntegral is the log of the integral of x^(shape-1) exp(-rate x).
func logGammaIntegral(shape, rate float64) float64 {
	logGamma, _ := math.Lgamma(shape)
	return logGamma - shape*math.Log(rate)
}

// A spread estimates by moments how far counts vary beyond Poisson noise.
type spread struct{ excess, scale float64 }

func (s *spread) add(seen, expected float64) {
	weight := 1 / (1 + expected) // or the largest count would decide alone
	s.excess += weight * ((seen-expected)*(seen-expected) - seen)
	s.scale += weight * expected * expected
}

// shape returns that of the gamma law with this spread.
func (s *spread) shape() float64 {
	const least, most = 0.01, 10.0 // variance
	if s.excess <= least*s.scale {
		return 1 / least
	}
	return max(s.scale/s.excess, 1/most)
}

// closestPair returns the communities a < b whose merger costs the least likelihood.
func closestPair(edges Blocks) (a, b int) {
	least := math.Inf(1)
	eachMerger(edges, func(p, q int, cost float64) {
		if cost < least {
			a, b, least = p, q, cost
		}
	})
	return a, b
}

// eachMerger visits the communities p < q, with the likelihood that joining them would cost.
func eachMerger(edges Blocks, visit func(p, q int, cost float64)) {
	volumes := edges.volumes()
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
			visit(p, q, cost)
		}
	}
}

func xLogX(x float64) float64 {
	if x <= 0 {
		return 0
	}
	return x * math.Log(x)
}
