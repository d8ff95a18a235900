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

// judgeLayout goes by a header if there is one, then by the rosters, and then by the look of the columns.
func (e *edgeList) judgeLayout() (edgeLayout, error) {
	if layout, ok := e.namedLayout(); ok {
		return layout, nil
	}
	layouts := slices.DeleteFunc(slices.Clone(edgeLayouts[len(e.modes)]), func(l edgeLayout) bool { return !e.allows(l) })
	listed := slices.DeleteFunc(slices.Clone(layouts), func(l edgeLayout) bool { return !e.agreesWithRosters(l) })
	if len(listed) > 0 {
		layouts = listed
	}
	if len(layouts) == 1 && (len(e.modes) != 4 || len(listed) == 1 && e.layers != nil) {
		return layouts[0], nil
	}
	for _, layout := range slices.Backward(layouts) {
		if e.looksLike(layout) {
			return layout, nil
		}
	}
	var choices []string
	for _, layout := range edgeLayouts[len(e.modes)] {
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

// isNoID reports whether a field is a fraction, or a mere mark such as a bar or an arrow.
func isNoID(field string) bool {
	if v, ok := number.Plain.Parse(field); ok {
		return v != float64(int64(v)) && strings.Contains(field, ".")
	}
	return !strings.ContainsFunc(field, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1 })
}

func (e *edgeList) agreesWithRosters(l edgeLayout) bool {
	for _, c := range []int{l.layer, l.otherLayer} {
		if c != noColumn && (!e.layers.holds(e.modes[c].Labels) || e.layers == nil && len(e.modes) == 3) {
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
	case l.layer == noColumn:
		// Were the first column the layer, it would hold most of those in the roster.
		return e.layers == nil || 2*size(0) <= len(e.layers.ids) && 2*e.overlap(1, 2) < nodes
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
