package tensorio

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/table"
)

// A collector is one thread's sink for rows. It numbers labels in its own
// dictionaries, which are reconciled once all rows are in.
type collector struct {
	*plan
	reader  *reader
	labels  []label.Dictionary // by mode
	byEntry [][]int32          // by mode: 1 more than the code of each entry that has come
	blocks  []block

	codeArena   arena[int32]
	valueArena  arena[float64]
	made        []string // labels that are not fields as they stand
	joined      []byte
	unknown     []string // labels whose entries are new
	unknownRows []int
	_           [128]byte // keeps the next thread's collector off this one's cache lines
}

// A block is a run of rows: their codes mode after mode, and their values row after row.
type block struct {
	line, rows int
	codes      []int32
	values     []float64
	owner      int // the collector whose codes these are
}

// An arena hands out pieces of ever larger arrays, which take fewer page faults than small ones.
type arena[T int32 | float64] struct {
	free []T
	size int
}

func (s *arena[T]) take(n int) []T {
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
	if p.order() > store.MaxOrder {
		return nil, message.Errorf("%d modes exceed the limit of %d; choose some with {modes}, or give {matrix} if the file is a matrix", p.order(), store.MaxOrder)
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
	return &collector{plan: p, reader: r, labels: make([]label.Dictionary, len(p.modes)), byEntry: make([][]int32, len(p.modes))}
}

// add works through a batch a column at a time. It stops a job that is on course
// to outgrow memory.
func (c *collector) add(b *table.Batch) error {
	err := c.filter(b)
	n := b.Len()
	if n == 0 {
		return err
	}
	run := block{line: b.Lines[0], rows: n, codes: c.codeArena.take(n * len(c.modes)), values: c.valueArena.take(n * len(c.values))}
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
				doubt = &delimited.LineError{Line: b.Lines[row], Err: p.inColumn(f.column, err)}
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
