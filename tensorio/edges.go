package tensorio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/table"
)

// networkModes are the modes of the network formats.
var networkModes = []string{"source", "target", "layer"}

// endModes are those of the two ends of an edge.
var endModes = networkModes[:layerMode]

// layerMode is the place of the layers among them.
const layerMode = 2

// readEdges reads a multiplex edge list, in any of the layouts of muxViz and the CoMuNe lab.
// Other collections use the extension for plain edge lists, which are read as tables, as
// is any file whose columns the user has chosen.
func (r *reader) readEdges(ctx context.Context, in *input) (*listing, error) {
	text, err := r.openText(in, delimited.Dialect{Separator: r.Separator, Comments: "#%"})
	if err != nil {
		return nil, err
	}
	nodesPath, layersPath := cmp.Or(in.beside("_nodes.txt"), in.beside("_layout.txt")), in.beside("_layers.txt")
	if r.Separator == 0 && len(r.Modes) == 0 {
		if err := checkOneSeparator(text.Head()); err != nil {
			return nil, err
		}
	}
	width, _ := table.CommonWidth(text.Head())
	if len(r.Modes) > 0 || r.Matrix || width > 5 || width < 4 && nodesPath+layersPath == "" {
		return r.readTable(ctx, text)
	}
	e := edgeList{lone: !r.several}
	if e.nodes, err = r.readRoster(ctx, nodesPath); err != nil {
		return nil, err
	}
	if e.layers, err = r.readRoster(ctx, layersPath); err != nil {
		return nil, err
	}
	if e.grid, err = r.findGrid(text, r.judgeHeader); err != nil {
		return nil, err
	}
	if e.grid.width < 2 {
		return nil, errors.New("each row must give two nodes")
	}
	p, err := r.planEveryColumn(e.grid)
	if err != nil {
		return nil, err
	}
	if e.listing, err = r.collect(ctx, text, p); err != nil {
		return nil, err
	}
	layout, err := e.judgeLayout()
	if err != nil {
		return nil, err
	}
	return r.arrangeEdges(ctx, &e, layout)
}

// checkOneSeparator refuses rows like "1 2 | 3", in which several numbers would be one node.
func checkOneSeparator(rows []table.Row) error {
	for _, row := range rows {
		for _, field := range row.Fields {
			if parts := strings.Fields(field); len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !number.Is(part) }) {
				return row.Errorf("%w", message.Errorf("%.40q may be one column or several; for several, give {separator=space}, and choose them by number with {modes}, {nodes} and {value}", field))
			}
		}
	}
	return nil
}

// planEveryColumn reads the columns as labels, as only the whole file tells what they are.
// The weight's is read as a value too, or as that alone if it has fractions.
func (r *reader) planEveryColumn(g *grid) (*plan, error) {
	p, weight := newPlan(g), g.width-1
	if named := slices.IndexFunc(g.header, isWeight); named >= 0 {
		weight = named
	}
	if numbers, words := g.tally(weight); g.width > 2 && 4*numbers >= words {
		p.values = []int{weight}
	}
	for c := range g.width {
		p.modes = append(p.modes, modePlan{name: p.names[c], columns: []int{c}})
		if slices.Contains(p.values, c) && slices.ContainsFunc(g.column(c), func(field string) bool { return !number.IsWhole(field) }) {
			p.modes[c].coarsen, p.modes[c].unchecked = func(string) string { return noLabel }, true
		}
	}
	return p, r.setStyle(p, g)
}

// arrangeEdges makes a network of the columns.
func (r *reader) arrangeEdges(ctx context.Context, e *edgeList, layout edgeLayout) (*listing, error) {
	l := &listing{kind: fromNetwork, nodes: []int{0, 1}, value: weightColumn, columns: make([]string, len(e.modes))}
	l.cells.Values = e.cells.Values
	for k, c := range []int{layout.source, layout.target, layout.layer} {
		if c != noColumn {
			l.modes, l.columns[c] = append(l.modes, store.Mode{Name: networkModes[k], Labels: e.modes[c].Labels}), networkModes[k]
			l.cells.Index = append(l.cells.Index, e.cells.Index[c])
		}
	}
	switch value := strings.ToLower(strings.Join(r.Values, ",")); {
	case layout.weight != noColumn && (value == "" || value == weightColumn || value == strconv.Itoa(layout.weight+1)):
	case value == "" || value == count:
		l.value, l.counted = count, true
		for cell := range l.cells.Values {
			l.cells.Values[cell] = 1
		}
	default:
		return nil, message.Errorf("{value}: the value of an edge is its weight, or count; to choose the columns, give {modes} too")
	}
	if layout.otherLayer != noColumn {
		if cell := e.firstDifference(layout.layer, layout.otherLayer); cell >= 0 {
			return nil, fmt.Errorf("a tensor cannot hold edges between layers, such as that from node %s in layer %s to node %s in layer %s; leave those rows out",
				e.label(layout.source, cell), e.label(layout.layer, cell), e.label(layout.target, cell), e.label(layout.otherLayer, cell))
		}
	}
	r.note("edge-columns", "the columns are %s", layout.name)
	r.applyRoster(ctx, l, l.nodes, e.nodes)
	if layout.layer != noColumn {
		r.applyRoster(ctx, l, []int{layerMode}, e.layers)
	}
	return l, nil
}

// beside finds the file with a suffix whose name before that starts this one's,
// as air_nodes.txt goes with air_multiplex.edges. The longest such name wins.
func (in *input) beside(suffix string) (path string) {
	if in.stream != nil {
		return ""
	}
	folder, name := filepath.Split(in.name)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be listed shows no such file
	for _, entry := range entries {
		stem, found := strings.CutSuffix(entry.Name(), suffix)
		rest, starts := strings.CutPrefix(name, stem)
		if found && starts && strings.IndexAny(rest, "_-.") == 0 && len(folder+entry.Name()) > len(path) {
			path = folder + entry.Name()
		}
	}
	return path
}
