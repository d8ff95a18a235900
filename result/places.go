package result

import (
	"io"

	"github.com/tenmix/tenmix/tensorio"
)

const placesName = "coordinates.csv"

// PlacesFile returns the file that keeps the places of r's nodes, and of no other labels.
func PlacesFile(r *Result) File {
	return File{placesName, func(w io.Writer) error {
		out, written := newLines(w, []string{"label", "latitude", "longitude"}), map[string]bool{}
		for _, m := range r.Fit.Modes {
			for _, label := range m.Labels {
				if place, ok := r.Places[label]; ok && !written[label] {
					written[label] = true
					out.label(label)
					out.number(place.Latitude)
					out.number(place.Longitude)
					out.end()
				}
			}
		}
		return out.flush()
	}}
}

// readPlaces returns nil if the result has no places.
func (f folder) readPlaces() (map[string]tensorio.Place, error) {
	t, err := f.readTable(placesName, func(int) int { return 1 })
	if t == nil {
		return nil, err
	}
	if t.width() != 2 {
		return nil, f.altered(placesName)
	}
	places := make(map[string]tensorio.Place, t.rows())
	for i, label := range t.labels[0] {
		places[label] = tensorio.Place{Latitude: t.values[2*i], Longitude: t.values[2*i+1]}
	}
	return places, nil
}
