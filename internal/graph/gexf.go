package graph

import (
	"cmp"
	"context"
	"strings"
)

type gexf struct {
	document
	nodeTitles, edgeTitles map[string]string // of attributes, by id
}

// ReadGEXF reads the graph of a text, which it takes over. Nested nodes are nodes like any other.
func ReadGEXF(ctx context.Context, text []byte) ([]*Graph, error) {
	d := new(gexf)
	return d.read(ctx, text, "gexf", func() {
		for name := range d.Children() {
			if name == "graph" {
				d.nodeTitles, d.edgeTitles = make(map[string]string), make(map[string]string)
				d.startGraph(cmp.Or(d.direction("defaultedgetype"), Undirected))
				for name := range d.Children() {
					d.readPart(name)
				}
			}
		}
	})
}

// readPart reads a child of a graph or of a node.
func (d *gexf) readPart(name string) {
	switch name {
	case "attributes":
		d.readDeclarations()
	case "nodes", "edges":
		for name := range d.Children() {
			switch name {
			case "node":
				d.readNode()
			case "edge":
				d.addEdge(edgeTypes[strings.ToLower(d.Attribute("type"))], d.readEdge)
			}
		}
	}
}

func (d *gexf) readDeclarations() {
	titles, attributes := d.nodeTitles, &d.graph.NodeAttributes
	if d.Attribute("class") == "edge" {
		titles, attributes = d.edgeTitles, &d.graph.EdgeAttributes
	}
	for range d.Children() {
		id := d.Attribute("id")
		titles[id] = cmp.Or(d.Attribute("title"), id)
		if id == "weight" { // Gephi's own, whatever its title
			titles[id] = id
		}
		d.check(attributes.setDefault(titles[id], d.declaredDefault()))
	}
}

// readValue reads an attvalue, which version 1.0 ties to its attribute by id.
func (d *gexf) readValue(titles map[string]string) setting {
	id := cmp.Or(d.Attribute("for"), d.Attribute("id"))
	return setting{cmp.Or(titles[id], id), d.Attribute("value")}
}

func (d *gexf) readNode() {
	id, settings := d.Attribute("id"), append(make([]setting, 0, 8), setting{"label", d.Attribute("label")})
	for name := range d.Children() {
		if name != "attvalues" {
			d.readPart(name)
			continue
		}
		for range d.Children() {
			settings = append(settings, d.readValue(d.nodeTitles))
		}
	}
	d.addNode(id, settings)
}

func (d *gexf) readEdge(attributes *Attributes) {
	d.keep("weight", "label", "kind")
	d.keep(times...)
	if edgeTypes[strings.ToLower(d.Attribute("type"))] == Unstated {
		d.keep("type")
	}
	for name := range d.Children() {
		for range d.Children() {
			switch name {
			case "attvalues":
				s := d.readValue(d.edgeTitles)
				d.check(attributes.set(s.name, s.text))
			case "spells", "slices":
				d.keep(times...)
			}
		}
	}
}

// edgeTypes are those of the format. NetworkX writes a user's own attribute named type in their place.
var edgeTypes = map[string]Direction{"directed": Directed, "undirected": Undirected, "mutual": Undirected}

// times are the attributes that say when an edge is there.
var times = []string{"start", "end", "timestamp"}

// keep makes attributes of the present element those of the edge.
func (d *gexf) keep(names ...string) {
	for _, name := range names {
		d.check(d.graph.EdgeAttributes.set(name, d.Attribute(name)))
	}
}
