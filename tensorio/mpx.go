package tensorio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// A multinet reads the sections of an .mpx file, and passes its edges on as
// rows of source, target, layer and weight.
type multinet struct {
	edges      table.Batch
	sink       table.Sink
	section    string
	multilayer bool // edges name a layer for each end

	actors, layers []string
	oneWay         map[string]bool
	own            map[string][]string // attributes of edges, by layer
	common         []string            // those that all layers have
	weight         string              // the attribute that is the value
	weighted       bool
}

// readMultinet reads the format of the multinet library. Layers are undirected
// unless they are declared otherwise.
func (r *reader) readMultinet(ctx context.Context, in *input) (*listing, error) {
	text, err := r.openText(in, delimited.Dialect{Separator: cmp.Or(r.Separator, ',')})
	if err != nil {
		return nil, err
	}
	p := r.numbersIn(1, networkModes)
	edges := r.newCollector(p)
	m := &multinet{edges: table.Batch{Width: p.width}, sink: edges.add, section: "EDGES", weight: "weight", oneWay: make(map[string]bool), own: make(map[string][]string)}
	if len(r.Values) > 1 {
		return nil, message.Errorf("{value}: the value of an edge is one of its attributes, or count")
	} else if len(r.Values) == 1 {
		m.weight = r.Values[0]
	}
	p.names[len(networkModes)] = m.weight
	if err := text.Each(ctx, m.add, func() error { return m.edges.Pour(m.sink, nil) }); err != nil {
		return nil, err
	}
	l, err := r.gather(ctx, p, []*collector{edges})
	switch {
	case err != nil:
		return nil, err
	case len(l.cells.Values) == 0:
		return nil, errNoRows
	case !m.weighted && len(r.Values) == 1 && !words.Named(m.weight)(count):
		return nil, message.Errorf("{value}: no edge has the attribute %q", m.weight)
	case !m.weighted:
		l.value = count
	}
	l.kind, l.nodes, l.direction, l.columns = fromNetwork, []int{0, 1}, Undirected, nil
	r.relabel(ctx, l, l.nodes, m.actors)
	r.relabel(ctx, l, []int{layerMode}, m.layers)
	if len(m.oneWay) > 0 {
		l.oneWayLayers = m.oneWay
		r.note("declared-direction", "each layer has the direction that the file declares")
	}
	return l, nil
}

func (m *multinet) add(row *table.Row) error {
	first := row.Fields[0]
	switch {
	case strings.HasPrefix(first, "--"):
		return nil
	case strings.HasPrefix(first, "#") && row.Filled() == 1:
		m.section = strings.Clone(strings.ToUpper(strings.TrimSpace(first[1:])))
		if word, kind, _ := strings.Cut(m.section, " "); word == "TYPE" || word == "VERSION" {
			m.section, m.multilayer = word, m.multilayer || strings.TrimSpace(kind) == "MULTILAYER"
		}
		return nil
	case m.section == "EDGES":
		return m.addEdge(row)
	}
	fields := make([]string, delimited.Extent(row.Fields))
	for i := range fields {
		if err := checkText(row.Fields[i]); err != nil {
			return row.Errorf("%w", err)
		}
		fields[i] = strings.Clone(norm.NFC.String(row.Fields[i]))
	}
	if fields[0] == "" {
		return row.Errorf("the first field is empty")
	}
	if err := m.declare(fields); err != nil {
		return row.Errorf("%w", err)
	}
	return nil
}

// declare takes a line from any section but that of the edges.
func (m *multinet) declare(fields []string) error {
	switch m.section {
	case "VERSION", "ACTOR ATTRIBUTES", "NODE ATTRIBUTES", "VERTEX ATTRIBUTES":
	case "TYPE":
		m.multilayer = strings.EqualFold(fields[0], "multilayer")
	case "ACTORS":
		m.actors = append(m.actors, fields[0])
	case "VERTICES", "NODES":
		if len(fields) < 2 || fields[1] == "" {
			return errors.New("a vertex needs an actor and a layer")
		}
		m.actors, m.layers = append(m.actors, fields[0]), append(m.layers, fields[1])
	case "LAYERS":
		direction := slices.IndexFunc(fields[1:], words.Named("directed"))
		m.layers = append(m.layers, fields[0])
		if direction == 0 || direction == 1 && fields[0] == fields[1] {
			m.oneWay[fields[0]] = true
		}
	case "EDGE ATTRIBUTES":
		switch n := len(fields); {
		case n == 2:
			m.common = append(m.common, m.spelled(fields[0]))
		case n == 3 || n == 4 && fields[0] == fields[1]:
			m.own[fields[0]] = append(m.own[fields[0]], m.spelled(fields[n-2]))
		}
	default:
		return fmt.Errorf("#%.40s is not a section of a multinet file", m.section)
	}
	return nil
}

func (m *multinet) addEdge(row *table.Row) error {
	ends, fixed := [3]int{0, 1, 2}, 3
	if m.multilayer {
		ends, fixed = [3]int{0, 2, 1}, 4
	}
	if len(row.Fields) < fixed {
		return row.Errorf("an edge needs %d fields, and this one has %d", fixed, len(row.Fields))
	}
	layer, weight := row.Fields[ends[layerMode]], "1"
	if m.multilayer && row.Fields[3] != layer {
		return row.Errorf("this edge joins two layers, which a tensor cannot hold")
	}
	// A layer's own attributes come before those of all layers.
	for _, attributes := range [][]string{m.own[layer], m.common} {
		if at := slices.Index(attributes, m.weight); at >= 0 {
			weight, m.weighted = row.Field(fixed+at), true
		}
		fixed += len(attributes)
	}
	return m.edges.Add(row.Line, []string{row.Fields[ends[0]], row.Fields[ends[1]], layer, weight}, m.sink)
}

// spelled returns the name of an attribute, in the letter case of the weight's if it is that.
func (m *multinet) spelled(attribute string) string {
	if strings.EqualFold(attribute, m.weight) {
		return m.weight
	}
	return attribute
}
