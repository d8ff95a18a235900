package tensorio

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/words"
)

// An edgeList has a mode for each column of an .edges file, and the rosters beside that, which may be nil.
type edgeList struct {
	*listing
	grid          *grid
	nodes, layers *roster
	lone          bool // no other file is read with it
}

// An edgeLayout gives the columns their roles.
type edgeLayout struct {
	name                                      string
	source, target, layer, otherLayer, weight int
}

const noColumn = -1

// noLabel stands for all the fields of a column that can only be the weight.
const noLabel = "."

// edgeLayouts holds those of each width.
var edgeLayouts = map[int][]edgeLayout{
	2: {{"node, node", 0, 1, noColumn, noColumn, noColumn}},
	3: {{"layer, node, node", 1, 2, 0, noColumn, noColumn}, {"node, node, weight", 0, 1, noColumn, noColumn, 2}},
	4: {{"layer, node, node, weight", 1, 2, 0, noColumn, 3}, {"node, layer, node, layer", 0, 2, 1, 3, noColumn}},
	5: {{"node, layer, node, layer, weight", 0, 2, 1, 3, 4}},
}

// otherLayouts are in use too, but are only offered: nothing in a file makes them plain.
var otherLayouts = map[int][]edgeLayout{
	3: {{"node, node, layer", 0, 1, 2, noColumn, noColumn}},
	4: {{"node, node, layer, weight", 0, 1, 2, noColumn, 3}, {"node, node, weight, time", 0, 1, 3, noColumn, 2}},
}

// judgeLayout goes by a header if there is one, then by the rosters, and then by the look of the columns.
func (e *edgeList) judgeLayout() (edgeLayout, error) {
	if layout, ok := e.namedLayout(); ok {
		return layout, nil
	}
	layouts := slices.DeleteFunc(slices.Clone(edgeLayouts[len(e.modes)]), func(l edgeLayout) bool { return !e.allows(l) || e.hasLikelierEnds(l) })
	listed := slices.DeleteFunc(slices.Clone(layouts), func(l edgeLayout) bool { return !e.agreesWithRosters(l) })
	if len(listed) > 0 {
		layouts = listed
	}
	if len(layouts) == 1 && (len(e.modes) != 4 || len(listed) == 1 && e.layers != nil) && !e.overlooksLayers(layouts[0]) {
		return layouts[0], nil
	}
	for _, layout := range slices.Backward(layouts) {
		if e.looksLike(layout) && !e.overlooksLayers(layout) {
			return layout, nil
		}
	}
	var choices []string
	for _, layout := range slices.Concat(edgeLayouts[len(e.modes)], otherLayouts[len(e.modes)]) {
		choices = append(choices, string(message.Sprintf("for %s, give %s", layout.name, layout.flags())))
	}
	return edgeLayout{}, message.Errorf("it is not plain what the columns are; name them by number: %s", message.Text(strings.Join(choices, "; ")))
}

// flags words the options that read a layout as a table.
func (l edgeLayout) flags() message.Text {
	nodes, value := strconv.Itoa(l.source+1)+","+strconv.Itoa(l.target+1), count
	modes := nodes
	if l.layer != noColumn {
		modes += "," + strconv.Itoa(l.layer+1)
	}
	if l.weight != noColumn {
		value = strconv.Itoa(l.weight + 1)
	}
	return message.Sprintf("{modes=%s} {nodes=%s} {value=%s}", modes, nodes, value)
}

// namedLayout serves a header that names the two ends, and leaves at most one column for the layer.
func (e *edgeList) namedLayout() (edgeLayout, bool) {
	header, ends := e.grid.header, namedEnds(e.grid.header)
	if ends == nil {
		return edgeLayout{}, false
	}
	layout := edgeLayout{words.List(header), ends[0], ends[1], noColumn, noColumn, slices.IndexFunc(header, isWeight)}
	for c, name := range header {
		if !slices.Contains(ends, c) && c != layout.weight {
			if layout.layer != noColumn || e.grid.numeric(c) && !layerName.MatchString(name) {
				return layout, false
			}
			layout.layer = c
		}
	}
	return layout, e.allows(layout)
}

// allows reports whether the weights are numbers, and the nodes and layers are labels.
func (e *edgeList) allows(l edgeLayout) bool {
	for c, mode := range e.modes {
		if c != l.weight && slices.ContainsFunc(mode.Labels, isNoID) {
			return false
		}
	}
	return l.weight == noColumn || !e.counted
}

