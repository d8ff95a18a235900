package tensorio

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/tenmix/tenmix/internal/graph"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// graphBytes is the most memory that a graph takes for each byte of its text, as programs write it.
const graphBytes = 4

// readGraph reads GraphML, GEXF or GML as a table of edges, whose columns are
// source, target and their attributes.
func (r *reader) readGraph(ctx context.Context, in *input, parse func(context.Context, []byte) ([]*graph.Graph, error)) (*listing, error) {
	text, err := r.wholeText(in, graphBytes)
	if err != nil {
		return nil, err
	}
	graphs, err := parse(ctx, text)
	if err != nil {
		return nil, err
	}
	g, err := r.chooseGraph(graphs)
	if err != nil {
		return nil, err
	}
	t, err := r.newEdgeTable(g, text)
	if err != nil {
		return nil, err
	}
	p, err := r.planEdges(t)
	if err != nil {
		return nil, err
	}
	nodes := p.endModes()
	for _, k := range nodes {
		p.modes[k].byEntry = true
	}
	l, err := r.collect(ctx, t, p)
	if err != nil {
		return nil, err
	}
	if l.adds = true; nodes == nil {
		return l, nil
	}
	labels, places := r.unite(ctx, t.labels)
	for _, k := range nodes {
		l.modes[k].Labels = labels
		renumber(ctx, l.cells.Index[k], places[0])
	}
	l.nodes, l.direction = nodes, t.direction
	if t.direction == Undirected && r.Direction != Directed || t.mixed && r.Direction == Undirected {
		l.orient()
	}
	return l, nil
}

// endModes returns the modes that are the first two columns, or nil unless both are.
func (p *plan) endModes() (modes []int) {
	for k, mode := range p.modes {
		if len(mode.columns) == 1 && mode.columns[0] < len(endModes) {
			modes = append(modes, k)
		}
	}
	if len(modes) < len(endModes) {
		return nil
	}
	return modes
}

func (r *reader) chooseGraph(graphs []*graph.Graph) (*graph.Graph, error) {
	if len(graphs) == 0 {
		return nil, errors.New("the file holds no graph")
	}
	chosen := 0
	if len(graphs) > 1 {
		names := make([]string, len(graphs))
		for i, g := range graphs {
			names[i] = cmp.Or(g.Name, strconv.Itoa(i+1))
		}
		var err error
		if chosen, err = r.choose(names, "graphs"); err != nil {
			return nil, err
		}
	}
	if len(graphs[chosen].Edges) == 0 {
		return nil, errNoRows
	}
	return graphs[chosen], nil
}

// planEdges takes the attribute named layer as the layer, and the weight as the value, unless the options choose.
func (r *reader) planEdges(t *edgeTable) (*plan, error) {
	header, attributes := t.head[0].Fields, &t.EdgeAttributes
	number := func(attribute int) string { return strconv.Itoa(len(endModes) + attribute + 1) }
	modes, values := r.Modes, r.Values
	if len(modes) == 0 {
		modes = slices.Clone(endModes)
		if layer := attributes.Find(networkModes[layerMode]); layer >= 0 {
			modes = append(modes, header[len(endModes)+layer])
		}
	}
	if len(values) == 0 {
		values = []string{countRows}
		if t.weight >= 0 && !slices.ContainsFunc(modes, words.Named(header[len(endModes)+t.weight])) {
			values = []string{number(t.weight)}
		}
	}
	g := &grid{header: header, sample: t.head[1:], width: len(header), naMarks: r.na, plain: true}
	p, err := r.planColumns(g, modes, values)
	if err != nil {
		return nil, err
	}
	for c, use := range p.uses()[len(endModes):] {
		if column := attributes.Columns[c]; use != table.Unused && column.Varies {
			return nil, message.Errorf("some edge has several values of %q, as a list or over time; give {value=count}, or export a table with a row for each", column.Name)
		}
	}
	p.leftOut = slices.DeleteFunc(p.leftOut, func(name string) bool { return name == graph.ID || name == "networkx_key" })
	if len(r.Modes) == 0 && len(p.leftOut) > 0 {
		r.note("edge-attributes", "any attribute of the edges can be the layer, as in {modes=source,target,%s}; {value} chooses the weight", p.leftOut[len(p.leftOut)-1])
	}
	return p, nil
}

// orient turns all edges the same way round, so that none can pass for the mirror image of
// another: a graph lists an undirected edge once, and parallel edges add up.
func (l *listing) orient() {
	from, to := l.cells.Index[l.nodes[0]], l.cells.Index[l.nodes[1]]
	for cell := range from {
		from[cell], to[cell] = min(from[cell], to[cell]), max(from[cell], to[cell])
	}
}
