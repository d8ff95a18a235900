// Package graph reads GraphML, GEXF and GML: nodes and edges, with their attributes as text.
package graph

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/memory"
)

// ID is the attribute that holds an edge's own id, apart from any that is named id.
// NetworkX writes the keys of parallel edges there.
const ID = "edge id"

// A Graph is nodes and edges. Its attributes have a row for each, in the same order.
type Graph struct {
	Name string
	// IDs are those of all nodes, whether they are declared or only the end of an edge.
	IDs []string
	// Nodes are the declared ones, and Ends the source and the target of each edge, by their places among the IDs.
	Nodes, Ends []int32
	Edges       []Edge
	// Direction is that of the edges that state none.
	Direction Direction
	// CRS names the system of the nodes' x and y, if they are not a mere layout.
	CRS string

	NodeAttributes, EdgeAttributes Attributes

	ids label.Dictionary
	// Ids are looked up many at a time, which is faster.
	newNodes, newEnds []string
}

// An Edge is what is known of one besides its ends and its attributes.
type Edge struct {
	Offset    int // in the text
	Direction Direction
}

// Direction says whether an edge holds both ways.
type Direction uint8

// The directions.
const (
	Unstated Direction = iota
	Directed
	Undirected
)

// directions holds the words of all three formats.
var directions = map[string]Direction{
	"directed": Directed, "true": Directed, "1": Directed,
	"undirected": Undirected, "mutual": Undirected, "false": Undirected, "0": Undirected,
}

func parseDirection(word string) (Direction, error) {
	if word == "" {
		return Unstated, nil
	}
	if direction, ok := directions[strings.ToLower(word)]; ok {
		return direction, nil
	}
	return Unstated, fmt.Errorf("%.40q is not a direction", word)
}

// addNode ends a node, whose attributes have been set.
func (g *Graph) addNode(id string) error {
	if id == "" {
		return errors.New("a node has no id")
	}
	g.newNodes = append(g.newNodes, id)
	g.numberIDs(idBatch)
	g.NodeAttributes.endRow()
	return nil
}

// addEdge ends an edge, whose attributes have been set.
func (g *Graph) addEdge(source, target string, e Edge) error {
	if source == "" || target == "" {
		return errors.New("an edge lacks its source or its target")
	}
	g.Edges, g.newEnds = append(memory.Grow(g.Edges, 1), e), append(g.newEnds, source, target)
	g.numberIDs(idBatch)
	g.EdgeAttributes.endRow()
	return nil
}

const idBatch = 1 << 10

// numberIDs looks up the new ids, if there are at least so many.
func (g *Graph) numberIDs(least int) {
	if len(g.newNodes)+len(g.newEnds) < least {
		return
	}
	g.Nodes = append(memory.Grow(g.Nodes, len(g.newNodes)), g.ids.Codes(g.newNodes)...)
	g.Ends = append(memory.Grow(g.Ends, len(g.newEnds)), g.ids.Codes(g.newEnds)...)
	g.IDs, g.newNodes, g.newEnds = g.ids.Labels, g.newNodes[:0], g.newEnds[:0]
}

// MaxGraphs is the most graphs that a file may hold.
const MaxGraphs = 1000

var errGraphs = fmt.Errorf("there are more graphs than the limit of %d", MaxGraphs)
