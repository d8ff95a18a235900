package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/report"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensorio"
)

// mapping holds the places for a report's maps.
type mapping struct {
	path   string
	places map[string]tensorio.Place
}

func (m *mapping) register(flags *pflag.FlagSet) {
	flags.StringVar(&m.path, "coords", "", "a `file` of label, latitude, longitude: adds maps to the report")
}

func (m *mapping) read(ctx context.Context) (err error) {
	if m.path != "" {
		m.places, err = tensorio.ReadPlaces(ctx, m.path, nil)
	}
	return err
}

// offer takes the places that came with the data, unless the user gave others.
func (m *mapping) offer(places map[string]tensorio.Place) {
	if m.path == "" {
		m.places = places
	}
}

// place gives r the places, if they are those of any of its modes, and warns of nodes without one.
func (m *mapping) place(t *terminal, r *result.Result) {
	r.Places = nil
	for _, mode := range report.Placed(r.Fit, m.places) {
		r.Places = m.places
		var lacking []string
		for _, label := range mode.Labels {
			if _, ok := m.places[label]; !ok {
				lacking = append(lacking, label)
			}
		}
		if lacking != nil {
			t.complain(fmt.Sprintf("warning: the map of %s lacks %s without coordinates: %s", plain(mode.Name), words.Count(len(lacking), "node"), firstFew(lacking)))
		}
	}
	if r.Places == nil && m.path != "" {
		first := r.Fit.Modes[0]
		t.complain(fmt.Sprintf("warning: %s has none of the data's labels, and gives no maps; those of %s are %s", m.path, plain(first.Name), firstFew(first.Labels)))
	}
}

func firstFew(labels []string) string {
	var few []string
	for _, label := range labels[:min(shown, len(labels))] {
		few = append(few, plain(label))
	}
	if len(labels) > shown {
		few = append(few, "...")
	}
	return strings.Join(few, ", ")
}
