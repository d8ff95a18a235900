package tensorio

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/npy"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// A stack is one array that lies in .npy files: all of it in one, or a slice in each.
type stack struct {
	form
	files []arrayFile // this process's, in the order of their slices
	first int         // the cell of the whole at which they start
	// labels name the slices; nil for a lone file.
	labels []string
}

// A form is what the files of a stack have in common.
type form struct {
	Shape           []int
	Fortran, Single bool
}

func (f form) equals(g form) bool {
	return slices.Equal(f.Shape, g.Shape) && f.Fortran == g.Fortran && f.Single == g.Single
}

type arrayFile struct {
	*npy.Header
	path string
	info os.FileInfo
}

// findStack returns nil unless the files are a stack that can stay an array. The
// usual way of reading says what is wrong with any others.
func (r *reader) findStack(ctx context.Context, sources []source) *stack {
	if r.needsList() || r.Communicator != nil && r.editsCells() || slices.ContainsFunc(sources, func(src source) bool { return src.stream != nil || !strings.HasSuffix(src.name, ".npy") }) {
		return nil
	}
	s, from := &stack{}, 0
	if r.several {
		names, err := labelFiles(sources)
		if err != nil {
			return nil
		}
		labels, nodes := r.unite(ctx, names)
		sorted := make([]source, len(sources))
		for i, src := range sources {
			sorted[nodes[0][i]] = src
		}
		var to int
		from, to = comm.Share(r.Communicator, len(sources))
		s.labels, sources = labels, sorted[from:to]
	}
	forms := make([]form, len(sources))
	s.files = make([]arrayFile, len(sources))
	_ = parallel.For(ctx, len(sources), func(i int) { s.files[i], forms[i] = inspect(sources[i].name) }) // the caller checks ctx
	forms = slices.CompactFunc(slices.Concat(comm.Gather(r.Communicator, slices.CompactFunc(forms, form.equals))...), form.equals)
	if s.form = forms[0]; len(forms) > 1 || len(s.Shape) < 2 {
		return nil
	}
	s.first = from * int(dims.Volume(s.Shape))
	return s
}

// inspect gives a form without a shape unless the file holds a whole array.
func inspect(path string) (arrayFile, form) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return arrayFile{}, form{}
	}
	file, err := os.Open(path)
	if err != nil {
		return arrayFile{}, form{}
	}
	defer func() { _ = file.Close() }() // nothing was written
	h, err := npy.ReadHeader(file)
	if err != nil || slices.ContainsFunc(h.Shape, func(n int) bool { return n < 1 }) || h.CheckSize(info.Size()) != nil {
		return arrayFile{}, form{}
	}
	return arrayFile{h, path, info}, form{h.Shape, h.Fortran, h.FitsFloat32()}
}

// axes lists the modes as they lie in the files, the slowest first.
func (s *stack) axes() []int {
	axes := store.AxesOf(store.RowMajor, len(s.Shape))
	if s.Fortran {
		slices.Reverse(axes)
	}
	if s.labels != nil {
		return slices.Insert(axes, 0, len(axes))
	}
	return axes
}

func (s *stack) cells() float64 { return dims.Volume(s.Shape) * float64(max(1, len(s.labels))) }

func (s *stack) cellBytes() float64 {
	if s.Single {
		return 4
	}
	return 8
}

// readStack returns nil if the usual way of reading serves a stack as well.
func (r *reader) readStack(ctx context.Context, s *stack) (*store.Tensor, error) {
	dense := isDense[float64]
	if s.Single {
		dense = isDense[float32]
	}
	finish := r.keepArray
	switch {
	case r.Communicator == nil && r.several && r.holds(s, s.cells()*r.copies()) && dense(s):
		finish = r.editArray
	case r.editsCells() || r.Communicator == nil && !r.outgrows(s):
		return nil, nil
	}
	l, err := r.openStack(ctx, s)
	if err != nil {
		return nil, err
	}
	return finish(ctx, l)
}

// outgrows reports whether a stack is too large for the usual way of reading,
// which maps a lone file and lists the cells of several.
func (r *reader) outgrows(s *stack) bool {
	if r.several {
		return r.checkRoom(len(s.Shape)+1, s.cells()) != nil
	}
	return !r.holds(s, s.cells())
}

// isDense judges from runs of cells here and there whether a stack is better kept
// as an array than listed.
func isDense[T store.Float](s *stack) bool {
	const runs, longest = 32, 4096
	cells := make([]T, min(longest, int(dims.Volume(s.Shape))))
	zeros := 0
	for i := range runs {
		file, first := s.files[i*len(s.files)/runs], (int(dims.Volume(s.Shape))-len(cells))*i/runs
		if file.use(func(f *os.File) error { return readCells(f, file.Header, cells, first) }) != nil {
			return false
		}
		for _, v := range cells {
			if v == 0 {
				zeros++
			}
		}
	}
	return 1-float64(zeros)/float64(runs*len(cells)) >= store.SparseFill(len(s.Shape)+1)
}

// holds reports whether so many of a stack's cells leave enough memory to work in.
func (r *reader) holds(s *stack, cells float64) bool {
	bytes := 1.25 * s.cellBytes()
	if r.rescales() {
		bytes = rescaledBytes
	}
	return r.budget.Check(bytes*cells, "") == nil
}
