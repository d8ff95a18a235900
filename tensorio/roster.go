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
	path    string
	ids     []string
	members map[string]member // by id

	id, label, latitude, longitude int // columns, or -1
	width                          int // 0 until the first row
}

type member struct{ label, latitude, longitude string }

// holds reports whether a roster lists all of some ids. One that is not there lists any.
func (list *roster) holds(ids []string) bool {
	return list == nil || !slices.ContainsFunc(ids, func(id string) bool {
		_, listed := list.members[id]
		return !listed
	})
}

// applyRoster gives modes all the members that a file lists, with or without
// edges, and their labels in place of their ids.
func (r *reader) applyRoster(ctx context.Context, l *listing, modes []int, list *roster) {
	if list == nil {
		return
	}
	r.note("labels-file", "labels are from %s", list.path)
	r.relabel(ctx, l, modes, list.ids)
	ids := l.modes[modes[0]].Labels
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = list.members[id].label
	}
	labels := distinctLabels(ids, names)
	for i, id := range ids {
		r.place(labels[i], list.members[id].latitude, list.members[id].longitude)
	}
	for _, k := range modes {
		l.modes[k].Labels = labels
	}
	r.relabel(ctx, l, modes, nil)
}

// distinctLabels labels things by their names, or else by their ids. Those that share a name have their ids after it.
func distinctLabels(ids, names []string) []string {
	labels := make([]string, len(ids))
	for i, id := range ids {
		if labels[i] = strings.Clone(names[i]); names[i] == "" {
			labels[i] = norm.NFC.String(id)
		}
	}
	for range 2 { // a name may be like what another has become
		kinds, codes := union(labels)
		if len(kinds) == len(labels) {
			break
		}
		uses := make([]int, len(kinds))
		for _, code := range codes[0] {
			uses[code]++
		}
		for i, code := range codes[0] {
			if uses[code] > 1 {
				labels[i] += " (" + norm.NFC.String(ids[i]) + ")"
			}
		}
	}
	return labels
}

// place keeps a node's coordinates, if they are on the globe.
func (d *Description) place(label, latitude, longitude string) {
	y, hasLatitude := number.Plain.Parse(latitude)
	x, hasLongitude := number.Plain.Parse(longitude)
	if place := (Place{Latitude: y, Longitude: x}); hasLatitude && hasLongitude && place.Valid() {
		if d.Places == nil {
			d.Places = make(map[string]Place)
		}
		d.Places[label] = place
	}
}

// readRoster returns nil if there is no path.
func (r *reader) readRoster(ctx context.Context, path string) (_ *roster, err error) {
	if path == "" {
		return nil, nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s", locate(path, err).Error()) // its line is not one of the edge list's
		}
	}()
	in, err := r.open(source{name: path})
	if err != nil {
		return nil, err
	}
	defer in.close()
	text, err := r.openText(in, delimited.Dialect{Separator: delimited.Spaces})
	if err != nil {
		return nil, err
	}
	list := &roster{path: path, members: make(map[string]member)}
	return list, text.Each(ctx, list.add, nil)
}

// readHeader reports whether the first row is one. muxViz's may have its columns in any order, and no ids.
func (list *roster) readHeader(fields []string) bool {
	column := func(names ...string) int {
		return slices.IndexFunc(fields, func(name string) bool {
			name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "node"), "layer")
			return slices.Contains(names, strings.Trim(name, "_."))
		})
	}
	list.id, list.label, list.width = column("id"), column("label", "name"), len(fields)
	list.latitude, list.longitude = column("lat", "latitude"), column("long", "lon", "longitude")
	switch {
	case list.id >= 0:
	case strings.HasSuffix(strings.ToLower(fields[0]), "id"):
		list.id = 0
	case list.label >= 0 && !number.Is(fields[0]):
		list.id = list.label
	default:
		list.id, list.label, list.latitude, list.longitude, list.width = 0, 1, -1, -1, 2
		return false
	}
	return true
}

func (list *roster) add(row *table.Row) error {
	if err := checkText(strings.Join(row.Fields, " ")); err != nil {
		return row.Errorf("%w", err)
	}
	if list.width == 0 && list.readHeader(row.Fields) {
		return nil
	}
	// The fields that a row has to spare are the words of its label.
	fields := slices.Clone(row.Fields)
	if end := list.label + 1 + len(fields) - list.width; list.label >= 0 && end > list.label+1 {
		fields = slices.Replace(fields, list.label, end, strings.Join(fields[list.label:end], " "))
	}
	field := func(c int) string {
		if c < 0 || c >= len(fields) {
			return ""
		}
		return strings.Clone(norm.NFC.String(fields[c]))
	}
	id, m := field(list.id), member{label: field(list.label)}
	if id == "" {
		return row.Errorf("the id is missing")
	}
	if len(fields) == list.width {
		m.latitude, m.longitude = field(list.latitude), field(list.longitude)
	}
	list.ids, list.members[id] = append(list.ids, id), m
	return nil
}
