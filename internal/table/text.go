package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/tenmix/tenmix/internal/delimited"
)

const (
	// chunkBytes of text, and the columns parsed from it, stay in a core's cache.
	chunkBytes = 256 << 10
	// MaxLine is the longest row of text, in bytes.
	MaxLine = 64 << 20
)

// Text is a table of delimited UTF-8 text. It is read in chunks of whole rows,
// one after another, and the chunks are split in parallel.
type Text struct {
	delimited.Dialect
	source io.Reader
	chunk  int
	ended  bool
	rest   []byte // read, but not yet part of a chunk
	line   int    // of rest[0]
	head   []Row
}

// OpenText reads the head of a text. A dialect with no separator is given the
// one that splits the head most evenly.
func OpenText(source io.Reader, dialect delimited.Dialect) (*Text, error) {
	return openText(source, dialect, chunkBytes)
}

func openText(source io.Reader, dialect delimited.Dialect, chunk int) (*Text, error) {
	t := &Text{Dialect: dialect, source: source, chunk: chunk, line: 1}
	// The head needs a few rows to be of use, however long they are.
	const fewRows = 8
	var err error
	for size := chunk; ; {
		if t.rest, err = t.fill(t.rest, size); err != nil {
			return nil, err
		}
		lines := t.rest
		if !t.ended {
			lines = lines[:bytes.LastIndexAny(lines, "\r\n")+1]
		}
		text := string(lines)
		if dialect.Separator == 0 {
			t.Separator = likelySeparator(text)
		}
		if !t.ended {
			text = text[:t.WholeRows(text)]
		}
		if t.head, err = splitRows(t.Dialect, text, headRows); err != nil {
			return nil, err
		}
		switch {
		case t.ended || len(t.head) >= fewRows || len(text) > MaxLine:
			return t, nil
		case size-len(text) >= MaxLine:
			return nil, tooLong(1 + delimited.CountLines(text))
		}
		size = min(4*size, len(text)+MaxLine)
	}
}

// splitRows splits up to n rows off a text.
func splitRows(d delimited.Dialect, text string, n int) ([]Row, error) {
	n = min(n, 1+delimited.CountLines(text))
	rows, s := make([]Row, 0, n), delimited.NewSplitter(d, text, 1)
	var free []string // of an array that many rows share
	for len(rows) < n {
		fields, line := s.Next(free)
		if line == 0 {
			break
		}
		width := len(fields)
		if rows, free = append(rows, Row{line, fields[:width:width]}), fields[width:]; cap(free) < width {
			free = make([]string, 0, min(batchFields, width*(n-len(rows))))
		}
	}
	return rows, s.Err()
}

// likelySeparator picks the separator that gives the most rows of one width.
// Rarer marks come first, as a comma may be a decimal one. Labels hold spaces,
// so those must do plainly better.
func likelySeparator(text string) byte {
	for strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "% ") {
		text = strings.TrimLeft(text[delimited.LineEnd(text, 0):], "\r\n")
	}
	best, bestWidth, bestCount := byte(','), 0, 0
	for _, separator := range []byte{'\t', ';', '|', ',', delimited.Spaces} {
		const sampled = 100
		if separator != delimited.Spaces && strings.IndexByte(text, separator) < 0 {
			continue
		}
		rows, _ := splitRows(delimited.Dialect{Separator: separator}, text, sampled) // a wrong one may well fail
		width, count := CommonWidth(rows)
		if count > bestCount && (separator != delimited.Spaces || width > bestWidth || count > 2*bestCount) {
			best, bestWidth, bestCount = separator, width, count
		}
	}
	return best
}

