package tensorio

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// The names that no column gives.
const (
	count        = "count"
	fileMode     = "file"
	variableMode = "variable"
	nodeMode     = "node"
)

// judgeHeader judges the first row of a long or wide table.
func (r *reader) judgeHeader(top []string, below *grid) Header {
	numbers := slices.IndexFunc(top, number.Is)
	if len(below.sample) == 0 {
		return headerIf(numbers < 0)
	}
	overRowNames := top[0] == "" && len(top) > 1 && top[1] != "" && below.sample[0].Field(0) != "" && distinct(below.column(0))
	if overRowNames || below.headsNumbers(top) {
		return WithHeader
	}
	for _, ref := range slices.Concat(r.Modes, r.Values, r.Nodes) {
		if !number.Is(ref) && !named(ref)(count) && slices.ContainsFunc(top, named(ref)) {
			return WithHeader
		}
	}
	if below.repeatsWord(top) {
		return NoHeader // names do not come again as labels
	}
	switch {
	case numbers < 0 || numbers > 0 && countsPlainly(top[numbers:table.Extent(top)]):
		return WithHeader
	case numbers == 0 || !below.recurs(0) || !below.recurs(numbers-1):
		return NoHeader
	case slices.Equal(top[numbers:], []string{"0"}): // pandas's name for a series that has none
		return WithHeader
	}
	return ""
}

// recurs reports whether the labels of a column mostly come several times.
func (g *grid) recurs(c int) bool {
	labels := g.column(c)
	slices.Sort(labels)
	return 3*len(slices.Compact(labels)) <= len(labels)
}

// repeatsWord reports whether a word from the left of a row is there in the sample too.
func (g *grid) repeatsWord(fields []string) bool {
	const left = 8
	fields = fields[:min(len(fields), left)]
	for _, row := range g.sample {
		for _, field := range row.Fields[:min(len(row.Fields), left)] {
			if slices.Contains(fields, field) && g.isWord(field) {
				return true
			}
		}
	}
	return false
}

func named(ref string) func(name string) bool {
	ref = norm.NFC.String(strings.TrimSpace(ref))
	return func(name string) bool { return strings.EqualFold(name, ref) }
}

// lookUp finds ref among names: as it is, in another letter case, or as a
// number from 1. Things is what the names name.
func lookUp(ref string, names []string, things string) (int, error) {
	for _, matches := range []func(string) bool{func(name string) bool { return name == ref }, named(ref)} {
		at := slices.IndexFunc(names, matches)
		if at >= 0 && slices.ContainsFunc(names[at+1:], matches) {
			return 0, fmt.Errorf("several %s are named %q; give the number of one, counting from 1", things, ref)
		}
		if at >= 0 {
			return at, nil
		}
	}
	if n, err := strconv.Atoi(ref); err == nil && n >= 1 && n <= len(names) {
		return n - 1, nil
	}
	return 0, fmt.Errorf("%q is not among the %s: %s", ref, things, words.List(names))
}

// A chooser gives the columns of a table their roles.
type chooser struct {
	*plan
	grid   *grid
	taken  []bool // is a mode or a value
	pinned []bool // holds one label in all the rows that are kept
}

func (r *reader) planColumns(g *grid) (*plan, error) {
	c := chooser{plan: newPlan(g), grid: g, taken: make([]bool, g.width), pinned: make([]bool, g.width)}
	if err := c.addFilters(r); err != nil {
		return nil, err
	}
	for _, ref := range r.Modes {
		if err := c.addMode(ref, r.several); err != nil {
			return nil, fmt.Errorf("--modes: %w", err)
		}
	}
	if err := c.addValues(r.Values); err != nil {
		return nil, fmt.Errorf("--value: %w", err)
	}
	var err error
	switch {
	case len(r.Modes) == 0:
		err = c.inferModes(r)
	case len(r.Values) == 0:
		err = c.inferValue()
	}
	if err != nil {
		return nil, err
	}
	if len(c.values) > 1 {
		c.across = variableMode
	}
	c.coarsenTimes(r)
	for _, column := range c.free() {
		c.leftOut = append(c.leftOut, c.names[column])
	}
	if g.header == nil {
		r.note("no header: the first row is data")
	}
	return c.plan, r.setStyle(c.plan, g)
}

