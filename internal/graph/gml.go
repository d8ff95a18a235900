package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/markup"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A gml reads lists of keys and values. A value is a word, a string in quotes, or a list in brackets.
type gml struct {
	text  string
	at    int
	depth int // of lists
	err   error
}

// opening is the value of a key whose list follows. No word or string is like it.
const opening = "\x00["

// ReadGML reads the graphs of a text, which it takes over.
func ReadGML(ctx context.Context, text []byte) (graphs []*Graph, err error) {
	p := &gml{text: unsafe.String(unsafe.SliceData(text), len(text))}
	for key, value := range p.pairs() {
		if key == "graph" && value == opening {
			if graphs = append(graphs, p.readGraph(ctx)); len(graphs) > MaxGraphs {
				p.check(errGraphs)
			}
		}
	}
	return graphs, cmp.Or(ctx.Err(), p.err)
}

func (p *gml) readGraph(ctx context.Context) *Graph {
	g := &Graph{Direction: Undirected, threads: parallel.Threads(ctx)}
	for key, value := range p.pairs() {
		switch {
		case key == "node" && value == opening:
			p.readNode(g)
		case key == "edge" && value == opening:
			p.readEdge(g)
		case key == "directed":
			g.Direction = p.direction(value)
		case value == opening:
		case key == "name" || key == "label":
			g.Name = value
		case key == "crs":
			g.CRS = value
		}
		p.check(ctx.Err())
	}
	g.finish()
	if p.err == nil && len(g.Nodes) > 0 {
		p.checkIDs(g)
	}
	return g
}

// checkIDs refuses what NetworkX and igraph do: an id stands for a label, so a wrong one makes a wrong edge.
func (p *gml) checkIDs(g *Graph) {
	declared := make([]bool, len(g.IDs))
	for _, node := range g.Nodes {
		if declared[node] {
			p.err = fmt.Errorf("two nodes have the id %.40q; give each its own", g.IDs[node])
			return
		}
		declared[node] = true
	}
	if end := slices.IndexFunc(g.Ends, func(node int32) bool { return !declared[node] }); end >= 0 {
		p.at = g.Edges[end/2].Offset
		p.check(fmt.Errorf("no node has the id %.40q; add that node, or remove this edge", g.IDs[g.Ends[end]]))
	}
}

func (p *gml) readNode(g *Graph) {
	id := ""
	for key, value := range p.pairs() {
		switch {
		case value == opening:
		case key == "id":
			id = value
		default:
			p.check(g.NodeAttributes.set(key, value))
		}
	}
	p.check(g.addNode(id))
}

func (p *gml) readEdge(g *Graph) {
	source, target, e := "", "", Edge{Offset: p.at}
	for key, value := range p.pairs() {
		switch {
		case value == opening:
		case key == "source":
			source = value
		case key == "target":
			target = value
		case key == "directed": // as Gephi writes it
			e.Direction = p.direction(value)
		case key == "id":
			p.check(g.EdgeAttributes.set(ID, value))
		default:
			p.check(g.EdgeAttributes.set(key, value))
		}
	}
	p.check(g.addEdge(source, target, e))
}

func (p *gml) direction(word string) Direction {
	direction, err := parseDirection(word)
	p.check(err)
	return direction
}

func (p *gml) check(err error) {
	if err != nil && p.err == nil {
		p.err = &delimited.LineError{Line: 1 + delimited.CountLines(p.text[:p.at]), Err: err}
	}
}

// pairs yields the keys and values of the present list. An inner list that the caller does not read is passed over.
func (p *gml) pairs() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for depth := p.depth; p.depth >= depth; {
			own := p.depth == depth
			key, value, ok := p.next()
			if !ok || own && key != "" && !yield(key, value) {
				return
			}
		}
	}
}

var errCutShort = errors.New("the file is cut short, or a bracket or a quote is left open")

// next reads a key and its value, or else the end of a list, which has no key.
func (p *gml) next() (key, value string, ok bool) {
	switch key = p.token(); {
	case p.err != nil || key == "" && p.depth == 0:
		return "", "", false
	case key == "]" && p.depth > 0:
		p.depth--
		return "", "", true
	case key == "":
		p.check(errCutShort)
	case strings.IndexByte(`"[]+-.0123456789`, key[0]) >= 0:
		p.check(fmt.Errorf("%.40q stands where a key should", key))
	}
	switch value = p.token(); {
	case value == "":
		p.check(errCutShort)
	case value == "]":
		p.check(fmt.Errorf("the key %.40q has no value", key))
	case value == "[":
		if value, p.depth = opening, p.depth+1; p.depth > markup.MaxDepth {
			p.check(fmt.Errorf("lists nest more than %d deep", markup.MaxDepth))
		}
	case value[0] == '"':
		value = strings.TrimSpace(markup.Unescape(value[1 : len(value)-1]))
	}
	return key, value, p.err == nil
}

// token returns a bracket, a word, or a string with its quotes; and at the end "".
func (p *gml) token() string {
	text, from := p.text, p.at
	for from < len(text) && (text[from] <= ' ' || text[from] == '#') {
		if text[from] == '#' {
			from = delimited.LineEnd(text, from)
		} else {
			from++
		}
	}
	to := from + 1
	switch {
	case from == len(text):
		to = from
	case text[from] == '"':
		n := strings.IndexByte(text[to:], '"')
		if to += n + 1; n < 0 || strings.IndexByte(text[from:to], 0) >= 0 {
			p.at = from
			p.check(errCutShort)
			return ""
		}
	case text[from] != '[' && text[from] != ']':
		for to < len(text) && text[to] > ' ' && text[to] != '[' && text[to] != ']' && text[to] != '"' {
			to++
		}
	}
	p.at = to
	return text[from:to]
}
