package tensorio

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/graph"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/table"
)

// An edgeTable is a graph as a [table.Table]. Its header is line 0.
type edgeTable struct {
	*graph.Graph
	text   []byte
	head   []table.Row
	labels []string // of all nodes
	weight int      // the attribute, or -1

	direction Direction
	mixed     bool // some edges are directed, and others not
	bothWays  bool // an undirected edge has a row each way
}

func (r *reader) newEdgeTable(g *graph.Graph, text []byte) (*edgeTable, error) {
	t := &edgeTable{Graph: g, text: text, weight: g.EdgeAttributes.Find(weightColumn)}
	t.labels = distinctLabels(g.IDs, nodeNames(g))
	for _, text := range t.labels {
		if err := checkText(text); err != nil {
			return nil, err
		}
	}
	r.placeNodes(g, t.labels)
	t.judgeDirection()
	t.bothWays = t.mixed && r.Direction != Undirected
	t.readHead()
	return t, nil
}

// nodeNames returns the attribute that names the nodes, in the order of their ids. One that most
// nodes share with another is a class, though it be called label.
func nodeNames(g *graph.Graph) []string {
	n := len(g.IDs)
	for _, attribute := range []string{"label", "name", "id"} {
		c := g.NodeAttributes.Find(attribute)
		if c < 0 {
			continue
		}
		names, named := make([]string, n), make([]string, 0, n)
		for i, code := range g.Nodes {
			if names[code] = norm.NFC.String(strings.TrimSpace(g.NodeAttributes.At(i, c))); names[code] != "" {
				named = append(named, names[code])
			}
		}
		if kinds, _ := union(named); 2*len(kinds) > len(named) {
			return names
		}
	}
	return make([]string, n)
}

// placeNodes takes x and y for coordinates only if the graph says that they are degrees, as OSMnx does.
func (r *reader) placeNodes(g *graph.Graph, labels []string) {
	attributes := &g.NodeAttributes
	latitude, longitude := attributes.Find("latitude", "lat"), attributes.Find("longitude", "lon", "long", "lng")
	if min(latitude, longitude) < 0 && strings.HasSuffix(g.CRS, ":4326") {
		latitude, longitude = attributes.Find("y"), attributes.Find("x")
	}
	for i := 0; i < len(g.Nodes) && min(latitude, longitude) >= 0; i++ {
		r.place(labels[g.Nodes[i]], attributes.At(i, latitude), attributes.At(i, longitude))
	}
}

func (t *edgeTable) judgeDirection() {
	var seen [graph.Undirected + 1]bool
	for _, e := range t.Edges {
		seen[cmp.Or(e.Direction, t.Direction)] = true
	}
	switch {
	case seen[graph.Directed]:
		t.direction, t.mixed = Directed, seen[graph.Undirected]
	case seen[graph.Undirected]:
		t.direction = Undirected
	}
}

// readHead names the columns. Gephi's GML and Newman's call the weight "value".
func (t *edgeTable) readHead() {
	const sampled = 100
	header := slices.Clone(endModes)
	for _, column := range t.EdgeAttributes.Columns {
		name := strings.Clone(norm.NFC.String(column.Name))
		if slices.Contains(endModes, name) {
			name = "edge " + name
		}
		header = append(header, name)
	}
	if c := t.EdgeAttributes.Find("value"); t.weight < 0 && c >= 0 {
		for edge := range t.Edges {
			if text := t.EdgeAttributes.At(edge, c); text != "" {
				if number.Is(text) {
					t.weight = c
				}
				break
			}
		}
	}
	t.head = []table.Row{{Fields: header}}
	all := slices.Repeat([]table.Use{table.AsText}, len(header))
	for edge := range min(sampled, len(t.Edges)) {
		fields := make([]string, len(header))
		t.fill(fields, edge, all)
		t.head = append(t.head, table.Row{Line: 1, Fields: fields})
	}
}

// fill writes an edge's fields. One without a weight weighs 1.
func (t *edgeTable) fill(fields []string, edge int, uses []table.Use) {
	fields[0], fields[1] = t.labels[t.Ends[2*edge]], t.labels[t.Ends[2*edge+1]]
	for c, use := range uses[len(endModes):] {
		if use == table.Unused {
			continue
		}
		text := strings.TrimSpace(t.EdgeAttributes.At(edge, c))
		if text == "" && c == t.weight {
			text = "1"
		}
		fields[len(endModes)+c] = text
	}
}

// Head implements [table.Table].
func (t *edgeTable) Head() []table.Row { return t.head }

// Scan implements [table.Table].
func (t *edgeTable) Scan(ctx context.Context, _ int, uses []table.Use, newSink func() table.Sink) error {
	const least = 1 << 14 // edges that are worth a thread
	sinks := make([]table.Sink, min(parallel.Threads(ctx), 1+len(t.Edges)/least))
	for i := range sinks {
		sinks[i] = newSink()
	}
	errs := make([]error, len(sinks))
	parallel.Shares(ctx, len(t.Edges), len(sinks), func(i, from, to int) { errs[i] = t.pour(ctx, from, to, uses, sinks[i]) })
	return cmp.Or(errs...)
}

func (t *edgeTable) pour(ctx context.Context, from, to int, uses []table.Use, sink table.Sink) error {
	fields, typed := make([]string, len(uses)), slices.Repeat([]table.Typed{{Number: math.NaN()}}, len(uses))
	batch, line, offset := table.Batch{Width: len(uses)}, 1, 0
	for edge := from; edge < to; edge++ {
		e := t.Edges[edge]
		line, offset = line+bytes.Count(t.text[offset:e.Offset], []byte{'\n'}), e.Offset
		t.fill(fields, edge, uses)
		typed[0].Entry, typed[1].Entry = int(t.Ends[2*edge])+1, int(t.Ends[2*edge+1])+1
		err := batch.AddTyped(line, fields, typed, sink)
		if err == nil && t.bothWays && cmp.Or(e.Direction, t.Direction) == graph.Undirected && fields[0] != fields[1] {
			fields[0], fields[1], typed[0], typed[1] = fields[1], fields[0], typed[1], typed[0]
			err = batch.AddTyped(line, fields, typed, sink)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return batch.Pour(sink, nil)
}