// coarsenTimes lets times be cut short on their way to their bins, unless they are
// needed whole: to tell mirrored rows, or slices from the parts of one table.
func (c *chooser) coarsenTimes(r *reader) {
	if r.Direction == Undirected || r.DateFormat != "" || r.several && len(r.Modes) == 0 {
		return
	}
	for _, bin := range r.Bins {
		column, err := c.find(bin.Mode)
		for k, mode := range c.modes {
			if err == nil && slices.Equal(mode.columns, []int{column}) {
				c.modes[k].coarsen = label.Coarsen(bin.Width)
			}
		}
	}
}

func (c *chooser) find(ref string) (int, error) { return lookUp(ref, c.names, "columns") }

func (c *chooser) take(column int) error {
	if c.taken[column] {
		return fmt.Errorf("column %q is used twice", c.names[column])
	}
	c.taken[column] = true
	return nil
}

// addFilters leaves the conditions on the modes "file" and "variable" until those exist.
func (c *chooser) addFilters(r *reader) error {
	for _, w := range r.wheres {
		column, err := c.find(w.Column)
		if err != nil && (named(w.Column)(fileMode) || named(w.Column)(variableMode)) {
			continue
		}
		if err != nil {
			return fmt.Errorf("--where: %w", err)
		}
		keeps, err := w.test(c.grid.column(column), r)
		if err != nil {
			return err
		}
		c.filters = append(c.filters, filter{column, keeps})
		c.pinned[column] = c.pinned[column] || w.Op == Equal && len(w.Values) == 1
	}
	return nil
}

func (c *chooser) addMode(ref string, severalFiles bool) error {
	parts := []string{ref}
	if _, err := c.find(ref); err != nil {
		if named(ref)(variableMode) || named(ref)(fileMode) && severalFiles {
			return nil
		}
		parts = strings.Split(ref, "+")
	}
	var mode modePlan
	for i, part := range parts {
		column, err := c.find(part)
		if err != nil {
			return err
		}
		if err := c.take(column); err != nil {
			return err
		}
		mode.columns, parts[i] = append(mode.columns, column), c.names[column]
	}
	mode.name = strings.Join(parts, "+")
	c.modes = append(c.modes, mode)
	return nil
}

func (c *chooser) addValues(refs []string) error {
	for _, ref := range refs {
		first, err := c.find(ref)
		last := first
		if err != nil && len(refs) == 1 && named(ref)(count) {
			return nil
		}
		if from, to, isRange := strings.Cut(ref, ":"); err != nil && isRange {
			if first, err = c.find(from); err == nil {
				last, err = c.find(to)
			}
		}
		if err != nil {
			return err
		}
		for column := min(first, last); column <= max(first, last); column++ {
			if err := c.take(column); err != nil {
				return err
			}
			c.values = append(c.values, column)
		}
	}
	return nil
}

// noName matches what is over a column of row names, as written and as pandas
// and readr write it after reading it back.
var noName = regexp.MustCompile(`^(|#|Unnamed: 0|\.\.\.1)$`)

// free lists the columns that have no role yet, and could have one.
func (c *chooser) free() []int {
	var free []int
	for column := range c.width {
		unnamed := c.grid.header == nil || noName.MatchString(c.grid.header[column])
		if !c.taken[column] && !c.pinned[column] && (!unnamed || !c.isFiller(column)) {
			free = append(free, column)
		}
	}
	return free
}

// isFiller reports whether an unnamed column is empty, or holds the names of the rows.
func (c *chooser) isFiller(column int) bool {
	fields := c.grid.column(column)
	return table.Extent(fields) == 0 || column == 0 && c.grid.header != nil && (c.grid.numeric(0) || distinct(fields))
}

// mayBeValue is generous, so that words among numbers are an error and not a mode.
func (c *chooser) mayBeValue(column int) bool {
	numbers, words := c.grid.tally(column)
	return 4*numbers >= words
}

// coordinateName matches the names of columns whose numbers say when or which, not how much.
var coordinateName = regexp.MustCompile(`(?i:(^|[^a-z])(year|yr|quarter|month|week|day|date|hour|time|timestamp|period|id)$|^(t|id[^a-z].*)$)|[a-z](Year|Month|Date|Time|I[dD])$`)

