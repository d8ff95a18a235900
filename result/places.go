package result

import (
	"context"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/geo"
)

// A Place is a point on the globe: a struct with its Latitude and Longitude in degrees.
type Place = geo.Place

const placesName = "coordinates.csv"

// PlacesFile returns the file that keeps the places of r's nodes, and of no other labels.
func PlacesFile(r *Result) File {
	var labels []string
	var degrees []float64
	listed := map[string]bool{}
	var modes []tenmix.ModeFit
	if r != nil && r.Fit != nil {
		modes = r.Fit.Modes
	}
	for _, m := range modes {
		for _, label := range m.Labels {
			if place, ok := r.Places[label]; ok && !listed[label] {
				labels, degrees, listed[label] = append(labels, label), append(degrees, place.Latitude, place.Longitude), true
			}
		}
	}
	return (&table{oneMode("label", labels), []string{"latitude", "longitude"}, degrees}).file(placesName)
}

// readPlaces returns nil if the result has no places.
func (f folder) readPlaces(ctx context.Context) (map[string]Place, error) {
	t, err := f.readTable(ctx, placesName, layout{modes: 1})
	if t == nil {
		return nil, err
	}
	if len(t.columns) != 2 {
		return nil, f.altered(placesName)
	}
	places := make(map[string]Place, t.rows())
	for i, label := range t.modes[0].Labels {
		places[label] = Place{Latitude: t.values[2*i], Longitude: t.values[2*i+1]}
	}
	return places, nil
}
