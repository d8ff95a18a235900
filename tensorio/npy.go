package tensorio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/npy"
	"github.com/tenmix/tenmix/tensor"
)

// readArray reads a NumPy array. One that a file holds in the machine's own
// floats is mapped; any other is converted to the narrowest float that holds it.
func (r *reader) readArray(ctx context.Context, in *input) (*listing, error) {
	h, err := npy.ReadHeader(in.Reader)
	if err != nil {
		return nil, err
	}
	if len(h.Shape) < 2 {
		return nil, fmt.Errorf("the array has the shape %v; a tensor needs 2 modes or more", h.Shape)
	}
	bytes := volume(h.Shape) * float64(h.Size)
	if held := float64(in.size - int64(h.Offset)); in.file != nil && held < bytes {
		return nil, fmt.Errorf("the file is cut short: the shape %v needs %s, and it holds %s", h.Shape, memory.Size(bytes), memory.Size(held))
	}
	var l *listing
	if h.FitsFloat32() {
		l, err = readFloats[float32](ctx, r, in, h)
	} else {
		l, err = readFloats[float64](ctx, r, in, h)
	}
	return l, err
}

func readFloats[T tensor.Float](ctx context.Context, r *reader, in *input, h *npy.Header) (*listing, error) {
	cells := volume(h.Shape)
	mapped := in.file != nil && h.IsNativeFloat() && h.Offset%h.Size == 0
	if !mapped {
		if err := r.budget.Check(cells*float64(unsafe.Sizeof(T(0))), fmt.Sprintf("an array of the shape %v", h.Shape)); err != nil {
			return nil, err
		}
	}
	modes, err := r.numbered(h.Shape, 0)
	if err != nil {
		return nil, err
	}
	l, err := r.arrayListing(modes)
	if err != nil {
		return nil, err
	}
	var (
		values  []T
		backing io.Closer
	)
	if mapped {
		region, err := mmap.Map(in.file, mmap.RDONLY, 0)
		if err != nil {
			return nil, fmt.Errorf("mapping the file: %w", err)
		}
		values, backing = unsafe.Slice((*T)(unsafe.Pointer(&region[h.Offset])), int(cells)), &mapping{region}
	} else {
		values = make([]T, int(cells))
		if err := npy.ReadValues(ctx, in, h, values); err != nil {
			return nil, err
		}
	}
	layout := tensor.RowMajor
	if h.Fortran {
		layout = tensor.ColumnMajor
	}
	if l.array, err = tensor.FromArray(modes, values, layout); err != nil {
		return nil, errors.Join(err, (&tensor.Tensor{Backing: backing}).Close())
	}
	l.array.Backing = backing
	// A count is not worth fetching a large file from the disk for.
	const small = 1 << 22
	if r.Missing = -1; !mapped || cells <= small {
		r.Missing = float64(countMissing(values))
	}
	return l, nil
}

type mapping struct{ region mmap.MMap }

func (m *mapping) Close() error { return m.region.Unmap() }
