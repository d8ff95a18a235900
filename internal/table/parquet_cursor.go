package table

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"
)

// A cursor walks down one column of a row group.
type cursor struct {
	parquetColumn
	group    rowGroup
	field    int
	asNumber bool

	pages parquet.Pages
	page  parquet.Page
	done  int // pages, or the rows of a column that is made
	// What is left of the page is in one of these: the first two spare most
	// pages the detour through parquet.Value.
	entries []int32 // of the dictionary
	doubles []float64
	reader  parquet.ValueReader
	nulls   int

	dictionary []cell
	lastEntry  *int
	values     []parquet.Value
	buffer     []byte // holds the fields of a batch
}

type cell struct {
	field string
	Typed
}

// read fills the column of a batch. If it fails, it returns the row at which it did.
func (c *cursor) read(b *Batch) (row int, err error) {
	c.buffer = c.buffer[:0]
	for row < b.Len() && err == nil {
		put := func(v cell) {
			at := row*b.Width + c.field
			b.Fields[at], b.Typed[at] = v.field, v.Typed
			row++
		}
		switch wanted := b.Len() - row; {
		case c.made != nil:
			from := len(c.buffer)
			c.buffer = c.made(c.buffer, c.group.first+c.done)
			put(c.written(from))
			c.done++
		case c.nulls > 0:
			put(c.cellOf(parquet.Value{}))
			c.nulls--
		case len(c.entries) > 0:
			for _, entry := range take(&c.entries, wanted) {
				put(c.dictionary[entry])
			}
		case len(c.doubles) > 0:
			for _, v := range take(&c.doubles, wanted) {
				put(cell{Typed: Typed{Number: v}})
			}
		case c.reader != nil:
			var n int
			c.values = slices.Grow(c.values[:0], wanted)
			if n, err = c.reader.ReadValues(c.values[:wanted]); errors.Is(err, io.EOF) {
				c.reader, err = nil, nil
			}
			for _, v := range c.values[:n] {
				put(c.cellOf(v))
			}
		default:
			err = c.turnPage()
		}
	}
	return min(row, b.Len()-1), err
}

// take removes up to n items from the front of a list.
func take[T int32 | float64](list *[]T, n int) []T {
	front := (*list)[:min(n, len(*list))]
	*list = (*list)[len(front):]
	return front
}

func (c *cursor) cellOf(v parquet.Value) cell {
	switch {
	case v.IsNull():
		return cell{Typed: Typed{Number: math.NaN()}}
	case c.asNumber:
		return cell{Typed: Typed{Number: c.number(v)}}
	}
	from := len(c.buffer)
	c.buffer = c.text(c.buffer, v)
	return c.written(from)
}

// written returns the cell whose text is the end of the buffer.
func (c *cursor) written(from int) cell {
	text := c.buffer[from:]
	return cell{strings.TrimSpace(unsafe.String(unsafe.SliceData(text), len(text))), Typed{Number: math.NaN()}}
}

func (c *cursor) turnPage() (err error) {
	parquet.Release(c.page)
	c.done++
	if c.page, err = c.pages.ReadPage(); err != nil {
		if nulls, ok := c.group.file.emptyPage(c.group.index, c.index, c.done-1); ok {
			c.nulls, err = nulls, nil
		}
		return err
	}
	switch dictionary, whole := c.page.Dictionary(), c.page.NumNulls() == 0; {
	case whole && dictionary != nil:
		c.dictionary = slices.Grow(c.dictionary, max(0, dictionary.Len()-len(c.dictionary)))
		for entry := len(c.dictionary); entry < dictionary.Len(); entry++ {
			c.dictionary = append(c.dictionary, c.cellOf(dictionary.Index(int32(entry))))
			*c.lastEntry++
			c.dictionary[entry].Entry = *c.lastEntry
			c.buffer = c.buffer[len(c.buffer):] // the entry keeps its text
		}
		data := c.page.Data()
		c.entries = data.Int32()
	case whole && c.asNumber && c.page.Type().Kind() == parquet.Double:
		data := c.page.Data()
		c.doubles = data.Double()
	default:
		c.reader = c.page.Values()
	}
	return nil
}
