package tensorio

import (
	"context"
	"io"
	"os"
	"sync"
)

// A meter counts the bytes that are read from the sources, as they are on disk.
type meter struct {
	mu          sync.Mutex
	done, total int64
	skips       bool // some bytes may never be read
	report      func(done, total int64)
	interrupted func() error
}

func (m *meter) start(ctx context.Context, sources []source, report func(done, total int64)) {
	m.report, m.interrupted = report, ctx.Err
	for _, src := range sources {
		info, err := os.Stat(src.name)
		if src.stream != nil || err != nil || !info.Mode().IsRegular() {
			m.total = 0
			return
		}
		m.total += info.Size()
	}
}

// restart measures from here on against another total.
func (m *meter) restart(total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done, m.total = 0, total
}

// count records the outcome of a read, and ends it if the caller has left.
func (m *meter) count(n int, err error) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.interrupted(); err != nil {
		return 0, err
	}
	m.done += int64(n)
	if m.report != nil && m.total > 0 {
		m.report(min(m.done, m.total), m.total)
	} else if m.report != nil {
		m.report(m.done, 0)
	}
	return n, err
}

// extrapolate scales an amount found so far to the whole input, if it can.
func (m *meter) extrapolate(amount float64) float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.skips || m.done == 0 || m.done >= m.total {
		return amount
	}
	return amount * float64(m.total) / float64(m.done)
}

func (m *meter) stream(r io.Reader) io.Reader { return meteredStream{r, m} }

func (m *meter) file(r io.ReaderAt) io.ReaderAt {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.skips = true
	return meteredFile{r, m}
}

type meteredStream struct {
	stream io.Reader
	meter  *meter
}

func (s meteredStream) Read(p []byte) (int, error) { return s.meter.count(s.stream.Read(p)) }

type meteredFile struct {
	file  io.ReaderAt
	meter *meter
}

func (f meteredFile) ReadAt(p []byte, at int64) (int, error) {
	return f.meter.count(f.file.ReadAt(p, at))
}
