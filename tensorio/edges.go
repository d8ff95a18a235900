package tensorio

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/table"
)

// networkModes are the modes of the network formats.
var networkModes = []string{"source", "target", "layer"}

// layerMode is the place of the layers among them.
const layerMode = 2

// readEdges reads a multiplex edge list: layer, node, node and weight. Other
// collections use the extension for plain edge lists, which are read as tables,
// as is any file whose columns the user has chosen.
func (r *reader) readEdges(ctx context.Context, in *input) (*listing, error) {
	text, err := r.openText(in, delimited.Dialect{Separator: r.Separator, Comments: "#%"})
	if err != nil {
		return nil, err
	}
	nodesPath, layersPath := in.beside("_nodes.txt"), in.beside("_layers.txt")
	width, _ := table.CommonWidth(text.Head())
	if width == 5 && len(r.Modes) == 0 {
		return nil, errors.New("five columns are edges between layers, which a tensor cannot hold; give layer, node, node and weight")
	}
	if len(r.Modes) > 0 || width != 4 && (width != 3 || layersPath == "") {
		return r.readTable(ctx, text)
	}
	g, err := r.findGrid(text, r.judgeHeader)
	if err != nil {
		return nil, err
	}
	if g.width < 3 {
		return nil, errors.New("each row must give a layer and two nodes")
	}
	p := newPlan(g)
	for k, column := range []int{1, 2, 0} {
		p.modes, p.names[column] = append(p.modes, modePlan{name: networkModes[k], columns: []int{column}}), networkModes[k]
	}
	switch {
	case g.width == 4 && (len(r.Values) == 0 || slices.Equal(r.Values, []string{"weight"})):
		p.values, p.names[3] = []int{3}, "weight"
	case len(r.Values) > 0 && !slices.Equal(r.Values, []string{count}):
		return nil, message.Errorf("{value}: the value of an edge is its weight, or count")
	}
	if err := r.setStyle(p, g); err != nil {
		return nil, err
	}
	l, err := r.collect(ctx, text, p)
	if err != nil {
		return nil, err
	}
	l.kind, l.nodes = fromNetwork, []int{0, 1}
	if err := r.applyRoster(ctx, l, l.nodes, nodesPath); err != nil {
		return nil, err
	}
	return l, r.applyRoster(ctx, l, []int{layerMode}, layersPath)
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
