package tensorio

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
)

// A plan says how the rows of a table become cells.
type plan struct {
	first   int      // the line on which the data start
	width   int      // the fields that a row must have
	names   []string // of the columns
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
	check   func(label string) error // optional
	// last, if set, says that the column holds not labels but indices, from 1 to last.
	last int
}

// A filter keeps the rows whose field in a column passes a test.
type filter struct {
	column int
	keeps  func(field string) (bool, error)
}

func newPlan(g *grid) *plan {
	return &plan{first: g.sample[0].Line, width: g.width, names: g.names()}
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

// setStyle decides how the plan's values are written.
func (r *reader) setStyle(p *plan, g *grid) error {
	p.na, p.letInfinite = r.na, r.Diagonal.replaced()
	const enough = 1000
	var sample []string
	for i := 0; i < len(g.sample) && len(sample) < enough; i++ {
		for _, c := range p.values {
			if field := g.sample[i].Field(c); !g.isMissing(field) {
				sample = append(sample, field)
			}
		}
	}
	var doubt string
	if p.style, doubt = r.style(sample, g.semicolons); doubt != "" {
		return fmt.Errorf("%q may have a decimal mark or a thousands mark; %s", doubt, askDecimal)
	}
	if p.style == number.Comma {
		r.note("numbers have a decimal comma")
	}
	return nil
}

const askDecimal = "name the decimal mark with --decimal . or --decimal ,"

func (o *Options) style(sample []string, semicolons bool) (style number.Style, doubt string) {
	switch o.Decimal {
	case DecimalPoint:
		return number.Point, ""
	case DecimalComma:
		return number.Comma, ""
	}
	return number.Guess(sample, semicolons)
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

// keeps checks a row's width and puts it to the filters.
func (p *plan) keeps(row *table.Row) (bool, error) {
	if n := len(row.Fields); n != p.width && (n < p.width || extent(row.Fields) > p.width) {
		return false, row.Errorf("this row has %s, but the table has %s", plural(n, "field"), plural(p.width, "column"))
	}
	// One filter may be there to drop the rows that another cannot read.
	var doubt error
	for _, f := range p.filters {
		if keep, err := f.keeps(row.Fields[f.column]); err != nil {
			doubt = row.Errorf("column %q: %w", p.names[f.column], err)
		} else if !keep {
			return false, nil
		}
	}
	return doubt == nil, doubt
}

// node reads the index in a mode's column.
func (m *modePlan) node(row *table.Row) (int32, error) {
	field := row.Fields[m.columns[0]]
	i, ok := parseIndex(field)
	if !ok || i < 1 || i > m.last {
		return 0, row.Errorf("%s: %.40q is not an index from 1 to %d", m.name, field, m.last)
	}
	return int32(i - 1), nil
}

// value reads a row's value in column c. NaN is a missing one.
func (p *plan) value(row *table.Row, c int) (float64, error) {
	field := row.Fields[c]
	var v float64
	if field == "" && row.Numbers != nil {
		v = row.Numbers[c]
	} else if parsed, ok := p.style.Parse(field); ok {
		v = parsed
	} else {
		return math.NaN(), p.notANumber(row, c)
	}
	if p.na.has(v) {
		return math.NaN(), nil
	}
	if math.IsInf(v, 0) && !p.letInfinite {
		return 0, row.Errorf("column %q: %w", p.names[c], errInfinite)
	}
	return v, nil
}

// notANumber explains a field that did not parse, unless it is missing.
func (p *plan) notANumber(row *table.Row, c int) error {
	switch field := row.Fields[c]; {
	case p.na.isMissing(field):
		return nil
	case number.Is(field) && strings.ContainsAny(field, ".,"):
		return row.Errorf("column %q: %q is not written like the numbers above it; %s", p.names[c], field, askDecimal)
	default:
		return row.Errorf("column %q: %.40q is not a number; if it marks a missing value, give it to --na", p.names[c], field)
	}
}
