// Package graph reads GraphML, GEXF and GML: nodes and edges, with their attributes as text.
package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxAttributes is the most attributes that edges may have among them, and likewise nodes.
const MaxAttributes = 1000

// ID is the attribute that holds an edge's own id, apart from any that is named id.
// NetworkX writes the keys of parallel edges there.
const ID = "edge id"

// A Graph shares the memory of the text that it was read from.
type Graph struct {
	Name  string
	Nodes []string // their ids
	Edges []Edge
	// Direction is that of the edges that state none.
	Direction Direction
	// CRS names the system of the nodes' x and y, if they are not a mere layout.
	CRS string

	NodeAttributes, EdgeAttributes Attributes
}

// An Edge joins two nodes, by their ids. They need not be declared.
type Edge struct {
	Source, Target string
	Offset         int // in the text
	Direction      Direction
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

// Attributes is a sparse table, with a row for each node or edge.
type Attributes struct {
	Columns []Column
	byName  map[string]int
	values  []value
	ends    []int // of each row's values
}

// A Column is one attribute.
type Column struct {
	Name, Default string
	// Varies says that some row has several values: a list, or a series in time.
	Varies bool

	last int // 1 more than the place among the values of its latest
}

type value struct {
	column int
	text   string
}

var errAttributes = fmt.Errorf("there are more attributes than the limit of %d", MaxAttributes)

// column finds an attribute, which it adds if it is new.
func (a *Attributes) column(name string) (int, error) {
	c, ok := a.byName[name]
	if ok {
		return c, nil
	}
	if c = len(a.Columns); c == MaxAttributes {
		return 0, errAttributes
	} else if c == 0 {
		a.byName = make(map[string]int)
	}
	a.byName[name], a.Columns = c, append(a.Columns, Column{Name: name})
	return c, nil
}

// set gives the row that is being read a value, unless that is empty.
func (a *Attributes) set(name, text string) error {
	if text == "" {
		return nil
	}
	c, err := a.column(name)
	if err != nil {
		return err
	}
	column := &a.Columns[c]
	if column.last > a.start(len(a.ends)) && a.values[column.last-1].text != text {
		column.Varies = true
	}
	a.values = append(roomy(a.values), value{c, text})
	column.last = len(a.values)
	return nil
}

func (a *Attributes) setDefault(name, text string) error {
	c, err := a.column(name)
	if err == nil {
		a.Columns[c].Default = cmp.Or(text, a.Columns[c].Default)
	}
	return err
}

func (a *Attributes) start(row int) int {
	if row == 0 {
		return 0
	}
	return a.ends[row-1]
}

func (a *Attributes) endRow() { a.ends = append(roomy(a.ends), len(a.values)) }

// roomy doubles a full list, which append would copy five times as often.
func roomy[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}

// At returns a row's value in a column, or else the default.
func (a *Attributes) At(row, column int) string {
	for _, v := range a.values[a.start(row):a.ends[row]] {
		if v.column == column {
			return v.text
		}
	}
	return a.Columns[column].Default
}

// Find returns the column of the first of some names that there is, in any letter case, or -1.
func (a *Attributes) Find(names ...string) int {
	for _, name := range names {
		if c, ok := a.byName[name]; ok {
			return c
		}
		if c := slices.IndexFunc(a.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); c >= 0 {
			return c
		}
	}
	return -1
}

// addNode ends a node, whose attributes have been set.
func (g *Graph) addNode(id string) error {
	if id == "" {
		return errors.New("a node has no id")
	}
	g.Nodes = append(roomy(g.Nodes), id)
	g.NodeAttributes.endRow()
	return nil
}

// addEdge ends an edge, whose attributes have been set.
func (g *Graph) addEdge(e Edge) error {
	if e.Source == "" || e.Target == "" {
		return errors.New("an edge lacks its source or its target")
	}
	g.Edges = append(roomy(g.Edges), e)
	g.EdgeAttributes.endRow()
	return nil
}
