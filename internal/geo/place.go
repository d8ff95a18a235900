// Package geo has the coordinates that readers find and results keep.
package geo

import "math"

// A Place is a point on the globe, in degrees.
type Place struct{ Latitude, Longitude float64 }

// Valid reports whether the place is on the globe. Longitudes may run from 0 to 360.
func (p Place) Valid() bool {
	return math.Abs(p.Latitude) <= 90 && -180 <= p.Longitude && p.Longitude <= 360
}
