package tensorio

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/store"
)

// openStack returns the array with this process's slices in memory if they fit,
// and otherwise left in their files.
func (r *reader) openStack(ctx context.Context, s *stack) (*listing, error) {
	l, err := r.arrayListing(s.Shape, 0)
	if err != nil {
		return nil, err
	}
	if r.Missing = -1; s.labels != nil {
		l.modes = append(l.modes, store.Mode{Name: fileMode, Labels: s.labels})
	}
	k, own := s.axes()[0], slices.Clone(l.modes)
	n := len(own[k].Labels)
	from, to := comm.Share(r.Communicator, n)
	own[k].Labels = own[k].Labels[from:to]
	slice := s.cells() / float64(n)
	held := r.holds(s, slice*float64((to-from)*r.neighbours()))
	if !held {
		if err := r.budget.Check(3*slice*s.cellBytes(), "streaming even one slice of "+own[k].Name+" at a time"); err != nil {
			return nil, fmt.Errorf("%w; save the array with a longer mode as its slowest axis", err)
		}
	}
	if comm.Any(r.Communicator, !held) {
		r.note("streamed", "too large for memory, and so read from the disk in every pass")
	}

	open := openSlices[float64]
	if s.Single {
		open = openSlices[float32]
	}
	if from < to {
		if l.array, err = open(ctx, s, own, from*int(slice), held); err != nil {
			return nil, err
		}
	}
	if r.Communicator != nil {
		l.array = store.Distribute(r.Communicator, l.modes, k, l.array)
	}
	return l, nil
}

// openSlices opens the part of a stack that has the given modes and first cell.
func openSlices[T store.Float](ctx context.Context, s *stack, modes []store.Mode, first int, held bool) (*store.Tensor, error) {
	perFile := int(dims.Volume(s.Shape))
	read := func(_ context.Context, cells []T, at int) error {
		for at += first - s.first; len(cells) > 0; {
			file, n := s.files[at/perFile], min(len(cells), perFile-at%perFile)
			if err := file.use(func(f *os.File) error { return readCells(f, file.Header, cells[:n], at%perFile) }); err != nil {
				return err
			}
			cells, at = cells[n:], at+n
		}
		return nil
	}
	switch file := s.files[0]; {
	case !held:
		return store.Stream(modes, s.axes(), read)
	case s.labels == nil && isMappable(file.Header):
		x, _, err := mapArray[T](file, modes, first)
		return x, err
	}
	return store.Load(ctx, modes, s.axes(), func(ctx context.Context, cells []T, _ int) error { return load(ctx, cells, read) })
}

// use opens the file for a moment only: a stack may have more than can be open at once.
func (a arrayFile) use(work func(*os.File) error) error {
	file, err := os.Open(a.path)
	if err != nil {
		return locate(a.path, withoutPath(err))
	}
	if err = a.checkUnchanged(file); err == nil {
		err = work(file)
	}
	if err = errors.Join(withoutPath(err), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", a.path, err)
	}
	return nil
}
