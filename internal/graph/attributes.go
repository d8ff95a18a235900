package graph

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/tenmix/tenmix/internal/memory"
)

// MaxAttributes is the most attributes that edges may have among them, and likewise nodes.
const MaxAttributes = 1000

// Attributes is a sparse table, with a row for each node or edge.
type Attributes struct {
	Columns []Column
	byName  map[string]int
	// values holds each as its column, its length and its text, which spares the collector millions of pointers.
	values []byte
	ends   []int // of each row's values
}

// A Column is one attribute.
type Column struct {
	Name, Default string
	// Varies says that some row has several values: a list, or a series in time.
	Varies bool

	last int // 1 more than the place among the values of its latest
}

// value returns the one that starts at an offset, and where the next does.
func (a *Attributes) value(at int) (column int, text string, next int) {
	length, n := binary.Uvarint(a.values[at+2:])
	from := at + 2 + n
	return int(binary.LittleEndian.Uint16(a.values[at:])), unsafe.String(&a.values[from], length), from + int(length)
}

var errAttributes = fmt.Errorf("there are more attributes than the limit of %d", MaxAttributes)

// column finds an attribute, which it adds if it is new.
func (a *Attributes) column(name string) (int, error) {
	c, ok := a.byName[name]
	if ok {
		return c, nil
	}
	if c = len(a.Columns); c == MaxAttributes {
		return 0, errAttributes
	} else if c == 0 {
		a.byName = make(map[string]int)
	}
	a.byName[name], a.Columns = c, append(a.Columns, Column{Name: name})
	return c, nil
}

// set gives the row that is being read a value, unless that is empty.
func (a *Attributes) set(name, text string) error {
	if text == "" {
		return nil
	}
	c, err := a.column(name)
	if err != nil {
		return err
	}
	column := &a.Columns[c]
	if column.last > a.start(len(a.ends)) {
		_, earlier, _ := a.value(column.last - 1)
		column.Varies = column.Varies || earlier != text
	}
	column.last = len(a.values) + 1
	a.values = memory.Grow(a.values, 2+binary.MaxVarintLen64+len(text))
	a.values = append(binary.AppendUvarint(binary.LittleEndian.AppendUint16(a.values, uint16(c)), uint64(len(text))), text...)
	return nil
}

func (a *Attributes) setDefault(name, text string) error {
	c, err := a.column(name)
	if err == nil {
		a.Columns[c].Default = cmp.Or(text, a.Columns[c].Default)
	}
	return err
}

func (a *Attributes) start(row int) int {
	if row == 0 {
		return 0
	}
	return a.ends[row-1]
}

func (a *Attributes) endRow() { a.ends = append(memory.Grow(a.ends, 1), len(a.values)) }

// At returns a row's value in a column, or else the default.
func (a *Attributes) At(row, column int) string {
	for at := a.start(row); at < a.ends[row]; {
		c, text, next := a.value(at)
		if at = next; c == column {
			return text
		}
	}
	return a.Columns[column].Default
}

// Find returns the column of the first of some names that there is, in any letter case, or -1.
func (a *Attributes) Find(names ...string) int {
	for _, name := range names {
		if c, ok := a.byName[name]; ok {
			return c
		}
		if c := slices.IndexFunc(a.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); c >= 0 {
			return c
		}
	}
	return -1
}
