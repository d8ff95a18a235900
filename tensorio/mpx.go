package tensorio

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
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
	const copies = 2 // the text, and its edges
	text, err := r.wholeText(in, copies)
	if err != nil {
		return nil, err
	}
	p := r.numbersIn(1, networkModes)
	edges := r.newCollector(p)
	m := &multinet{edges: table.Batch{Width: p.width}, sink: edges.add, weight: weightColumn, oneWay: make(map[string]bool), own: make(map[string][]string)}
	if len(r.Values) > 1 {
		return nil, message.Errorf("{value}: the value of an edge is one of its attributes, or count")
	} else if len(r.Values) == 1 {
		m.weight = r.Values[0]
	}
	p.names[len(networkModes)] = m.weight
	// What is declared holds for the edges above it too, so the declarations are read first.
	dialect := delimited.Dialect{Separator: cmp.Or(r.Separator, ',')}
	if err := cmp.Or(m.walk(ctx, withoutLastEdges(text), dialect, m.addDeclaration), m.walk(ctx, text, dialect, m.addEdge)); err != nil {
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

// edgesSection is the one in which a file starts.
const edgesSection = "EDGES"

// withoutLastEdges cuts off the last section if it is the edges, as it mostly is.
func withoutLastEdges(text []byte) []byte {
	last := bytes.LastIndexByte(text, '#')
	if last < 0 || bytes.HasPrefix(text[last+1:], []byte(edgesSection)) && (last == 0 || text[last-1] == '\n') {
		return text[:max(last, 0)]
	}
	return text
}

// walk visits the rows that are neither comments nor the titles of sections.
func (m *multinet) walk(ctx context.Context, text []byte, dialect delimited.Dialect, visit func(*table.Row) error) error {
	rows, err := table.OpenText(bytes.NewReader(text), dialect)
	if err != nil {
		return err
	}
	m.section = edgesSection
	return rows.Each(ctx, func(row *table.Row) error {
		switch first := row.Fields[0]; {
		case strings.HasPrefix(first, "--"):
		case strings.HasPrefix(first, "#") && row.Filled() == 1:
			m.section = strings.Clone(strings.ToUpper(strings.TrimSpace(first[1:])))
			if word, kind, _ := strings.Cut(m.section, " "); word == "TYPE" || word == "VERSION" {
				m.section, m.multilayer = word, m.multilayer || strings.TrimSpace(kind) == "MULTILAYER"
			}
		default:
			return visit(row)
		}
		return nil
	}, func() error { return m.edges.Pour(m.sink, nil) })
}

func (m *multinet) addDeclaration(row *table.Row) error {
	if m.section == edgesSection {
		return nil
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

var layerFlag = regexp.MustCompile(`(?i)^((un)?directed|(no[ _]?)?loops|(un)?weighted)?$`)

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
		// The flags come in any order, after one layer or after the two that edges join.
		m.layers = append(m.layers, fields[0])
		if slices.ContainsFunc(fields[1:], words.Named("directed")) && (fields[1] == fields[0] || layerFlag.MatchString(fields[1])) {
			m.oneWay[fields[0]] = true
		}
	case "EDGE ATTRIBUTES":
		switch n := len(fields); {
		case n == 2 && slices.Contains(m.common, m.spelled(fields[0])): // declared again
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
	if m.section != edgesSection {
		return nil
	}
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
