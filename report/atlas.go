package report

import (
	"math"
	"slices"
)

// An atlas says what a mode's maps show.
type atlas struct {
	Outlines []string `json:"outlines"`
	// Views holds the main view, and then any insets.
	Views []view `json:"views"`
}

// A view shows the places in its box.
type view struct {
	Name   string `json:"name,omitempty"`
	Box    box    `json:"box"`
	Global bool   `json:"global,omitempty"`
	// Landmarks are kept in the frame, wherever the places are.
	Landmarks []point `json:"landmarks,omitempty"`
}

// A box is in degrees. One that crosses the date line has an east beyond 180.
type box struct {
	West  float64 `json:"west"`
	East  float64 `json:"east"`
	South float64 `json:"south"`
	North float64 `json:"north"`
}

func (b box) holds(p point) bool {
	const rounding = 1e-9
	return b.South <= p[1] && p[1] <= b.North && math.Mod(p[0]-b.West+720+rounding, 360) <= b.East-b.West+2*rounding
}

// unitedStates has the 48 contiguous states and then the rest, each with its furthest capes.
var unitedStates = [...]view{
	{Box: box{-125, -66.5, 24, 49.5}, Landmarks: []point{{-124.7, 48.4}, {-124.4, 40.4}, {-97.4, 25.8}, {-81, 24.6}, {-67, 44.8}, {-69, 47.4}}},
	{Name: "Alaska", Box: box{172, 231, 51, 72}, Landmarks: []point{{-178, 51.7}, {-156.5, 71.4}, {-130, 55}}},
	{Name: "Hawaii", Box: box{-161, -154, 18, 23}, Landmarks: []point{{-160.3, 21.8}, {-159.5, 22.3}, {-155.7, 18.9}, {-154.8, 19.5}}},
	{Name: "Guam, N. Mariana", Box: box{144, 147, 13, 21}, Landmarks: []point{{144.6, 13.2}, {145.9, 15.3}}},
	{Name: "Am. Samoa", Box: box{-172, -168, -15, -11}, Landmarks: []point{{-171, -14.45}, {-170.4, -14.15}}},
	{Name: "Puerto Rico, USVI", Box: box{-68, -64.5, 17.5, 18.7}, Landmarks: []point{{-67.3, 18.5}, {-64.5, 17.6}}},
}

// newAtlas frames some places.
func newAtlas(places []point) *atlas {
	if views := americanViews(places); views != nil {
		return &atlas{[]string{"states"}, views}
	}
	b := bounds(places)
	if b.East-b.West > 130 || b.North-b.South > 100 {
		// Unless the Pacific is the subject, the world is cut in it.
		if b.East-b.West > 200 {
			b.West, b.East = -180, 180
		}
		return &atlas{[]string{"world"}, []view{{Box: b, Global: true}}}
	}
	a := &atlas{[]string{"countries"}, []view{{Box: b}}}
	if slices.ContainsFunc(places, unitedStates[0].Box.holds) {
		a.Outlines = append(a.Outlines, "states")
	}
	if b.East-b.West < 0.01 && b.North-b.South < 0.01 { // one place has no scale of its own
		a.Views[0].Landmarks = []point{{b.West - 5, max(-90, b.South-3)}, {b.East + 5, min(90, b.North+3)}}
	}
	return a
}

// americanViews returns nil unless the places are all in the United States, and span it.
func americanViews(places []point) []view {
	var views []view
	held := 0
	for k, v := range unitedStates {
		inside := slices.DeleteFunc(slices.Clone(places), func(p point) bool { return !v.Box.holds(p) })
		if k == 0 && (len(inside) == 0 || bounds(inside).East-bounds(inside).West < 30) {
			return nil
		}
		if held += len(inside); len(inside) > 0 {
			views = append(views, v)
		}
	}
	if held < len(places) {
		return nil
	}
	return views
}

// bounds returns the least box around some places: it leaves out the widest gap between their longitudes.
func bounds(places []point) box {
	b := box{South: 90, North: -90}
	longitudes := make([]float64, len(places))
	for i, p := range places {
		longitudes[i], b.South, b.North = p[0], min(b.South, p[1]), max(b.North, p[1])
	}
	slices.Sort(longitudes)
	b.West, b.East = longitudes[0], longitudes[len(longitudes)-1]
	for i, west := range longitudes[1:] {
		if east := longitudes[i] + 360; east-west < b.East-b.West {
			b.West, b.East = west, east
		}
	}
	return b
}
