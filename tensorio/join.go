package tensorio

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// join makes one listing of several files': as slices of one more mode, or as
// parts of one table. A file with no rows has no listing, and gives an empty slice.
func (r *reader) join(ctx context.Context, sources []source, parts []*listing) (*listing, error) {
	files, err := labelFiles(sources)
	if err != nil {
		return nil, err
	}
	model := slices.IndexFunc(parts, func(part *listing) bool { return part != nil })
	if model < 0 {
		return nil, locate(sources[0].name, errNoRows)
	}
	whole := *parts[model]
	whole.modes, whole.oneWayLayers = slices.Clone(whole.modes), maps.Clone(whole.oneWayLayers)
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		if starts[i+1] = starts[i]; part == nil {
			r.warn("empty-file", "%s: %v", sources[i].name, errNoRows)
			parts[i] = &listing{modes: make([]store.Mode, len(whole.modes)), cells: newCells(len(whole.modes), 0)}
			continue
		}
		if err := part.conform(&whole); err != nil {
			return nil, fmt.Errorf("%s does not match %s: %w", sources[i].name, sources[model].name, err)
		}
		starts[i+1] += len(part.cells.Values)
	}
	total := starts[len(parts)]
	if err := r.checkRoom(len(whole.modes)+1, float64(total)); err != nil {
		return nil, err
	}
	nodes, parted := r.uniteModes(ctx, &whole, parts)
	var slice []int32 // of each part
	if r.areSlices(&whole, parted) {
		labels, nodes := r.unite(ctx, files)
		whole.modes, slice = append(whole.modes, store.Mode{Name: fileMode, Labels: labels}), nodes[0]
	}
	whole.cells = newCells(len(whole.modes), total)
	return &whole, parallel.For(ctx, len(parts), func(i int) {
		part, from := parts[i], starts[i]
		for k, index := range part.cells.Index {
			translate(whole.cells.Index[k][from:], index, nodes[k][i])
		}
		for cell := from; slice != nil && cell < starts[i+1]; cell++ {
			whole.cells.Index[len(nodes)][cell] = slice[i]
		}
		copy(whole.cells.Values[from:], part.cells.Values)
		part.cells = store.Cells{}
	})
}

// conform puts a file's modes in the order of the model's, and fails if they differ.
func (l *listing) conform(model *listing) error {
	switch {
	case l.kind != model.kind || !slices.Equal(l.nodes, model.nodes):
		return errors.New("the formats are of different kinds")
	case l.kind == fromArray && !l.unsized && !slices.Equal(l.shape(), model.shape()):
		return fmt.Errorf("its shape is %v, not %v", l.shape(), model.shape())
	case l.direction != model.direction || !maps.Equal(l.oneWayLayers, model.oneWayLayers):
		return errors.New("their layers differ in direction")
	case len(l.nodes) > 0 && l.counted != model.counted && (isWeight(l.value) || isWeight(model.value)):
		model.value, model.counted = weightColumn, false // an edge without a weight weighs 1
	case !words.Named(l.value)(model.value) && (l.counted || model.counted || !slices.Contains(l.names(), variableMode)):
		return message.Errorf("its value is %q, not %q; choose one with {value}, by number if the names differ", l.value, model.value)
	}
	for to, name := range model.names() {
		from := slices.IndexFunc(l.names(), words.Named(name))
		if from < 0 || len(l.modes) != len(model.modes) {
			return message.Errorf("its modes are %s, not %s; choose some that both have with {modes}", words.List(l.names()), words.List(model.names()))
		}
		if from > to {
			l.move(from, to)
		}
	}
	return nil
}

// uniteModes gives the whole the labels of all its parts. It returns where each
// part's nodes went, by mode, and the name of a mode in which no two parts share a label, if any.
func (r *reader) uniteModes(ctx context.Context, whole *listing, parts []*listing) (nodes [][][]int32, parted string) {
	for k := range whole.modes {
		lists, apart, filled := make([][]string, len(parts)), 0, 0
		for i, part := range parts {
			lists[i] = part.modes[k].Labels
			apart, filled = apart+len(lists[i]), filled+min(1, len(lists[i]))
		}
		labels, byPart := r.unite(ctx, lists...)
		nodes = append(nodes, byPart)
		if whole.modes[k].Labels = labels; len(labels) == apart && filled > 1 {
			parted = whole.modes[k].Name
		}
	}
	return nodes, parted
}

// areSlices tells slices of one more mode from parts of one table.
func (r *reader) areSlices(whole *listing, parted string) bool {
	switch {
	case whole.kind == fromTable && len(r.Modes) > 0:
		return slices.ContainsFunc(r.Modes, words.Named(fileMode)) && !slices.ContainsFunc(whole.names(), words.Named(fileMode))
	case len(whole.nodes) == len(whole.modes): // a layer is one, though it shares no node with another
	case (whole.kind == fromTable || whole.kind == fromNetwork) && parted != "":
		r.note("parts-of-a-table", "the files are parts of one table, as each has its own labels for %s", parted)
		return false
	}
	return true
}
