package tensorio

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensor"
)

// Options settle what a file leaves open. Each stands for the command's flag of
// the same name. The zero value reads a file whose
// meaning is plain, and refuses any other.
//
// A column is given by its name, in any letter case, or by its number from 1.
type Options struct {
	// Modes are the columns that are modes; "YEAR+MONTH" joins two. For arrays
	// and matrices they are names for the axes.
	Modes []string `json:"modes,omitzero"`
	// Values is the value column, or "count" for one a row. Several columns, or
	// a range "first:last", form a last mode, "variable".
	Values []string `json:"values,omitzero"`
	// Matrix reads each file as a matrix, with the modes "row" and "column".
	Matrix bool        `json:"matrix,omitzero"`
	Where  []Condition `json:"where,omitzero"`
	Bins   []Bin       `json:"bins,omitzero"`
	Min    []Minimum   `json:"min,omitzero"`

	// Nodes are two modes that are the same things, and so share their labels.
	Nodes     []string  `json:"nodes,omitzero"`
	Direction Direction `json:"direction,omitzero"`
	// Network is for callers that need Nodes, and take pairs that are all listed once
	// as undirected. It finds the two modes if it is plain which they are, never
	// asks for a Direction, and may hold an undirected pair one way only.
	Network bool `json:"network,omitzero"`

	Absent   Absent   `json:"absent,omitzero"`
	Repeats  Repeats  `json:"repeats,omitzero"`
	Diagonal Diagonal `json:"diagonal,omitzero"`

	// Transform is applied once repeats are merged, to the values that Transforms
	// does not name. Then each slice of the mode named by Center loses its mean, and
	// each slice of the mode named by Standardize is scaled to a root mean square of 1.
	Transform   tensor.Transform  `json:"transform,omitzero"`
	Transforms  []ColumnTransform `json:"transforms,omitzero"`
	Center      string            `json:"center,omitzero"`
	Standardize string            `json:"standardize,omitzero"`

	Encoding   string   `json:"encoding,omitzero"`  // a WHATWG name; UTF-8 by default. A byte-order mark overrides it
	Separator  byte     `json:"separator,omitzero"` // ' ' stands for any run of spaces and tabs
	Skip       int      `json:"skip,omitzero"`      // lines above the table
	Header     Header   `json:"header,omitzero"`
	Decimal    Decimal  `json:"decimal,omitzero"`
	DateFormat string   `json:"date_format,omitzero"` // as for strptime, or "unix" or "excel"
	NA         []string `json:"na,omitzero"`          // values that are missing, besides "", NA and NaN
	Sheet      string   `json:"sheet,omitzero"`       // the sheet of a workbook, the member of an .npz or .zip, or one of several graphs

	// Communicator, if set, is processes that all make this call, and each get a share of
	// the tensor. An error may reach only one of them, which must then end the others.
	Communicator comm.Communicator `json:"-"`
	// Stdin is what the path "-" reads; os.Stdin by default.
	Stdin io.Reader `json:"-"`
	// Memory is the bytes that reading may take; by default, all that there are.
	Memory int64 `json:"-"`
	// NodeBytes is the least memory that the caller will need for each node. An array
	// whose shape leaves no room for that is refused before its labels are made.
	NodeBytes int `json:"-"`
	// Progress is told the bytes read and the bytes in all, which are 0 if
	// unknown. It is called from one goroutine at a time.
	Progress func(done, total int64) `json:"-"`
}

// A Bin groups the labels of a mode: numbers by a width such as "86400", and
// dates by "hour", "day", "week", "month", "quarter" or "year".
type Bin struct{ Mode, Width string }

// A ColumnTransform transforms one value column alone.
type ColumnTransform struct {
	Column    string
	Transform tensor.Transform
}

var transforms = []tensor.Transform{tensor.Log1p, tensor.Log, tensor.Sqrt, tensor.Binary}

// A Minimum drops the labels of a mode that have fewer non-zero cells than Cells.
type Minimum struct {
	Mode  string
	Cells int
}