// inferValue finds the value among the columns that --modes left over.
func (c *chooser) inferValue() error {
	var numeric, blank []int
	for _, column := range c.free() {
		if numbers, words := c.grid.tally(column); numbers+words == 0 {
			blank = append(blank, column)
		} else if c.mayBeValue(column) {
			numeric = append(numeric, column)
		}
	}
	switch {
	case len(numeric)+len(blank) == 0:
		return nil
	case len(numeric) == 1 && c.grid.header != nil && !coordinateName.MatchString(c.names[numeric[0]]):
		c.values = numeric
		return c.take(numeric[0])
	}
	var names []string
	for _, column := range slices.Concat(numeric, blank) {
		names = append(names, c.names[column])
	}
	return fmt.Errorf("it is not plain what the value is; give --value one or more of %s, or count for one a row", words.List(names))
}

// inferModes makes modes of all the columns but the value.
func (c *chooser) inferModes(r *reader) error {
	free := c.free()
	if len(r.Values) == 0 && len(free) > 2 {
		last := free[len(free)-1]
		switch isValue, err := c.lastIsValue(free, r); {
		case err != nil:
			return c.askModes(err)
		case isValue:
			c.values, c.taken[last], free = []int{last}, true, free[:len(free)-1]
		}
	}
	for _, column := range free {
		mode := modePlan{name: c.names[column], columns: []int{column}}
		if c.grid.numeric(column) && !c.isFlagged(column, r) {
			if _, _, err := label.ParseDates([]string{mode.name}, ""); err == nil || number.Is(mode.name) {
				return c.askModes(fmt.Errorf("column %q looks like one of several value columns", mode.name))
			}
			if fields := c.grid.column(column); len(free) > 2 && len(fields) >= 20 && counts(fields) {
				return c.askModes(fmt.Errorf("column %q only numbers the rows", mode.name))
			}
			mode.check = c.refuseFractions
		}
		c.modes, c.taken[column] = append(c.modes, mode), true
	}
	return nil
}

// lastIsValue tells a table of values from one of rows to be counted.
func (c *chooser) lastIsValue(free []int, r *reader) (bool, error) {
	last := free[len(free)-1]
	switch {
	case c.isFlagged(last, r) || !c.mayBeValue(last):
		for _, column := range free {
			if c.grid.numeric(column) && !c.isFlagged(column, r) && !coordinateName.MatchString(c.names[column]) {
				return false, fmt.Errorf("column %q holds numbers, but is not the last: it may be a mode or the value", c.names[column])
			}
		}
		return false, nil
	case c.grid.header == nil && allWhole(c.grid.sample):
		return false, errors.New("there are only whole numbers and no header, so the last column may be a mode or the value")
	case coordinateName.MatchString(c.names[last]):
		return false, fmt.Errorf("the last column, %q, is named like a mode and not like a value", c.names[last])
	}
	return true, nil
}

// isFlagged reports whether an option treats the column as a mode.
func (c *chooser) isFlagged(column int, r *reader) bool {
	refs := slices.Clone(r.Nodes)
	for _, bin := range r.Bins {
		refs = append(refs, bin.Mode)
	}
	return slices.ContainsFunc(refs, func(ref string) bool {
		found, err := c.find(ref)
		return err == nil && found == column
	})
}

func allWhole(rows []table.Row) bool {
	for _, row := range rows {
		for _, field := range row.Fields {
			if strings.Trim(field, "-0123456789") != "" || field != "" && !number.IsWhole(field) {
				return false
			}
		}
	}
	return true
}

func (c *chooser) refuseFractions(field string) error {
	for _, style := range []number.Style{number.Point, number.Comma} {
		if v, ok := style.Parse(field); ok && v != math.Trunc(v) {
			return c.askModes(fmt.Errorf("%s has a fraction, which is not like a label", field))
		}
	}
	return nil
}

func (c *chooser) askModes(doubt error) error {
	return fmt.Errorf("%w; choose among %s with --modes and --value, or give --matrix if the file is a matrix", doubt, words.List(c.names))
}
