package npy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
)

// Sparse is an array's listed cells: cell c is at Index[k][c] on each axis k. Those at one place add up.
type Sparse struct {
	Shape  []int
	Index  [][]int32
	Values []float64
}

// IsSparse reports whether an .npz is from SciPy's save_npz, or from that of the package sparse.
func IsSparse(archive fs.FS) bool {
	return has(archive, "data") && has(archive, "shape") &&
		slices.ContainsFunc([]string{"indptr", "coords", "row", "offsets"}, func(name string) bool { return has(archive, name) })
}

func has(archive fs.FS, name string) bool {
	_, err := fs.Stat(archive, name+".npy")
	return err == nil
}

var errParts = errors.New("the parts of the sparse array do not go together")

// ReadSparse reads any of SciPy's formats: csr, csc, bsr, dia, and coo of any order.
// Before it takes memory for some numbers, it asks whether there is room for them.
func ReadSparse(ctx context.Context, archive fs.FS, room func(numbers float64) error) (*Sparse, error) {
	z := npz{archive: archive, room: room}
	format, s := z.format(), new(Sparse)
	for _, n := range z.indices(ctx, "shape") {
		s.Shape = append(s.Shape, int(n))
	}
	if has(archive, "fill_value") {
		if fill, _ := z.numbers(ctx, "fill_value"); slices.ContainsFunc(fill, func(v float64) bool { return v != 0 }) {
			return nil, fmt.Errorf("the sparse array is filled with %g, not with 0; save its dense form", fill[0])
		}
	}
	values, layout := z.numbers(ctx, "data")
	switch s.Values = values; {
	case z.err != nil:
	case len(s.Shape) < 2:
		return s, nil
	case format == "coo" && has(archive, "coords"):
		all, n := z.indices(ctx, "coords"), len(values)
		for k := 0; k < len(s.Shape) && len(all) == n*len(s.Shape); k++ {
			s.Index = append(s.Index, all[k*n:(k+1)*n:(k+1)*n])
		}
	case format == "coo":
		s.Index = [][]int32{z.indices(ctx, "row"), z.indices(ctx, "col")}
	case format == "csr" || format == "csc":
		s.Index = [][]int32{z.expand(ctx, len(values)), z.indices(ctx, "indices")}
		if format == "csc" {
			slices.Reverse(s.Index)
		}
	case format == "bsr" && len(layout) == 3:
		s.listBlocks(z.expand(ctx, layout[0]), z.indices(ctx, "indices"), layout[1], layout[2])
	case format == "dia" && len(layout) == 2:
		if offsets, _ := z.numbers(ctx, "offsets"); len(offsets) == layout[0] {
			s.listDiagonals(offsets, layout[1])
		}
	default:
		return nil, fmt.Errorf("tenmix does not read the sparse format %.20q; save it with scipy.sparse.save_npz(path, x.tocoo())", format)
	}
	return s, cmp.Or(z.err, s.check())
}

func (s *Sparse) check() error {
	if len(s.Index) != len(s.Shape) {
		return errParts
	}
	for k, index := range s.Index {
		if len(index) != len(s.Values) || len(index) > 0 && int(slices.Max(index)) >= s.Shape[k] {
			return errParts
		}
	}
	return nil
}

// listBlocks places dense blocks, given by their rows and columns among the blocks.
func (s *Sparse) listBlocks(rows, columns []int32, height, width int) {
	if len(rows) != len(columns) || len(rows)*height*width != len(s.Values) {
		return
	}
	s.Index = make([][]int32, 2)
	for cell := range s.Values {
		block, within := cell/(height*width), cell%(height*width)
		s.Index[0] = append(s.Index[0], int32(min(int(rows[block])*height+within/width, math.MaxInt32)))
		s.Index[1] = append(s.Index[1], int32(min(int(columns[block])*width+within%width, math.MaxInt32)))
	}
}

// listDiagonals places rows of values that each run by column along a diagonal. What falls outside is padding.
func (s *Sparse) listDiagonals(offsets []float64, length int) {
	padded := s.Values
	s.Index, s.Values = make([][]int32, 2), padded[:0]
	for at, v := range padded {
		column := at % length
		if row := float64(column) - offsets[at/length]; row >= 0 && row < float64(s.Shape[0]) && column < s.Shape[1] {
			s.Index[0], s.Index[1], s.Values = append(s.Index[0], int32(row)), append(s.Index[1], int32(column)), append(s.Values, v)
		}
	}
}

// An npz reads the arrays of an archive, and keeps the first error. After one, it reads nothing.
type npz struct {
	archive fs.FS
	room    func(numbers float64) error
	err     error
}

func (z *npz) use(name string, read func(io.Reader) error) {
	if z.err != nil {
		return
	}
	file, err := z.archive.Open(name + ".npy")
	if err == nil {
		err = errors.Join(read(file), file.Close())
	}
	if err != nil {
		z.err = fmt.Errorf("the sparse array's %s: %w", name, err)
	}
}

// format reads the name of the format: bytes, or in older files UTF-32.
func (z *npz) format() (name string) {
	switch {
	case has(z.archive, "format"):
	case has(z.archive, "coords"):
		return "coo"
	default:
		z.err = errors.New("the sparse array does not name its format; save it with scipy.sparse.save_npz(path, x)")
	}
	z.use("format", func(r io.Reader) error {
		if _, _, err := readDictionary(r); err != nil {
			return err
		}
		text, err := io.ReadAll(io.LimitReader(r, 64))
		name = strings.ReplaceAll(string(text), "\x00", "")
		return err
	})
	return name
}

// numbers returns an array's values in C order, and its shape.
func (z *npz) numbers(ctx context.Context, name string) (values []float64, shape []int) {
	z.use(name, func(r io.Reader) error {
		h, err := ReadHeader(r)
		if err != nil {
			return err
		}
		n := 1.0
		for _, size := range h.Shape {
			if err := z.room(max(n*float64(size), float64(size))); err != nil {
				return err
			}
			n *= float64(size)
		}
		values, shape = make([]float64, int(n)), h.Shape
		if err := ReadValues(ctx, r, h, values); err != nil {
			return err
		}
		if h.Fortran {
			values = inCOrder(values, shape)
		}
		return h.CheckEnd(r)
	})
	return values, shape
}

func inCOrder(values []float64, shape []int) []float64 {
	ordered := make([]float64, len(values))
	for from, v := range values {
		to := 0
		for _, n := range shape {
			to, from = to*n+from%n, from/n
		}
		ordered[to] = v
	}
	return ordered
}

func (z *npz) indices(ctx context.Context, name string) []int32 {
	numbers, _ := z.numbers(ctx, name)
	indices := make([]int32, len(numbers))
	for i, v := range numbers {
		if !(v >= 0 && v <= math.MaxInt32 && v == math.Trunc(v)) {
			z.err = cmp.Or(z.err, fmt.Errorf("the sparse array's %s: %.0f is not a whole number from 0 to %d", name, v, math.MaxInt32))
			return nil
		}
		indices[i] = int32(v)
	}
	return indices
}

// expand turns the starts of compressed rows into the row of each of n entries, or nil if they are not of so many.
func (z *npz) expand(ctx context.Context, n int) []int32 {
	starts := z.indices(ctx, "indptr")
	if len(starts) == 0 || starts[0] != 0 || !slices.IsSorted(starts) || int(starts[len(starts)-1]) != n {
		return nil
	}
	rows := make([]int32, n)
	for row, end := range starts[1:] {
		for entry := starts[row]; entry < end; entry++ {
			rows[entry] = int32(row)
		}
	}
	return rows
}
