package graph

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tenmix/tenmix/internal/markup"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A document is what GraphML and GEXF have in common.
type document struct {
	*markup.Reader
	graph   *Graph // the one being read
	graphs  []*Graph
	threads int
}

// read passes the root element, which must have the given name, to a function.
func (d *document) read(ctx context.Context, text []byte, root string, readRoot func()) ([]*Graph, error) {
	d.Reader, d.threads = markup.NewReader(ctx, text), parallel.Threads(ctx)
	for name := range d.Children() {
		if name != root {
			d.Fail(fmt.Errorf("the file starts with <%.40s>, not with <%s>", name, root))
		}
		readRoot()
	}
	for _, g := range d.graphs {
		g.finish()
	}
	return d.graphs, d.Err()
}

func (d *document) check(err error) {
	if err != nil {
		d.Fail(err)
	}
}

func (d *document) direction(attribute string) Direction {
	direction, err := parseDirection(d.Attribute(attribute))
	d.check(err)
	return direction
}

func (d *document) startGraph(direction Direction) {
	d.graph = &Graph{Name: cmp.Or(d.Attribute("id"), d.Attribute("name")), Direction: direction, threads: d.threads}
	if d.graphs = append(d.graphs, d.graph); len(d.graphs) > MaxGraphs {
		d.Fail(errGraphs)
	}
}

// addEdge adds the edge that the reader stands at, once a function has read its attributes.
func (d *document) addEdge(direction Direction, readAttributes func(*Attributes)) {
	source, target, e := d.Attribute("source"), d.Attribute("target"), Edge{d.Offset(), direction}
	d.check(d.graph.EdgeAttributes.set(ID, d.Attribute("id")))
	readAttributes(&d.graph.EdgeAttributes)
	d.check(d.graph.addEdge(source, target, e))
}

// declaredDefault reads the rest of an attribute's declaration.
func (d *document) declaredDefault() (text string) {
	for name := range d.Children() {
		if name == "default" {
			text = d.Text()
		}
	}
	return text
}

// A setting is an attribute of a node that is still open, and so may yet hold other nodes.
type setting struct{ name, text string }

func (d *document) addNode(id string, settings []setting) {
	for _, s := range settings {
		d.check(d.graph.NodeAttributes.set(s.name, s.text))
	}
	d.check(d.graph.addNode(id))
}
