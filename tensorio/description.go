package tensorio

import (
	"maps"

	"github.com/tenmix/tenmix/internal/geo"
	"github.com/tenmix/tenmix/internal/message"
)

// A Description says how the input was read.
type Description struct {
	// Value names what the cells hold: a column, or "count". It is empty for
	// arrays and matrices.
	Value string
	// Rows counts the rows that were kept; it is 0 for arrays.
	Rows int
	// Merged counts the rows that went into the same cell as an earlier one.
	Merged int
	// Missing counts the missing cells. It is -1 for a large or divided array, whose
	// cells are not touched until they are needed.
	Missing float64
	// Diagnostics has notes on what was decided, skipped or dropped, and warnings
	// of what may well be a mistake in the input.
	Diagnostics message.Diagnostics
	// Places holds the coordinates that came with a network's nodes, by label.
	Places map[string]Place
	// Rescaling says what was done to the values, so that it can be undone.
	Rescaling Rescaling
}

// add takes in the description of more files.
func (d *Description) add(more *Description) {
	d.Rows, d.Merged = d.Rows+more.Rows, d.Merged+more.Merged
	d.Diagnostics.Add(more.Diagnostics...)
	if d.Places == nil {
		d.Places = more.Places
	}
	maps.Copy(d.Places, more.Places)
}

// A Place is a point on the globe: a struct with its Latitude and Longitude in degrees.
type Place = geo.Place

// note adds a note, once however many files give rise to it.
func (d *Description) note(code message.Code, format string, args ...any) {
	d.Diagnostics.Note(code, "", format, args...)
}

func (d *Description) warn(code message.Code, format string, args ...any) {
	d.Diagnostics.Warn(code, "", format, args...)
}
