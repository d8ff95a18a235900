package sbm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/partition"
)

// cut returns k communities: those of z joined, or else divided.
func (p *planted) cut(ctx context.Context, z Partition, k int) Partition {
	if k == z.K {
		return z
	}
	g := p.contracted(ctx, z.Labels, z.K)
	if p.measure(&z, g.parts); k < z.K {
		joins, _ := p.linked(ctx, g, k)
		return Partition{K: k, Labels: composed(z.Labels, joins)}
	}
	labels, _ := p.linked(ctx, p.inside(z.Labels), k)
	return Partition{K: k, Labels: labels}
}

// curve returns z and ever coarser partitions, each with half as many communities as the last.
// A short first step, which is no level, shows whether even the closest communities are far apart.
func (p *planted) curve(ctx context.Context, z Partition) (curve []Partition) {
	const firstShare = 4
	for g := p.contracted(ctx, z.Labels, z.K); ctx.Err() == nil; {
		p.measure(&z, g.parts)
		if curve = append(curve, z); z.K == 1 {
			break
		}
		k := z.K / 2
		if len(curve) == 1 {
			k = z.K - max(1, z.K/firstShare)
		}
		joins, joined := p.linked(ctx, g, k)
		g, z = joined, Partition{K: k, Labels: composed(z.Labels, joins)}
	}
	if len(curve) > 1 {
		curve[1].Labels = nil
	}
	slices.Reverse(curve)
	return curve
}

// linked groups the vertices of g into k, by the mergers that lose the least likelihood.
func (p *planted) linked(ctx context.Context, g graph, k int) (labels []int, joined graph) {
	labels = partition.Identity(g.size())
	for g.size() > k && ctx.Err() == nil {
		// A round takes the strongest links alone, as the others may change with them.
		joins := p.strongestLinks(g, min(g.size()-k, max(1, g.size()/3)))
		count := renumber(joins)
		g, labels = g.contracted(ctx, joins, count), composed(labels, joins)
	}
	return labels, g
}

// strongestLinks joins vertices to their best partners, up to so many times.
// A partner is a neighbour, or else the vertex next in volume.
func (p *planted) strongestLinks(g graph, most int) (labels []int) {
	type link struct {
		from, to      int
		between, gain float64
	}
	order := partition.Identity(g.size())
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(g.parts[a].volume, g.parts[b].volume) })
	links, communities := make([]link, g.size()), p.communities(g.parts)
	for place, i := range order {
		if place == len(order)-1 {
			place -= 2
		}
		best := link{i, order[place+1], 0, p.joining(&communities[i], &communities[order[place+1]], 0, math.Inf(-1))}
		others, weights := g.row(i)
		for c, j := range others {
			if gain := p.joining(&communities[i], &communities[j], weights.at(c), best.gain); gain > best.gain {
				best = link{i, int(j), weights.at(c), gain}
			}
		}
		links[i] = best
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.gain, a.gain) })

	labels = partition.Identity(g.size())
	root := func(i int) int {
		for ; labels[i] != i; i = labels[i] {
			labels[i] = labels[labels[i]]
		}
		return i
	}
	// Two vertices that choose each other make two links. One whose ends have grown must still be as good as the last.
	links = links[:min(2*most, len(links))]
	for _, l := range links {
		from, to, least := root(l.from), root(l.to), links[len(links)-1].gain
		if a, b := &communities[from], &communities[to]; most > 0 && from != to && p.joining(a, b, l.between, math.Inf(-1)) >= least {
			*b, labels[from], most = p.scored(b.joined(a.part, l.between)), to, most-1
		}
	}
	for i := range labels {
		labels[i] = root(i)
	}
	return labels
}
