// Package graph reads GraphML, GEXF and GML: nodes and edges, with their attributes as text.
package graph

import (
	"errors"
	"fmt"
	"strings"
	"sync"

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
	// Ids are looked up many at a time, which is faster: those that are taken, while others wait.
	waiting, taken idList
	numbering      sync.WaitGroup
	threads        int
}

type idList struct{ nodes, ends []string }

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
	g.waiting.nodes = append(g.waiting.nodes, id)
	g.numberIDs()
	g.NodeAttributes.endRow()
	return nil
}

// addEdge ends an edge, whose attributes have been set.
func (g *Graph) addEdge(source, target string, e Edge) error {
	if source == "" || target == "" {
		return errors.New("an edge lacks its source or its target")
	}
	g.Edges, g.waiting.ends = append(memory.Grow(g.Edges, 1), e), append(g.waiting.ends, source, target)
	g.numberIDs()
	g.EdgeAttributes.endRow()
	return nil
}

const idBatch = 1 << 13

// numberIDs looks up the ids that wait, once there are enough. Given a second thread, it does so while more are read.
func (g *Graph) numberIDs() {
	if len(g.waiting.nodes)+len(g.waiting.ends) < idBatch {
		return
	}
	g.numbering.Wait()
	if g.waiting, g.taken = g.taken, g.waiting; g.threads > 1 {
		g.numbering.Go(func() { g.number(&g.taken) })
	} else {
		g.number(&g.taken)
	}
}

// finish looks up the last ids.
func (g *Graph) finish() {
	g.numbering.Wait()
	g.number(&g.waiting)
}

func (g *Graph) number(ids *idList) {
	g.Nodes = append(memory.Grow(g.Nodes, len(ids.nodes)), g.ids.Codes(ids.nodes)...)
	g.Ends = append(memory.Grow(g.Ends, len(ids.ends)), g.ids.Codes(ids.ends)...)
	g.IDs, *ids = g.ids.Labels, idList{ids.nodes[:0], ids.ends[:0]}
}

// MaxGraphs is the most graphs that a file may hold.
const MaxGraphs = 1000

var errGraphs = fmt.Errorf("there are more graphs than the limit of %d", MaxGraphs)
