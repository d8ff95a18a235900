package tensorio

import (
	"maps"
	"slices"

	"github.com/tenmix/tenmix/internal/geo"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensor"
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

	columns []string // of the table, once it is being built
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

// Layout returns options that read more files as these read the described one, whose tensor was x. What was
// decided from its values is settled. Nothing is rescaled, and no label is dropped for having few cells.
func (d *Description) Layout(opts Options, x *tensor.Tensor) Options {
	opts.Transform, opts.Transforms, opts.Center, opts.Standardize, opts.Min = "", nil, "", "", nil
	if d.Diagnostics.Has("absent-zero") {
		opts.Absent = AbsentZero
	}
	if len(x.Nodes) == 2 && opts.Nodes == nil {
		opts.Nodes = []string{x.Modes[x.Nodes[0]].Name, x.Modes[x.Nodes[1]].Name}
	}
	if d.Diagnostics.Has("directed") {
		opts.Direction = Directed
	}
	if opts.Modes != nil || d.columns == nil {
		return opts
	}
	for _, mode := range x.Modes {
		if slices.Contains(d.columns, mode.Name) {
			opts.Modes = append(opts.Modes, mode.Name)
		}
	}
	if opts.Modes != nil && opts.Values == nil && d.Value != "" {
		opts.Values = []string{d.Value}
	}
	if opts.Modes != nil && opts.Repeats == "" && d.Merged > 0 {
		opts.Repeats = Sum
	}
	return opts
}
