package sbm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
)

// A table holds a number for each pair of communities in each view: the square
// matrices of the views, side by side.
type table struct{ Matrix }

// in returns the numbers of one community in one view.
func (t table) in(view, community int) []float64 { return t.Row(community)[view*t.Rows:][:t.Rows] }

// affinities say how the communities connect.
//
// A block's edges are Poisson, and its lift is a product of gamma variables that
// are integrated out, from the most widely shared to the block's own. So thin
// blocks lean on others, and the more so the more those are seen to agree.
type affinities struct {
	// lift is how many times as likely as by degrees alone an edge from one community is to end in another.
	lift table
	// volumes has a row for each view, with each community's sum of degrees; shares has them over their total.
	volumes, shares Matrix
	blocks          []block
	factors         [4]factor
}

// A block is the distinct edges from one community to another in one view.
type block struct {
	view, a, b      int32
	kind            int32   // 1 between two communities, plus 2 for negative edges
	seen, byDegrees float64 // edges, and those that the degrees alone would give
	lift            float64
}

const kinds = 4

// estimate sets the affinities from the edges between communities.
func (f *affinities) estimate(edges table, views []view) {
	k := edges.Rows
	f.volumes.Resize(len(views), k)
	f.shares.Resize(len(views), k)
	for v := range views {
		for a := range k {
			f.volumes.Row(v)[a] = linalg.Sum(edges.in(v, a))
		}
		floats.ScaleTo(f.shares.Row(v), 1/linalg.Sum(f.volumes.Row(v)), f.volumes.Row(v))
	}
	f.listBlocks(edges, views)

	size := int32(k)
	pair := func(c *block) int32 { return (c.kind/2*size+c.a)*size + c.b }
	f.factors[0].fit(f.blocks, kinds, func(c *block) int32 { return c.kind })
	several := len(views) > 1+views[0].mirror // layers, or signs
	if several {
		f.factors[1].fit(f.blocks, kinds*len(views), func(c *block) int32 { return kinds*c.view + c.kind })
	}
	if f.factors[2].fit(f.blocks, 2*k*k, pair); several {
		f.factors[3].fit(f.blocks, len(views)*k*k, func(c *block) int32 { return (c.view*size+c.a)*size + c.b })
	}

	f.lift.Resize(k, len(views)*k)
	for _, c := range f.blocks {
		v := int(c.view)
		f.lift.in(v, int(c.a))[c.b], f.lift.in(v+views[v].mirror, int(c.b))[c.a] = c.lift, c.lift
	}
	// Given its degree, the chances of where a node's edge ends sum to 1.
	for v := range views {
		for a := range k {
			if chances := floats.Dot(f.lift.in(v, a), f.shares.Row(v+views[v].mirror)); chances > 0 {
				floats.Scale(1/chances, f.lift.in(v, a))
			}
		}
	}
}

func (f *affinities) listBlocks(edges table, views []view) {
	f.blocks = f.blocks[:0]
	for v, view := range views {
		if view.mirror < 0 {
			continue
		}
		for a, volume := range f.volumes.Row(v) {
			seen := edges.in(v, a)
			for b, share := range f.shares.Row(v + view.mirror) {
				c := block{view: int32(v), a: int32(a), b: int32(b), seen: seen[b], byDegrees: volume * share, lift: 1}
				switch {
				case view.mirror == 0 && b < a:
					continue
				case a != b:
					c.kind = 1
				case view.mirror == 0: // such an edge is in its block twice
					c.seen, c.byDegrees = c.seen/2, c.byDegrees/2
				}
				if view.negative {
					c.kind += 2
				}
				f.blocks = append(f.blocks, c)
			}
		}
	}
}

// gain is the log likelihood, less that of the degrees alone. A factor that loses is better left at 1.
func (f *affinities) gain() (gain float64) {
	for i := range f.factors {
		gain += max(0, f.factors[i].gain())
	}
	return gain
}

// A factor has a gamma variable of prior mean 1 for each group of blocks.
type factor struct {
	groups []group
	shapes [kinds]float64
}

type group struct {
	seen, expected float64
	kind           int32
}

// fit multiplies the lifts of each group of blocks by the posterior mean of its variable.
func (f *factor) fit(blocks []block, groups int, groupOf func(*block) int32) {
	f.groups = append(f.groups[:0], make([]group, groups)...)
	for i := range blocks {
		c := &blocks[i]
		g := &f.groups[groupOf(c)]
		g.seen, g.expected, g.kind = g.seen+c.seen, g.expected+c.lift*c.byDegrees, c.kind
	}
	var spreads [kinds]spread
	for _, g := range f.groups {
		spreads[g.kind].add(g.seen, g.expected)
	}
	for kind := range spreads {
		f.shapes[kind] = spreads[kind].shape()
	}
	for i := range blocks {
		g := &f.groups[groupOf(&blocks[i])]
		blocks[i].lift *= (f.shapes[g.kind] + g.seen) / (f.shapes[g.kind] + g.expected)
	}
}

// gain is what the factor adds to the log likelihood.
func (f *factor) gain() (gain float64) {
	var priors [kinds]float64
	for kind, shape := range f.shapes {
		priors[kind] = logGamma(shape) - xLogX(shape)
	}
	for _, g := range f.groups {
		if shape := f.shapes[g.kind]; g.expected+g.seen > 0 {
			gain += logGamma(shape+g.seen) - (shape+g.seen)*math.Log(shape+g.expected) - priors[g.kind] + g.expected
		}
	}
	return gain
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
