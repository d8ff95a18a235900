package changes

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/partition"
	"github.com/tenmix/tenmix/internal/sbm"
	"gonum.org/v1/gonum/floats"
)

// A distance is Hellinger's between where the edges of two communities end, squared and less its bias, and its standard error.
type distance struct {
	value, error float64
	loss         float64 // of log likelihood, if they were one, beyond what noise loses
}

// distance compares the rows, and with direction the columns, of two communities in an epoch.
func (m *tracker) distance(e *epoch, a, b int) distance {
	k, nodes := m.k, float64(e.sizes[a]+e.sizes[b])
	var loss, exposure, freedom float64
	for view := range m.Signs * m.Ends {
		cells, own, far := e.table[view/m.Ends*k*k:], k, 1
		if view%m.Ends == 1 {
			own, far = 1, k
		}
		var x, y, overlap, met float64
		// A node has no edge to itself, which would set a small community apart. So each gets the loop that their union would give it.
		loop := ratio(cells[a*k+a]+cells[a*k+b]+cells[b*k+a]+cells[b*k+b], nodes*(nodes-1))
		reach := func(from, to int) float64 {
			if from == to {
				return m.precision * (cells[from*k+to] + loop*float64(e.sizes[from]))
			}
			return m.precision * cells[from*own+to*far]
		}
		for c := range k {
			these, those := reach(a, c), reach(b, c)
			x, y, overlap, met = x+these, y+those, overlap+math.Sqrt(these*those), met+min(1, these+those)
		}
		if x > 0 && y > 0 {
			weight := 8 * x * y / (x + y) // makes the loss a chi-square
			loss, exposure, freedom = loss+weight*(1-overlap/math.Sqrt(x*y)), exposure+weight, freedom+max(met-1, 1)
		}
	}
	if exposure == 0 {
		return distance{error: math.Inf(1)}
	}
	return distance{(loss - freedom) / exposure, math.Sqrt(2*freedom+4*max(0, loss-freedom)) / exposure, (loss - freedom) / 2}
}

// An epoch is a span of layers with the same affinities, and what is to become of its communities.
type epoch struct {
	span
	table []float64
	sizes []int // in its middle layer
	joins []int
}

// regroup joins communities in the epochs in which they are one. It reports whether it joined any.
func (m *tracker) regroup(tables [][]float64, spans []span, thrifty bool) bool {
	all := make([]epoch, len(spans))
	for e, s := range spans {
		all[e] = epoch{s, total(tables[s.from:s.to]), partition.Sizes(m.labels[(s.from+s.to)/2], m.k), partition.Identity(m.k)}
	}
	joined := len(all) > 1 && m.joinAlike(all) || thrifty && m.dissolve(all)
	if joined {
		m.rename(all)
	}
	return joined
}

// joinAlike joins two communities in each epoch in which they are surely far closer than in some other, and either
// closer again by as much, or too close to tell their nodes apart. An epoch with too few edges to tell joins none.
func (m *tracker) joinAlike(all []epoch) (joined bool) {
	const (
		closer = 0.1 // of the greatest distance
		errors = 2
	)
	distances := make([]distance, len(all))
	for b := range m.k {
		for a := range b {
			greatest := 0.0
			for e := range all {
				distances[e] = m.distance(&all[e], a, b)
				greatest = max(greatest, distances[e].value-errors*distances[e].error)
			}
			for e, d := range distances {
				sizes, joins := all[e].sizes, all[e].joins
				alike := max(d.value, 0)+errors*d.error < closer*greatest && d.loss < float64(sizes[a]+sizes[b]) || d.value+errors*d.error < closer*closer*greatest
				// Each joins only the first of a group, so that no chain of likenesses makes one.
				if alike && joins[a] == a && joins[b] == b && min(sizes[a], sizes[b]) > 0 {
					joins[b], joined = a, true
				}
			}
		}
	}
	return joined
}

