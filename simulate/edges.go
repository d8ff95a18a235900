package simulate

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/memory"
)

// A group lists nodes by falling degree correction.
type group struct {
	nodes []int32
	theta []float64
}

func (g group) after(place int) group { return group{g.nodes[place+1:], g.theta[place+1:]} }

func (m *NetworkModel) drawLayer(layer int, emit func(edge []int, weight float64)) {
	affinities, groups := m.Affinities(layer), m.groups(layer)
	s, edge := newStream(m.Design.Seed, forCells, layer), make([]int, 3)
	for a, own := range groups {
		for place, i := range own.nodes {
			for b := a; b < len(groups); b++ {
				others := groups[b]
				if b == a {
					others = own.after(place)
				}
				s.choose(others, own.theta[place]*affinities.At(a, b), func(j int32) {
					edge[0], edge[1], edge[2] = layer, int(min(i, j)), int(max(i, j))
					emit(edge, 1)
				})
			}
		}
	}
}

// groups returns each community's group in a layer. They are read at random, and so share huge pages.
func (m *NetworkModel) groups(layer int) (groups []group) {
	type member struct {
		node  int
		theta float64
	}
	var sorted []member
	theta := m.Corrections(layer)
	rest := group{memory.Make[int32](len(theta)), memory.Make[float64](len(theta))}
	for _, nodes := range m.members {
		n := len(nodes)
		sorted = slices.Grow(sorted[:0], n)
		for _, i := range nodes {
			sorted = append(sorted, member{i, theta[i]})
		}
		slices.SortFunc(sorted, func(a, b member) int { return cmp.Or(cmp.Compare(b.theta, a.theta), a.node-b.node) })
		for place, one := range sorted {
			rest.nodes[place], rest.theta[place] = int32(one.node), one.theta
		}
		groups, rest = append(groups, group{rest.nodes[:n], rest.theta[:n]}), rest.after(n-1)
	}
	return groups
}

// choose picks each node with chance scale times theta, in time linear in the
// number picked. The nodes come by falling theta, so the last chance seen
// bounds all later ones: skip ahead geometrically at that rate, and thin
// (Miller and Hagberg, 2011).
func (s *stream) choose(g group, scale float64, pick func(node int32)) {
	for bound := 1.0; bound > 0; {
		skip := s.ExpFloat64() / -math.Log1p(-bound)
		if skip >= float64(len(g.nodes)) {
			return
		}
		place := int(skip)
		chance := min(scale*g.theta[place], 1)
		if s.Float64()*bound < chance {
			pick(g.nodes[place])
		}
		g, bound = g.after(place), chance
	}
}
