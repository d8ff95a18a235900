package sbm

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/linalg"
)

// A graph is an undirected network whose vertices are groups of nodes.
type graph struct {
	*sparse // the edges between two vertices
	parts   []part
}

// A part is a group of nodes.
type part struct {
	inside float64 // edges
	volume float64 // the sum of degrees
	nodes  int32
}

// joined returns the union of two parts with so many edges between them.
func (p part) joined(q part, between float64) part {
	return part{p.inside + q.inside + between, p.volume + q.volume, p.nodes + q.nodes}
}

// newGraph has a vertex for each node.
func newGraph(edges *sparse) graph {
	g := graph{edges, make([]part, edges.size())}
	for i, degree := range edges.degrees() {
		g.parts[i] = part{volume: degree, nodes: 1}
	}
	return g
}

// graph returns the positive edges of all layers. A heavy edge at a low rate r may be
// one burst, not many edges, so none counts for more than exp(r).
func (c *Counts) graph() graph {
	if c.pool.weights == nil {
		return newGraph(c.pool)
	}
	degrees := c.pool.degrees()
	scale := c.precision / linalg.Sum(degrees)
	return newGraph(c.pool.mapped(func(i, j int32, w float64) float64 {
		if w *= c.precision; w > 1 {
			return min(w, math.Exp(degrees[i]*degrees[j]*scale))
		}
		return w
	}))
}

// guide is the graph with all its weight. Heavy edges are no evidence of how many communities there are, but they show where to look.
func (c *Counts) guide() graph {
	if c.pool.weights == nil {
		return newGraph(c.pool)
	}
	return newGraph(c.pool.mapped(func(_, _ int32, w float64) float64 { return w * c.precision }))
}

// contracted returns the graph with a vertex for each of k groups of vertices.
func (g graph) contracted(ctx context.Context, labels []int, k int) graph {
	z, parts := newGrouping(labels, k), make([]part, k)
	return graph{summedRows(ctx, k, len(g.index), func(row *rowSum, c int) {
		var whole part
		for _, i := range z.members[c] {
			others, weights := g.row(int(i))
			inside := 0.0
			for cell, j := range others {
				if label := labels[j]; label == c {
					inside += weights.at(cell)
				} else {
					row.add(int32(label), weights.at(cell))
				}
			}
			whole = whole.joined(g.parts[i], inside/2)
		}
		parts[c] = whole
	}), parts}
}

// inside returns the graph without the edges between groups.
func (g graph) inside(labels []int) graph {
	return graph{g.mapped(func(i, j int32, w float64) float64 { return when(labels[i] == labels[j], w) }), g.parts}
}
