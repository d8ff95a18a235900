package tensorio

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/npy"
	"github.com/tenmix/tenmix/internal/store"
)

var errChanged = errors.New("the file has changed since the run began; run again when nothing writes to it")

func (a arrayFile) checkUnchanged(file *os.File) error {
	info, err := file.Stat()
	if err == nil && (info.Size() != a.info.Size() || !info.ModTime().Equal(a.info.ModTime())) {
		return errChanged
	}
	return withoutPath(err)
}

func isMappable(h *npy.Header) bool { return h.IsNativeFloat() && h.Offset%h.Size == 0 }

// A mapping keeps its file open, to see whether that changes, whatever becomes of its name.
type mapping struct {
	arrayFile
	file   *os.File
	region mmap.MMap
}

// mapArray maps a whole file, and returns the part with the given modes and first cell, and its values.
func mapArray[T store.Float](a arrayFile, modes []store.Mode, first int) (x *store.Tensor, values []T, err error) {
	m := &mapping{arrayFile: a}
	if m.file, err = os.Open(a.path); err != nil {
		return nil, nil, withoutPath(err)
	}
	if err := a.checkUnchanged(m.file); err != nil {
		return nil, nil, errors.Join(err, m.file.Close())
	}
	if m.region, err = mmap.Map(m.file, mmap.RDONLY, 0); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("mapping the file: %w", err), m.file.Close())
	}
	values = unsafe.Slice((*T)(unsafe.Pointer(&m.region[a.Offset])), int(dims.Volume(a.Shape)))
	values = values[first:][:int((&listing{modes: modes}).volume())]
	if x, err = store.FromArray(modes, values, layoutOf(a.Header)); err != nil {
		return nil, nil, errors.Join(err, m.Close())
	}
	x.RestOn(m)
	return x, values, nil
}

// Err implements [store.Mapping].
func (m *mapping) Err() error {
	if err := m.checkUnchanged(m.file); err != nil {
		return fmt.Errorf("%s: %w", m.path, err)
	}
	return nil
}

func (m *mapping) Close() error { return errors.Join(m.region.Unmap(), m.file.Close()) }
