package tensorio

import (
	"slices"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
)

// A plan says how the rows of a table become cells.
type plan struct {
	first   int      // the line on which the data start
	width   int      // the fields that a row must have
	names   []string // of the columns
	sample  []table.Row
	modes   []modePlan
	values  []int  // columns; with none, rows are counted
	across  string // the name of the mode that the value columns form, if they do
	filters []filter
	leftOut []string

	style       number.Style
	na          naMarks
	letInfinite bool // until the diagonal has been replaced
}

// A modePlan draws a mode's labels from columns. With none, it numbers the rows.
type modePlan struct {
	name    string
	columns []int
	check   func(label string) error  // optional
	coarsen func(label string) string // optional
	// unchecked lets a field be empty, as the column is only there for its value.
	unchecked bool
	// byEntry says that the table has numbered the labels itself, in its entries.
	byEntry bool
	// last, if set, says that the column holds not labels but indices, from first to last.
	first, last int
}

// A filter keeps the rows whose field in a column passes a test.
type filter struct {
	column int
	keeps  func(field string) (bool, error)
}

func newPlan(g *grid) *plan {
	return &plan{first: g.sample[0].Line, width: g.width, names: g.names(), sample: g.sample}
}

// numbersIn returns the plan for rows of labels and then one value, as programs write them.
func (r *reader) numbersIn(first int, modes []string) *plan {
	p := &plan{
		first: first, width: len(modes) + 1, names: append(slices.Clone(modes), "value"),
		values: []int{len(modes)}, na: r.na, letInfinite: r.Diagonal.replaced(),
	}
	for k, name := range modes {
		p.modes = append(p.modes, modePlan{name: name, columns: []int{k}})
	}
	return p
}

// order is the number of modes that the plan gives.
func (p *plan) order() int {
	if p.across != "" {
		return len(p.modes) + 1
	}
	return len(p.modes)
}

func (p *plan) uses() []table.Use {
	uses := make([]table.Use, p.width)
	for _, c := range p.values {
		uses[c] = table.AsNumber
	}
	for _, mode := range p.modes {
		for _, c := range mode.columns {
			uses[c] = table.AsText
		}
	}
	for _, f := range p.filters {
		uses[f.column] = table.AsText
	}
	return uses
}
