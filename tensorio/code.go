package tensorio

import (
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/table"
)

// joint parts the fields of a joined label until they are known to be told apart without it.
const joint = "\x1f"

// code numbers the labels of mode k, and checks those that are new.
func (c *collector) code(b *table.Batch, k int, codes []int32) error {
	mode, dictionary := &c.modes[k], &c.labels[k]
	switch {
	case len(mode.columns) == 0 || len(codes) == 0:
		return nil
	case mode.byEntry:
		for row := range codes {
			codes[row] = int32(b.Typed[row*b.Width+mode.columns[0]].Entry - 1)
		}
		return nil
	case mode.last > 0:
		return mode.parseIndices(b, codes)
	}
	next := len(dictionary.Labels)
	labels, step := c.labelsOf(b, mode)
	if b.Typed != nil && len(mode.columns) == 1 {
		c.codeEntries(b, k, codes, labels, step)
	} else {
		dictionary.Code(codes, labels, step)
	}
	for row := 0; next < len(dictionary.Labels) && !mode.unchecked; next++ {
		row += slices.Index(codes[row:], int32(next))
		if err := c.checkLabel(b.Row(row), mode); err != nil {
			return b.Refuse(row, err)
		}
	}
	return nil
}

// codeEntries looks up a label only the first time that its entry comes.
func (c *collector) codeEntries(b *table.Batch, k int, codes []int32, labels []string, step int) {
	typed, known := b.Typed[c.modes[k].columns[0]:], c.byEntry[k]
	rows, unknown := c.unknownRows[:0], c.unknown[:0]
	for row := range codes {
		if entry := typed[row*b.Width].Entry; entry < len(known) && known[entry] > 0 {
			codes[row] = known[entry] - 1
		} else {
			rows, unknown = append(rows, row), append(unknown, labels[row*step])
		}
	}
	for i, code := range c.labels[k].Codes(unknown) {
		codes[rows[i]] = code
		if entry := typed[rows[i]*b.Width].Entry; entry > 0 {
			known = append(known, make([]int32, max(0, entry+1-len(known)))...)
			known[entry] = code + 1
		}
	}
	c.byEntry[k], c.unknownRows, c.unknown = known, rows, unknown
}

// labelsOf returns a list in which every step-th string is a row's label. It
// lasts until the next call.
func (c *collector) labelsOf(b *table.Batch, mode *modePlan) (labels []string, step int) {
	first := mode.columns[0]
	if len(mode.columns) == 1 && mode.coarsen == nil {
		return b.Fields[first:], b.Width
	}
	c.made, c.joined = c.made[:0], c.joined[:0]
	for row := range b.Len() {
		fields, from := b.Row(row), len(c.joined)
		if mode.coarsen != nil {
			c.made = append(c.made, mode.coarsen(fields[first]))
			continue
		}
		c.joined = append(c.joined, fields[first]...)
		for _, column := range mode.columns[1:] {
			c.joined = append(append(c.joined, joint...), fields[column]...)
		}
		c.made = append(c.made, unsafe.String(&c.joined[from], len(c.joined)-from))
	}
	return c.made, 1
}

func (p *plan) checkLabel(fields []string, mode *modePlan) error {
	for _, column := range mode.columns {
		field := fields[column]
		err := checkText(field)
		if field == "" {
			err = p.emptyLabel(column)
		}
		if err == nil && mode.check != nil {
			err = mode.check(field)
		}
		if err != nil {
			return p.inColumn(column, err)
		}
	}
	return nil
}

// emptyLabel does not advise dropping rows if that would drop many.
func (p *plan) emptyLabel(column int) error {
	empty, name := 0, p.names[column]
	if strings.ContainsAny(name, "=<>") { // which a condition would take for its operator
		name = strconv.Itoa(column + 1)
	}
	for _, row := range p.sample {
		if row.Field(column) == "" {
			empty++
		}
	}
	if empty > 1 && 4*empty > len(p.sample) {
		return message.Errorf("the label is empty, as in %d of the first %d rows; if it stands for the one above it, fill the column down, and if those rows are not wanted, give {where=%s!=}",
			empty, len(p.sample), name)
	}
	return message.Errorf("the label is empty; to leave out such rows, give {where=%s!=}", name)
}