// CommonWidth returns the commonest number of fields above 1, and how many rows
// have it. In a tie, that of the later rows wins: titles come first.
func CommonWidth(rows []Row) (width, count int) {
	counts := make(map[int]int)
	for from, to := 0, 0; from < len(rows); from = to {
		n := len(rows[from].Fields)
		for to < len(rows) && len(rows[to].Fields) == n {
			to++
		}
		if counts[n] += to - from; n > 1 && counts[n] >= count {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// Source returns what the text is read from.
func (t *Text) Source() io.Reader { return t.source }

// MoveTo puts other rows in place of the text's own. They start at the given line.
func (t *Text) MoveTo(source io.Reader, line int) {
	t.source, t.line, t.rest, t.ended = source, line, nil, false
}

// Head implements [Table].
func (t *Text) Head() []Row { return t.head }

// Scan implements [Table].
func (t *Text) Scan(ctx context.Context, line int, uses []Use, newSink func() Sink) error {
	return scan(ctx, t.ended, func() worker {
		w, ok := idleWorkers.Get().(*textWorker)
		if !ok {
			w = new(textWorker)
		}
		w.table, w.from, w.batch.Width = t, line, len(uses)
		return w
	}, newSink)
}

// idleWorkers keep their buffers, which would cost a small file more than its rows do.
var idleWorkers sync.Pool

// Each passes every row to add, in order, on the caller's thread. Fields last
// until the next call of release, which may be nil.
func (t *Text) Each(ctx context.Context, add func(*Row) error, release func() error) error {
	w, row := textWorker{table: t}, Row{}
	for ctx.Err() == nil {
		ok, err := w.take()
		if !ok {
			return err
		}
		for err == nil {
			if row.Fields, row.Line = w.rows.Next(row.Fields[:0]); row.Line == 0 {
				break
			}
			err = add(&row)
		}
		if release != nil {
			err = cmp.Or(release(), err)
		}
		if err := cmp.Or(err, w.rows.Err()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// fill reads until buffer holds size bytes or the text ends. Unlike
// io.ReadFull, it tells an end from a source that was cut short.
func (t *Text) fill(buffer []byte, size int) ([]byte, error) {
	for len(buffer) < size && !t.ended {
		if len(buffer) == cap(buffer) { // by steps, as the text may be short
			buffer = slices.Grow(buffer, min(size-len(buffer), max(16<<10, 3*len(buffer))))
		}
		n, err := t.source.Read(buffer[len(buffer):min(size, cap(buffer))])
		buffer = buffer[:len(buffer)+n]
		if t.ended = errors.Is(err, io.EOF); err != nil && !t.ended {
			return nil, err
		}
	}
	return buffer, nil
}

func tooLong(line int) error {
	return &delimited.LineError{Line: line, Err: fmt.Errorf("a row is longer than the limit of %d MiB; is a quote left open?", MaxLine>>20)}
}

type textWorker struct {
	table  *Text
	from   int // the first line wanted
	buffer []byte
	rows   delimited.Splitter
	batch  Batch
	_      [128]byte // keeps the next thread's worker off this one's cache lines
}

func (w *textWorker) close() {
	w.table = nil
	idleWorkers.Put(w)
}

func (w *textWorker) take() (ok bool, err error) {
	t := w.table
	if t.ended && len(t.rest) == 0 {
		return false, nil
	}
	w.buffer = append(w.buffer[:0], t.rest...)
	for size := t.chunk; size <= MaxLine; size *= 2 {
		if w.buffer, err = t.fill(w.buffer, size); err != nil {
			return false, err
		}
		// Sinks do not keep fields, so the buffer can pass for a string until the next take.
		text := unsafe.String(unsafe.SliceData(w.buffer), len(w.buffer))
		if !t.ended {
			text = text[:t.WholeRows(text)]
		}
		if text != "" || t.ended {
			w.rows = delimited.NewSplitter(t.Dialect, text, t.line)
			t.rest, t.line = append(t.rest[:0], w.buffer[len(text):]...), t.line+delimited.CountLines(text)
			return true, nil
		}
	}
	return false, tooLong(t.line)
}

func (w *textWorker) pour(sink Sink) error {
	for b := &w.batch; ; {
		fields, line := w.rows.Next(b.Fields)
		if line == 0 {
			return b.Pour(sink, w.rows.Err())
		}
		if line < w.from {
			continue
		}
		if b.Fields = fields; len(fields) == (b.Len()+1)*b.Width && len(fields) < batchFields {
			b.Lines = append(b.Lines, line)
		} else if err := b.endRow(line, sink); err != nil {
			return err
		}
	}
}
