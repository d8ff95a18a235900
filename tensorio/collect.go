package tensorio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/table"
	"github.com/tenmix/tenmix/tensor"
)

// joint parts the fields of a joined label until they are known to be told apart without it.
const joint = "\x1f"

// A collector is one thread's sink for rows. It numbers labels in its own
// dictionaries, which are reconciled once all rows are in.
type collector struct {
	*plan
	reader *reader
	labels []label.Dictionary // by mode
	blocks []block

	codeStore  store[int32]
	valueStore store[float64]
	made       []string // labels that are not fields as they stand
	joined     []byte
	_          [128]byte // keeps the next thread's collector off this one's cache lines
}

// A block is a run of rows: their codes mode after mode, and their values row after row.
type block struct {
	line, rows int
	codes      []int32
	values     []float64
	owner      int // the collector whose codes these are
}

// A store hands out pieces of ever larger arrays, which take fewer page faults than small ones.
type store[T int32 | float64] struct {
	free []T
	size int
}

func (s *store[T]) take(n int) []T {
	if n > len(s.free) {
		const largest = 1 << 22
		s.size = max(n, min(8*s.size, largest))
		s.free = memory.Make[T](s.size)
	}
	piece := s.free[:n:n]
	s.free = s.free[n:]
	return piece
}

// collect is the one path from a table's rows to a listing.
func (r *reader) collect(ctx context.Context, t table.Table, p *plan) (*listing, error) {
	if p.order() > tensor.MaxOrder {
		return nil, fmt.Errorf("%d modes exceed the limit of %d; choose some with --modes, or give --matrix if the file is a matrix", p.order(), tensor.MaxOrder)
	}
	var collectors []*collector
	err := t.Scan(ctx, p.first, p.uses(), func() table.Sink {
		collectors = append(collectors, r.newCollector(p))
		return collectors[len(collectors)-1].add
	})
	if err != nil {
		return nil, err
	}
	return r.gather(ctx, p, collectors)
}

func (r *reader) newCollector(p *plan) *collector {
	return &collector{plan: p, reader: r, labels: make([]label.Dictionary, len(p.modes))}
}

// add works through a batch a column at a time. It stops a job that is on course
// to outgrow memory.
func (c *collector) add(b *table.Batch) error {
	err := c.filter(b)
	n := b.Len()
	if n == 0 {
		return err
	}
	run := block{line: b.Lines[0], rows: n, codes: c.codeStore.take(n * len(c.modes)), values: c.valueStore.take(n * len(c.values))}
	for k := range c.modes {
		err = cmp.Or(c.code(b, k, run.codes[k*n:][:b.Len()]), err)
	}
	if err = cmp.Or(c.parseValues(b, run.values), err); err != nil {
		return err
	}
	c.blocks = append(c.blocks, run)

	cells := float64(c.reader.listed.Add(int64(n * max(1, len(c.values)))))
	if len(c.filters) == 0 {
		cells = c.reader.meter.extrapolate(cells)
	}
	return c.reader.checkRoom(c.order(), cells)
}

// filter drops the rows that fail a condition.
func (p *plan) filter(b *table.Batch) (refusal error) {
	if len(p.filters) == 0 {
		return nil
	}
	b.Keep(func(row int) bool {
		// One filter may be there to drop the rows that another cannot read.
		var doubt error
		for _, f := range p.filters {
			if keep, err := f.keeps(b.Row(row)[f.column]); err != nil {
				doubt = &table.LineError{Line: b.Lines[row], Err: p.inColumn(f.column, err)}
			} else if !keep {
				return false
			}
		}
		if refusal == nil {
			refusal = doubt
		}
		return refusal == nil
	})
	return refusal
}

func (p *plan) inColumn(c int, err error) error { return fmt.Errorf("column %q: %w", p.names[c], err) }

// code numbers the labels of mode k, and checks those that are new.
func (c *collector) code(b *table.Batch, k int, codes []int32) error {
	mode, dictionary := &c.modes[k], &c.labels[k]
	switch {
	case len(mode.columns) == 0 || len(codes) == 0:
		return nil
	case mode.last > 0:
		return mode.parseIndices(b, codes)
	}
	next := len(dictionary.Labels)
	labels, step := c.labelsOf(b, mode)
	dictionary.Code(codes, labels, step)
	for row := 0; next < len(dictionary.Labels); next++ {
		row += slices.Index(codes[row:], int32(next))
		if err := c.checkLabel(b.Row(row), mode); err != nil {
			return b.Refuse(row, err)
		}
	}
	return nil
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
			err = fmt.Errorf("the label is empty; to leave out such rows, give --where '%s!='", p.names[column])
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
