package graph

import (
	"cmp"
	"context"
	"errors"
	"strings"
)

type graphML struct {
	document
	keys     map[string]key // by id
	defaults []key
}

// A key declares an attribute.
type key struct {
	name, domain, fallback string
	drawing                bool // yEd's, which has the node's label somewhere in it
}

// ReadGraphML reads the graphs of a text, which it takes over. Nested graphs are part of the outermost.
func ReadGraphML(ctx context.Context, text []byte) ([]*Graph, error) {
	d := &graphML{keys: make(map[string]key)}
	return d.read(ctx, text, "graphml", func() {
		for name := range d.Children() {
			switch name {
			case "key":
				d.readKey()
			case "graph":
				d.startGraph(d.direction("edgedefault"))
				d.setDefaults()
				d.readGraph(Unstated)
			}
		}
	})
}

func (d *graphML) readKey() {
	id, yFiles := d.Attribute("id"), d.Attribute("yfiles.type")
	k := key{name: cmp.Or(d.Attribute("attr.name"), id), domain: cmp.Or(d.Attribute("for"), "all"), drawing: yFiles != ""}
	if k.fallback = d.declaredDefault(); k.fallback != "" && len(d.graphs) > 0 {
		d.Fail(errors.New("a key with a default comes after the graph; move it to the top"))
	} else if k.fallback != "" && !k.drawing {
		d.defaults = append(d.defaults, k)
	}
	if d.keys[id] = k; len(d.keys) > 3*MaxAttributes { // of nodes, of edges, and of the graph
		d.Fail(errAttributes)
	}
}

func (d *graphML) setDefaults() {
	for _, k := range d.defaults {
		if k.domain == "node" || k.domain == "all" {
			d.check(d.graph.NodeAttributes.setDefault(k.name, k.fallback))
		}
		if k.domain == "edge" || k.domain == "all" {
			d.check(d.graph.EdgeAttributes.setDefault(k.name, k.fallback))
		}
	}
}

// readGraph gives a direction to the edges that state none.
func (d *graphML) readGraph(direction Direction) {
	for name := range d.Children() {
		switch name {
		case "node":
			d.readNode()
		case "edge":
			d.addEdge(cmp.Or(d.direction("directed"), direction), d.readEdge)
		case "data":
			if s := d.readData(); strings.EqualFold(s.name, "crs") {
				d.graph.CRS = s.text
			}
		case "hyperedge":
			d.Fail(errors.New("a hyperedge does not join two nodes; list its members in a table of hyperedge and node"))
		}
	}
}

func (d *graphML) readNode() {
	id, settings := d.Attribute("id"), make([]setting, 0, 8)
	for name := range d.Children() {
		switch name {
		case "data":
			settings = append(settings, d.readData())
		case "graph":
			d.readGraph(d.direction("edgedefault"))
		}
	}
	d.addNode(id, settings)
}

func (d *graphML) readEdge(attributes *Attributes) {
	for name := range d.Children() {
		switch name {
		case "data":
			s := d.readData()
			d.check(attributes.set(s.name, s.text))
		case "graph":
			d.Fail(errors.New("an edge holds a graph, which a tensor cannot"))
		}
	}
}

func (d *graphML) readData() setting {
	id := d.Attribute("key")
	k, declared := d.keys[id]
	switch {
	case !declared:
		d.Fail(errors.New("no <key> above declares the attribute " + id[:min(len(id), 40)]))
	case k.drawing:
		return setting{"label", d.drawnLabel()}
	}
	return setting{k.name, d.Text()}
}

// drawnLabel returns the first label in a drawing of yEd's.
func (d *graphML) drawnLabel() (label string) {
	for name := range d.Children() {
		if name == "NodeLabel" || name == "EdgeLabel" {
			label = cmp.Or(label, d.Text())
		} else {
			label = cmp.Or(label, d.drawnLabel())
		}
	}
	return label
}
