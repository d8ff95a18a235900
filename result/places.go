package result

import "github.com/tenmix/tenmix/tensorio"

const placesName = "coordinates.csv"

// PlacesFile returns the file that keeps the places of r's nodes, and of no other labels.
func PlacesFile(r *Result) File {
	var labels []string
	var degrees []float64
	listed := map[string]bool{}
	for _, m := range r.Fit.Modes {
		for _, label := range m.Labels {
			if place, ok := r.Places[label]; ok && !listed[label] {
				labels, degrees, listed[label] = append(labels, label), append(degrees, place.Latitude, place.Longitude), true
			}
		}
	}
	return (&table{oneMode("label", labels), []string{"latitude", "longitude"}, degrees}).file(placesName)
}

// readPlaces returns nil if the result has no places.
func (f folder) readPlaces() (map[string]tensorio.Place, error) {
	t, err := f.readTable(placesName, layout{modes: 1})
	if t == nil {
		return nil, err
	}
	if len(t.columns) != 2 {
		return nil, f.altered(placesName)
	}
	places := make(map[string]tensorio.Place, t.rows())
	for i, label := range t.modes[0].Labels {
		places[label] = tensorio.Place{Latitude: t.values[2*i], Longitude: t.values[2*i+1]}
	}
	return places, nil
}