// Direction says whether a pair of nodes holds both ways.
type Direction string

// The directions of a network.
const (
	Directed   Direction = "directed"
	Undirected Direction = "undirected"
)

// Absent says what a combination of labels with no row means.
type Absent string

// The meanings of an absent row.
const (
	AbsentZero    Absent = "zero"
	AbsentMissing Absent = "missing"
)

// Repeats says what several rows for one cell mean.
type Repeats string

// The ways to merge rows. All leave out missing values.
const (
	Sum  Repeats = "sum"
	Mean Repeats = "mean"
	Last Repeats = "last"
	Max  Repeats = "max"
)

// Diagonal says what becomes of the cells that pair a node with itself.
type Diagonal string

// The fates of the diagonal.
const (
	DiagonalKeep    Diagonal = "keep"
	DiagonalZero    Diagonal = "zero"
	DiagonalMissing Diagonal = "missing"
)

func (d Diagonal) replaced() bool { return d == DiagonalZero || d == DiagonalMissing }

// value is what a diagonal is replaced by.
func (d Diagonal) value() float64 {
	if d == DiagonalMissing {
		return math.NaN()
	}
	return 0
}

// Header says whether a table's first row names its columns.
type Header string

// A table has a header or has none.
const (
	WithHeader Header = "yes"
	NoHeader   Header = "no"
)

// Decimal is the mark between a number's whole part and its fraction.
type Decimal string

// The decimal marks.
const (
	DecimalPoint Decimal = "."
	DecimalComma Decimal = ","
)

// Check reports options that are wrong whatever the files hold.
func (o *Options) Check() error {
	errs := []error{
		oneOf("{direction}", o.Direction, Directed, Undirected),
		oneOf("{absent}", o.Absent, AbsentZero, AbsentMissing),
		oneOf("{repeats}", o.Repeats, Sum, Mean, Last, Max),
		oneOf("{diagonal}", o.Diagonal, DiagonalKeep, DiagonalZero, DiagonalMissing),
		oneOf("{transform}", o.Transform, transforms...),
		oneOf("{header}", o.Header, WithHeader, NoHeader),
		oneOf("{decimal}", o.Decimal, DecimalPoint, DecimalComma),
	}
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, message.Errorf(format, args...))
		}
	}
	refuse(len(o.Nodes) != 0 && len(o.Nodes) != 2, "{nodes} takes two modes, not %d", len(o.Nodes))
	refuse(len(o.Modes) > tensor.MaxOrder, "{modes} names %d modes; the limit is %d", len(o.Modes), tensor.MaxOrder)
	refuse(o.Matrix && len(o.Values) > 0, "{matrix} takes every column as values; leave out {value}")
	refuse(o.Skip < 0, "{skip} %d is negative", o.Skip)
	refuse(o.Separator > '~' || strings.IndexByte("\"\r\n", o.Separator) >= 0, "{separator} %q cannot part fields", o.Separator)
	if o.Encoding != "" {
		_, err := htmlindex.Get(o.Encoding)
		refuse(err != nil, "{encoding} %q is not known; try utf-8, utf-16le, windows-1252, shift_jis or gbk", o.Encoding)
	}
	for _, bin := range o.Bins {
		err := label.CheckWidth(bin.Width)
		refuse(err != nil, "{bin=%s}: %w", bin.Mode, err)
	}
	for _, t := range o.Transforms {
		refuse(!slices.Contains(transforms, t.Transform), "{transform} of column %q is %q, but must be one of %q", t.Column, t.Transform, transforms)
	}
	for _, least := range o.Min {
		refuse(least.Cells < 1, "{min=%s=%d}: the number must be 1 or more", least.Mode, least.Cells)
	}
	for _, condition := range o.Where {
		errs = append(errs, condition.check())
	}
	return errors.Join(errs...)
}

func oneOf[T ~string](option string, choice T, choices ...T) error {
	if choice == "" || slices.Contains(choices, choice) {
		return nil
	}
	return message.Errorf(option+" is %q, but must be one of %q", choice, choices)
}
