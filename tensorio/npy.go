package tensorio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"unsafe"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/npy"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// readArray reads a NumPy array. One that a file holds in the machine's own
// floats is mapped; any other is converted to the narrowest float that holds it.
func (r *reader) readArray(ctx context.Context, in *input) (*listing, error) {
	h, err := npy.ReadHeader(in.Reader)
	if err != nil {
		return nil, err
	}
	if in.file != nil {
		if err := h.CheckSize(in.info.Size()); err != nil {
			return nil, err
		}
	}
	if h.FitsFloat32() {
		return readFloats[float32](ctx, r, in, h)
	}
	return readFloats[float64](ctx, r, in, h)
}

func readFloats[T store.Float](ctx context.Context, r *reader, in *input, h *npy.Header) (*listing, error) {
	cells := dims.Volume(h.Shape)
	mapped := in.file != nil && isMappable(h)
	if !mapped {
		if err := r.budget.Check(cells*float64(unsafe.Sizeof(T(0))), fmt.Sprintf("an array of the shape %v", h.Shape)); err != nil {
			return nil, err
		}
	}
	l, err := r.arrayListing(h.Shape, 0)
	if err != nil {
		return nil, err
	}
	var values []T
	if mapped {
		l.array, values, err = mapArray[T](arrayFile{h, in.name, in.info}, l.modes, 0)
	} else if values, err = loadValues[T](ctx, r, in, h); err == nil {
		l.array, err = store.FromArray(l.modes, values, layoutOf(h))
	}
	if err != nil {
		return nil, err
	}
	// A count is not worth fetching a large file from the disk for.
	const small = 1 << 22
	switch {
	case !h.IsFloat():
	case mapped && cells > small:
		r.Missing = -1
	default:
		r.Missing = float64(countMissing(ctx, values))
	}
	return l, nil
}

func loadValues[T store.Float](ctx context.Context, r *reader, in *input, h *npy.Header) ([]T, error) {
	values := memory.Make[T](int(dims.Volume(h.Shape)))
	if in.file == nil {
		return values, cmp.Or(npy.ReadValues(ctx, in, h, values), h.CheckEnd(in))
	}
	file := r.meter.file(in.file)
	return values, load(ctx, values, func(_ context.Context, cells []T, first int) error { return readCells(file, h, cells, first) })
}

// load fills an array from its source, on all threads.
func load[T store.Float](ctx context.Context, cells []T, read store.Source[T]) error {
	const piece = 1 << 20
	errs := make([]error, (len(cells)+piece-1)/piece)
	err := parallel.For(ctx, len(errs), func(i int) { errs[i] = read(ctx, cells[i*piece:min((i+1)*piece, len(cells))], i*piece) })
	return cmp.Or(err, cmp.Or(errs...))
}

// readCells reads an array's cells from the given one on.
func readCells[T store.Float](file io.ReaderAt, h *npy.Header, cells []T, first int) error {
	section := io.NewSectionReader(file, int64(h.Offset)+int64(first)*int64(h.Size), int64(len(cells)*h.Size))
	return npy.ReadValues(context.Background(), section, h, cells)
}

func layoutOf(h *npy.Header) store.Layout {
	if h.Fortran {
		return store.ColumnMajor
	}
	return store.RowMajor
}