// dissolve gives up the communities that are always like some other, as are nodes that only move together.
// One is kept if over its life it gains more than it costs to say which nodes are its members.
func (m *tracker) dissolve(all []epoch) (joined bool) {
	hosts := make([]bool, m.k)
	for c := range slices.Backward(hosts) {
		gain, cost, nearest := 0.0, 0.0, slices.Repeat([]int{c}, len(all))
		for e, epoch := range all {
			least := math.Inf(1)
			for other, members := range epoch.sizes {
				if other != c && epoch.joins[other] == other && min(members, epoch.sizes[c]) > 0 {
					if d := m.distance(&epoch, c, other); d.loss < least {
						least, nearest[e] = d.loss, other
					}
				}
			}
			if own, others := float64(epoch.sizes[c]), float64(epoch.sizes[nearest[e]]); own > 0 {
				gain, cost = gain+least, max(cost, own*math.Log1p(others/own)+others*math.Log1p(own/others))
			}
		}
		if !hosts[c] && gain < cost {
			for e, host := range nearest {
				all[e].joins[c], hosts[host], joined = host, true, true
			}
		}
	}
	return joined
}

// coarsen joins the communities that last throughout, and lie mostly within one of a coarser partition. It reports whether it joined any.
func (m *tracker) coarsen(coarse sbm.Partition) (joined bool) {
	const mostly = 0.5
	shared, passing := kernel.NewMatrix(m.k, coarse.K), make([]bool, m.k)
	for _, labels := range m.labels {
		for i, label := range labels {
			shared.Row(label)[coarse.Labels[i]]++
		}
		for c, size := range partition.Sizes(labels, m.k) {
			passing[c] = passing[c] || size == 0
		}
	}
	joins, firsts := partition.Identity(m.k), map[int]int{}
	for c := range joins {
		if host := floats.MaxIdx(shared.Row(c)); !passing[c] && shared.Row(c)[host] > mostly*floats.Sum(shared.Row(c)) {
			if first, met := firsts[host]; met {
				joins[c], joined = first, true
			} else {
				firsts[host] = c
			}
		}
	}
	m.relabel(span{0, m.Len()}, joins)
	return joined
}

func (m *tracker) relabel(s span, names []int) {
	for _, labels := range m.labels[s.from:s.to] {
		for i, label := range labels {
			labels[i] = names[label]
		}
	}
}

// rename joins the communities of each epoch, and gives each group the number whose last members are most like its own.
func (m *tracker) rename(all []epoch) {
	members := make([][]int, m.k) // of each number, when it was last in use
	for _, e := range all {
		m.relabel(e.span, e.joins)
		m.relabel(e.span, heirs(membersOf(m.labels[e.from], m.k), members, m.labels[e.from]))
		for c, nodes := range membersOf(m.labels[e.to-1], m.k) {
			if nodes != nil {
				members[c] = nodes
			}
		}
	}
}

func membersOf(labels []int, k int) [][]int {
	members := make([][]int, k)
	for i, label := range labels {
		members[label] = append(members[label], i)
	}
	return members
}

// heirs matches groups to numbers one to one, greedily by Jaccard's index. A group that is like none takes a new number if there is one.
func heirs(groups, numbers [][]int, labels []int) (names []int) {
	type match struct {
		group, number int
		likeness      float64
	}
	var matches []match
	for number, nodes := range numbers {
		shared := make([]int, len(groups))
		for _, i := range nodes {
			shared[labels[i]]++
		}
		for group, both := range shared {
			likeness := ratio(float64(both), float64(len(nodes)+len(groups[group])-both))
			if both == 0 { // behind all that share a node: groups with members first, and then unused numbers
				likeness = -float64(min(len(nodes), 1) + 2*(1-min(len(groups[group]), 1)))
			}
			matches = append(matches, match{group, number, likeness})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.likeness, a.likeness) })
	names, taken := slices.Repeat([]int{-1}, len(groups)), make([]bool, len(numbers))
	for _, m := range matches {
		if names[m.group] < 0 && !taken[m.number] {
			names[m.group], taken[m.number] = m.number, true
		}
	}
	return names
}
