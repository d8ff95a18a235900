package tensorio

import (
	"fmt"
	"maps"
	"slices"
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
	// Notes tell what was decided, skipped or dropped.
	Notes []string
	// Warnings tell what may well be a mistake in the input.
	Warnings []string
	// Places holds the coordinates that came with a network's nodes, by label.
	Places map[string]Place
}

// A Place is a point on the globe, in degrees.
type Place struct{ Latitude, Longitude float64 }

// note adds a note, once however many files give rise to it.
func (d *Description) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

// add takes in the description of more files.
func (d *Description) add(more *Description) {
	d.Rows, d.Merged, d.Warnings = d.Rows+more.Rows, d.Merged+more.Merged, append(d.Warnings, more.Warnings...)
	for _, note := range more.Notes {
		d.note("%s", note)
	}
	if d.Places == nil {
		d.Places = more.Places
	}
	maps.Copy(d.Places, more.Places)
}

func (d *Description) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}
