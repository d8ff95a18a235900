package tensorio

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/words"
)

// A chooser gives the columns of a table their roles.
type chooser struct {
	*plan
	grid   *grid
	taken  []bool // is a mode or a value
	edges  bool   // the rows are those of a network
	pinned []bool // holds one label in all the rows that are kept
}

// planColumns infers whichever of the modes and the values are not given.
func (r *reader) planColumns(g *grid, modes, values []string) (*plan, error) {
	c := chooser{plan: newPlan(g), grid: g, taken: make([]bool, g.width), pinned: make([]bool, g.width)}
	c.edges = len(r.Nodes) > 0 || r.Network || namedEnds(c.names) != nil
	if err := c.addFilters(r); err != nil {
		return nil, err
	}
	for _, ref := range modes {
		if err := c.addMode(ref, r.several); err != nil {
			return nil, message.Errorf("{modes}: %w", err)
		}
	}
	if err := c.addValues(values); err != nil {
		return nil, message.Errorf("{value}: %w", err)
	}
	var err error
	switch {
	case len(modes) == 0:
		err = c.inferModes(r)
	case len(values) == 0:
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
		r.note("no-header", "no header: the first row is data")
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

func (c *chooser) find(ref string) (int, error) { return words.LookUp(ref, c.names, "columns") }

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
		if err != nil && (words.Named(w.Column)(fileMode) || words.Named(w.Column)(variableMode)) {
			continue
		}
		if err != nil {
			return message.Errorf("{where}: %w", err)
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
		if words.Named(ref)(variableMode) || words.Named(ref)(fileMode) && severalFiles {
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
		if ref == countRows || err != nil && len(refs) == 1 && words.Named(ref)(count) {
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
	return delimited.Extent(fields) == 0 || column == 0 && c.grid.header != nil && (c.grid.numeric(0) || distinct(fields))
}
