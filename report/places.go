package report

import (
	"math"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/result"
)

// Placed returns the modes that the places are of, and so that get maps.
//
// Those are the modes that match about as many labels as any does. A short
// mode may join them if most of its labels match, unless these are numbers:
// hours 1 to 24 are not at stations 1 to 24.
func Placed(fit *tenmix.Fit, places map[string]result.Place) []*tenmix.ModeFit {
	if fit == nil || len(places) == 0 {
		return nil
	}
	matches, best := make([]int, len(fit.Modes)), 1
	for k, m := range fit.Modes {
		for _, label := range m.Labels {
			if _, ok := places[label]; ok {
				matches[k]++
			}
		}
		best = max(best, matches[k])
	}
	var placed []*tenmix.ModeFit
	for k, n := range matches {
		if m := &fit.Modes[k]; 2*n >= best || 2*n > len(m.Labels) && !numbered(m) {
			placed = append(placed, m)
		}
	}
	return placed
}

// A point is a longitude and a latitude, in the order of GeoJSON.
type point [2]float64

// MarshalJSON keeps a place to about ten metres.
func (p point) MarshalJSON() ([]byte, error) { return column(p[:]).append(nil, 7), nil }

// locate gives the mode its map. Files put unknown places at 0, 0, which is open sea.
func (m *mode) locate(places map[string]result.Place) {
	var known []point
	m.Places = make([]*point, len(m.nodes))
	for listed, i := range m.nodes {
		if at := places[m.From.Labels[i]]; at != (result.Place{}) && at.Valid() {
			m.Places[listed] = &point{math.Remainder(at.Longitude, 360), at.Latitude}
			known = append(known, *m.Places[listed])
		}
	}
	if m.Unplaced = len(m.nodes) - len(known); known != nil {
		m.Map = newAtlas(known)
	}
}

// numbered reports whether a mode's labels are numbers, going by a sample.
func numbered(m *tenmix.ModeFit) bool {
	_, stray := label.Numbers(pick(m.Labels, sample(len(m.Labels), 100, nil)))
	return stray < 0
}
