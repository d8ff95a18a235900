package tensorio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
)

// A roster lists the nodes or the layers of a network.
type roster struct {
	ids    []string
	labels map[string]string // by id
	places map[string]Place  // by id

	started                    bool
	label, latitude, longitude int // columns, or -1
	width                      int
}

// applyRoster gives modes all the members that a file lists, with or without
// edges, and their labels in place of their ids.
func (r *reader) applyRoster(ctx context.Context, l *listing, modes []int, path string) error {
	if path == "" {
		return nil
	}
	list, err := r.readRoster(ctx, path)
	if err != nil {
		return fmt.Errorf("%s", locate(path, err).Error()) // its line is not one of the edge list's
	}
	r.note("labels-file", "labels are from %s", path)
	r.relabel(ctx, l, modes, list.ids)
	ids := l.modes[modes[0]].Labels
	labels, uses := slices.Clone(ids), make(map[string]int)
	for i, id := range ids {
		if text := list.labels[id]; text != "" {
			labels[i] = text
		}
		uses[labels[i]]++
	}
	for i, id := range ids {
		if uses[labels[i]] > 1 {
			labels[i] += " (" + id + ")"
		}
		if place, ok := list.places[id]; ok {
			if r.Places == nil {
				r.Places = make(map[string]Place)
			}
			r.Places[labels[i]] = place
		}
	}
	for _, k := range modes {
		l.modes[k].Labels = labels
	}
	r.relabel(ctx, l, modes, nil)
	return nil
}

func (r *reader) readRoster(ctx context.Context, path string) (*roster, error) {
	in, err := r.open(source{name: path})
	if err != nil {
		return nil, err
	}
	defer in.close()
	text, err := r.openText(in, delimited.Dialect{Separator: delimited.Spaces})
	if err != nil {
		return nil, err
	}
	list := &roster{labels: make(map[string]string), places: make(map[string]Place)}
	return list, text.Each(ctx, list.add, nil)
}

func (list *roster) add(row *table.Row) error {
	if err := checkText(strings.Join(row.Fields, " ")); err != nil {
		return row.Errorf("%w", err)
	}
	fields := slices.Clone(row.Fields)
	if !list.started {
		list.started = true
		column := func(suffix string) int {
			return slices.IndexFunc(fields, func(name string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) })
		}
		if column("id") == 0 {
			list.label, list.latitude, list.longitude, list.width = column("label"), column("lat"), column("long"), len(fields)
			return nil
		}
		list.label, list.latitude, list.longitude, list.width = 1, -1, -1, 2
	}
	// The fields that a row has to spare are the words of its label.
	if end := list.label + 1 + len(fields) - list.width; list.label > 0 && end > list.label+1 {
		fields = slices.Replace(fields, list.label, end, strings.Join(fields[list.label:end], " "))
	}
	id := strings.Clone(norm.NFC.String(fields[0]))
	list.ids = append(list.ids, id)
	if list.label > 0 && list.label < len(fields) {
		list.labels[id] = strings.Clone(norm.NFC.String(fields[list.label]))
	}
	if min(list.latitude, list.longitude) > 0 && len(fields) == list.width {
		latitude, hasLatitude := number.Plain.Parse(fields[list.latitude])
		longitude, hasLongitude := number.Plain.Parse(fields[list.longitude])
		if hasLatitude && hasLongitude {
			list.places[id] = Place{Latitude: latitude, Longitude: longitude}
		}
	}
	return nil
}
