package tensorio

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/table"
)

// divides reports whether several processes divide the rows of one file.
func (r *reader) divides() bool { return r.Communicator != nil && !r.several }

// ownPart returns about how many of a table's rows this process will list.
func (r *reader) ownPart(rows float64) float64 {
	if r.divides() {
		return rows / float64(r.Communicator.Size())
	}
	return rows
}

// inAll returns the number of a table's rows, given this process's.
func (r *reader) inAll(rows int) int {
	if r.divides() {
		return comm.Total(r.Communicator, rows)
	}
	return rows
}

// extremes returns the least of a mode's indices in all processes, or 0 if that is less, and the largest.
func (r *reader) extremes(index []int32) (least, largest int) {
	low, high := int32(0), int32(-1)
	for _, i := range index {
		low, high = min(low, i), max(high, i)
	}
	if r.divides() {
		low, high = slices.Min(comm.Gather(r.Communicator, low)), slices.Max(comm.Gather(r.Communicator, high))
	}
	return int(low), int(high)
}

// collectOwn is collect for this process's rows, under the labels of all.
func (r *reader) collectOwn(ctx context.Context, t table.Table, p *plan) (*listing, error) {
	// Rows that are known only by their number must all be counted.
	if !r.divides() || slices.ContainsFunc(p.modes, func(mode modePlan) bool { return len(mode.columns) == 0 }) {
		return r.collect(ctx, t, p)
	}
	cut, err := r.cutText(t)
	if err != nil {
		return nil, err
	}
	if !cut {
		t = dealtTable{t, r.deal()}
	}
	l, err := r.collect(ctx, t, p)
	if err != nil {
		return nil, err
	}
	r.divided, r.Rows = true, r.inAll(r.Rows)
	for k, mode := range p.modes {
		if mode.last == 0 {
			labels, nodes := r.unite(ctx, comm.Gather(r.Communicator, l.modes[k].Labels)...)
			l.modes[k].Labels = labels
			renumber(ctx, l.cells.Index[k], nodes[r.Communicator.Rank()])
		}
	}
	return l, nil
}

// cutText moves a table that is plain text in a file to this process's range of
// its bytes, and reports whether it could.
func (r *reader) cutText(t table.Table) (bool, error) {
	text, ok := t.(*table.Text)
	if !ok {
		return false, nil
	}
	in, ok := text.Source().(*input)
	if !ok || in.file == nil {
		return false, nil
	}
	start, end := comm.Share(r.Communicator, int(in.info.Size()))
	from, errFrom := in.lineStart(int64(start))
	to, errTo := in.lineStart(int64(end))
	var own tally
	_, err := io.Copy(&own, io.NewSectionReader(in.file, from, to-from))
	if err = errors.Join(errFrom, errTo, err); err != nil {
		return false, withoutPath(err)
	}
	line := 1
	for rank, other := range comm.Gather(r.Communicator, own) {
		if other.Quotes%2 == 1 { // the cut may lie within a field
			return false, nil
		}
		if rank < r.Communicator.Rank() {
			line += other.Lines
		}
	}
	r.meter.restart(to - from)
	text.MoveTo(r.meter.stream(io.NewSectionReader(in.file, from, to-from)), line)
	return true, nil
}

// lineStart returns where the first line starts that does not start before the offset.
func (in *input) lineStart(offset int64) (int64, error) {
	if offset == 0 {
		return 0, nil
	}
	block := make([]byte, 4<<10)
	for at := offset - 1; at < in.info.Size(); at += int64(len(block)) {
		n, err := in.file.ReadAt(block, at)
		if i := bytes.IndexByte(block[:n], '\n'); i >= 0 {
			return at + int64(i) + 1, nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	return in.info.Size(), nil
}

// A tally counts what is written to it.
type tally struct{ Lines, Quotes int }

func (t *tally) Write(text []byte) (int, error) {
	t.Lines, t.Quotes = t.Lines+bytes.Count(text, []byte{'\n'}), t.Quotes+bytes.Count(text, []byte{'"'})
	return len(text), nil
}

// deal returns the test for this process's rows of a table that all must read in full.
func (r *reader) deal() func(line int) bool {
	rank, size := r.Communicator.Rank(), r.Communicator.Size()
	if r.Repeats == Last { // dealing the rows would lose their order
		size = 1
	}
	return func(line int) bool { return line%size == rank }
}

// A dealtTable yields only some of its rows.
type dealtTable struct {
	table.Table
	keeps func(line int) bool
}

func (d dealtTable) Scan(ctx context.Context, line int, uses []table.Use, newSink func() table.Sink) error {
	return d.Table.Scan(ctx, line, uses, func() table.Sink {
		sink := newSink()
		return func(b *table.Batch) error {
			b.Keep(func(row int) bool { return d.keeps(b.Lines[row]) })
			return sink(b)
		}
	})
}
