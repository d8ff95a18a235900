// Package kernel holds the loops that touch every cell, in AVX-512, AVX2, NEON
// and plain Go. The widest that the processor has is picked at start-up; the
// build tag purego leaves only plain Go. Nothing outside knows about vector widths.
//
// Kernels add to their result. They run on one thread, and trust the indices
// of sparse cells.
package kernel

import (
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/memory"
)

//go:generate go run ./gen -out loops_amd64.s -stubs loops_amd64.go -pkg kernel
//go:generate go run ./gen/neon

// A Matrix is a row-major matrix.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// Over returns the matrix whose rows lie end to end in data.
func Over(data []float64, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	// Kernels read a result before they write it. On a fresh page that would cost
	// a second fault, which interrupts every other core.
	const page = 512
	data := memory.Make[float64](rows * cols)
	for i := 0; i < len(data); i += page {
		data[i] = 0
	}
	return Over(data, rows, cols)
}

// From returns d as a Matrix on the same memory.
func From(d *mat.Dense) Matrix { return Matrix(d.RawMatrix()) }

// Dense returns m as a gonum matrix on the same memory.
func (m Matrix) Dense() *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(m))
	return &d
}

// Reset makes m a matrix of zeros, on its old memory if that is large enough.
func (m *Matrix) Reset(rows, cols int) {
	if cap(m.Data) < rows*cols {
		*m = NewMatrix(rows, cols)
		return
	}
	m.Resize(rows, cols)
	clear(m.Data)
}

// Resize is [Matrix.Reset] for a caller that will set every entry.
func (m *Matrix) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = memory.Make[float64](rows * cols)
	}
	*m = Over(m.Data, rows, cols)
}

// Clear sets m to 0.
func (m Matrix) Clear() {
	if m.Stride == m.Cols {
		clear(m.Data[:m.Rows*m.Cols])
		return
	}
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Row returns row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Part returns the block of the given size whose corner is at row i, column j.
func (m Matrix) Part(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	return Matrix{Rows: rows, Cols: cols, Data: m.Data[i*m.Stride+j:][:extent(rows, cols, m.Stride)], Stride: m.Stride}
}

// Transposed returns a copy of m with rows and columns exchanged.
func (m Matrix) Transposed() Matrix {
	t := NewMatrix(m.Cols, m.Rows)
	Transpose(t, m)
	return t
}

// Transpose sets t to m with rows and columns exchanged.
func Transpose(t, m Matrix) {
	const band = 16 // rows read together, so that the writes fill cache lines
	t.fits(m.Cols, m.Rows)
	for from := 0; from < m.Rows; from += band {
		for j := range m.Cols {
			column, cells := t.Row(j)[from:min(from+band, m.Rows)], m.Data[from*m.Stride+j:]
			for i := range column {
				column[i] = cells[i*m.Stride]
			}
		}
	}
}

// Tile returns m as a kernel's input.
func (m Matrix) Tile() Tile { return Floats{F64: m.Data}.Tile(0, m.Rows, m.Cols, m.Stride) }

// Floats is an array of cells of either type. One of its slices is nil.
type Floats struct {
	F64 []float64
	F32 []float32
}

// At returns cell i.
func (f Floats) At(i int) float64 {
	if f.F32 != nil {
		return float64(f.F32[i])
	}
	return f.F64[i]
}

// Tile returns the matrix of cells that starts at the given one.
func (f Floats) Tile(start, rows, cols, stride int) Tile {
	t, n := Tile{Rows: rows, Cols: cols, Stride: stride}, extent(rows, cols, stride)
	if f.F32 != nil {
		t.F32 = f.F32[start:][:n]
	} else {
		t.F64 = f.F64[start:][:n]
	}
	return t
}

// A Tile is a row-major matrix of cells. [Floats.Tile] and [Matrix.Tile] check its bounds.
type Tile struct {
	Floats
	Rows, Cols, Stride int
}

// raw gives the tile as the assembly sees it. kind indexes a [byType].
func (t *Tile) raw() (first unsafe.Pointer, size, kind int) {
	if t.F32 != nil {
		return unsafe.Pointer(unsafe.SliceData(t.F32)), 4, 1
	}
	return unsafe.Pointer(unsafe.SliceData(t.F64)), 8, 0
}

// extent is the distance from a matrix's first entry to just past its last.
func extent(rows, cols, stride int) int {
	if rows == 0 {
		return 0
	}
	return (rows-1)*stride + cols
}

// fits panics unless m lies within its data and has the given size.
func (m *Matrix) fits(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || len(m.Data) < extent(rows, cols, m.Stride) {
		panic("kernel: mismatched matrices")
	}
}

type float interface{ float32 | float64 }