// hasLikelierEnds reports whether another two of the first three columns are more like the ends of edges
// than a layout's: they share most labels, and the layout's share far fewer, or coincide where they never do.
func (e *edgeList) hasLikelierEnds(l edgeLayout) bool {
	if len(e.modes) < 3 || l.otherLayer != noColumn {
		return false
	}
	const few = 20 // labels: so few layers may well be about as many as the sources, and numbered alike
	a := 1 - l.source
	shared, loopless := e.overlap(a, a+1), e.coincidences(a, a+1) == 0
	if shared >= 0.5 && 2*e.overlap(l.source, l.target) < shared {
		return loopless || len(e.modes[a].Labels) > few
	}
	return shared >= 0.5 && loopless && e.coincidences(l.source, l.target) > 0
}

// overlooksLayers reports whether a lone file would have no layers, though its first or last column has just those of the roster.
func (e *edgeList) overlooksLayers(l edgeLayout) bool {
	if !e.lone || l.layer != noColumn || l.weight == noColumn || e.layers == nil {
		return false
	}
	return slices.ContainsFunc([]int{l.source, l.weight}, func(c int) bool {
		labels := e.modes[c].Labels
		return len(labels) > 1 && len(labels) == len(e.layers.ids) && e.layers.holds(labels)
	})
}

// isNoID reports whether a field is a fraction, or a mere mark such as a bar or an arrow.
func isNoID(field string) bool {
	if v, ok := number.Plain.Parse(field); ok {
		return v != float64(int64(v)) && strings.Contains(field, ".")
	}
	return !strings.ContainsFunc(field, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1 })
}

func (e *edgeList) agreesWithRosters(l edgeLayout) bool {
	for _, c := range []int{l.layer, l.otherLayer} {
		if c != noColumn && !e.layers.holds(e.modes[c].Labels) {
			return false
		}
	}
	return e.nodes.holds(e.modes[l.source].Labels) && e.nodes.holds(e.modes[l.target].Labels)
}

// looksLike reports whether the columns plainly have a layout, and no other that is in use,
// such as node, node, weight, time.
func (e *edgeList) looksLike(l edgeLayout) bool {
	size := func(c int) int { return len(e.modes[c].Labels) }
	nodes := e.overlap(l.source, l.target)
	switch {
	case len(e.modes) == 3 && e.layers == nil:
		return l.layer == noColumn && 2*size(l.weight) <= min(size(l.source), size(l.target))
	case l.layer == noColumn:
		// Were the first column the layer, it would hold most of those in the roster.
		return e.layers != nil && 2*size(0) <= len(e.layers.ids) && 2*e.overlap(1, 2) < nodes
	case l.otherLayer != noColumn:
		// Most edges lie within a layer, or else join a node to itself in another.
		within := e.coincidences(l.layer, l.otherLayer)
		return len(e.cells.Values) > 1 && (within == len(e.cells.Values) ||
			e.overlap(l.layer, l.otherLayer) >= 0.5 && nodes >= 0.5 && 2*size(l.layer) <= size(l.source))
	case l.weight == noColumn && e.layers != nil && 2*size(l.layer) <= len(e.layers.ids):
		return false
	}
	// Fractions rule out a time in the last column. The first two are not the ends if they coincide.
	if l.weight != noColumn && e.modes[l.weight].Labels[0] == noLabel && (e.coincidences(l.layer, l.source) > 0 || e.overlap(l.layer, l.source) == 0) {
		return true
	}
	// Layers are few beside the nodes; the two ends have the same labels; and they seldom coincide.
	return size(l.layer) == 1 || 2*size(l.layer) <= min(size(l.source), size(l.target)) ||
		nodes > 0 && nodes >= max(e.overlap(l.layer, l.source), e.overlap(l.layer, l.target)) ||
		nodes > 0 && e.coincidences(l.source, l.target) == 0 && e.coincidences(l.layer, l.source) > 0
}

// overlap is the Jaccard index of two columns' labels.
func (e *edgeList) overlap(a, b int) float64 {
	first, second := e.modes[a].Labels, e.modes[b].Labels
	shared := countShared(first, second)
	return float64(shared) / float64(len(first)+len(second)-shared)
}

// coincidences counts the rows that have the same label in two columns.
func (e *edgeList) coincidences(a, b int) (rows int) {
	partners := e.partners([]int{a, b})
	for cell, i := range e.cells.Index[a] {
		if partners[i] == e.cells.Index[b][cell] {
			rows++
		}
	}
	return rows
}

// firstDifference returns the first row that does not, or -1.
func (e *edgeList) firstDifference(a, b int) int {
	partners := e.partners([]int{a, b})
	for cell, i := range e.cells.Index[a] {
		if partners[i] != e.cells.Index[b][cell] {
			return cell
		}
	}
	return -1
}

func (e *edgeList) label(column, cell int) string {
	return e.modes[column].Labels[e.cells.Index[column][cell]]
}
