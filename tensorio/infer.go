package tensorio

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/internal/words"
)

// mayBeValue is generous, so that words among numbers are an error and not a mode.
func (c *chooser) mayBeValue(column int) bool {
	numbers, words := c.grid.tally(column)
	return 4*numbers >= words
}

// coordinateName matches the names of columns whose numbers say when or which, not how much.
var coordinateName = regexp.MustCompile(`(?i:(^|[^a-z])(year|yr|quarter|month|week|day|date|hour|time|timestamp|period|id)$|^(t|id[^a-z].*)$)|[a-z](Year|Month|Date|Time|I[dD])$`)

// inferValue finds the value among the columns that --modes left over.
func (c *chooser) inferValue() error {
	if c.takeWeight() {
		return nil
	}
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
	return message.Errorf("it is not plain what the value is; give {value} one or more of %s, or count for one a row", words.List(names))
}

// takeWeight makes the column named weight the value, wherever it stands, if the rows are edges.
func (c *chooser) takeWeight() bool {
	column := slices.IndexFunc(c.names, isWeight)
	if !c.edges || !slices.Contains(c.free(), column) {
		return false
	}
	c.values, c.taken[column] = []int{column}, true
	return true
}

// inferModes makes modes of all the columns but the value.
func (c *chooser) inferModes(r *reader) error {
	weighted := len(r.Values) == 0 && c.takeWeight()
	free := slices.DeleteFunc(c.free(), func(column int) bool { return c.isBookkeeping(column) && !c.isFlagged(column, r) })
	if len(r.Values) == 0 && !weighted && len(free) > 2 {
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
			if _, _, err := label.ParseDates([]string{mode.name}, ""); err == nil || number.Is(mode.name) ||
				c.grid.grouped && len(r.Values) == 0 && !coordinateName.MatchString(mode.name) {
				return c.askModes(fmt.Errorf("column %q looks like one of several value columns", mode.name))
			}
			if fields := c.grid.column(column); len(free) > 2 && len(fields) >= 20 && counts(fields) {
				return c.askModes(fmt.Errorf("column %q only numbers the rows", mode.name))
			}
			if weighted && column > c.values[0] && !coordinateName.MatchString(mode.name) {
				return c.askModes(fmt.Errorf("column %q holds numbers: it may be a mode or another value", mode.name))
			}
			mode.check = c.refuseFractions
		}
		c.modes, c.taken[column] = append(c.modes, mode), true
	}
	return nil
}

// isBookkeeping reports whether a column beside named ends is one that Gephi adds to every table of edges:
// an id for each, or a label or times that none has.
func (c *chooser) isBookkeeping(column int) bool {
	if namedEnds(c.names) == nil {
		return false
	}
	switch fields := c.grid.column(column); strings.ToLower(c.names[column]) {
	case "id":
		return distinct(fields)
	case "label", "timeset", "interval":
		return delimited.Extent(fields) == 0
	}
	return false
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

// isFlagged reports whether an option, or its name in a list of edges, makes the column a mode.
func (c *chooser) isFlagged(column int, r *reader) bool {
	if slices.Contains(namedEnds(c.names), column) || c.edges && layerName.MatchString(c.names[column]) {
		return true
	}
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
	return message.Errorf("%w; choose among %s with {modes} and {value}, or give {matrix} if the file is a matrix", doubt, words.List(c.names))
}
