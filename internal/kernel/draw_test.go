package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"
)

// A draw makes operands from small whole numbers, so that sums are exact in
// any order. NaNs fence each one and fill the gaps between its rows.
type draw struct {
	*rand.Rand
	offset int        // of the first entry, which sets the alignment
	edges  *pageEdges // if not nil, these take the place of the fence after each operand
}

func newDraw(seed, offset int) draw {
	return draw{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), offset: offset}
}

// wholeNumbers is where rows are copied from, which is cheaper than drawing each entry.
var wholeNumbers = func() []float64 {
	d, numbers := newDraw(0, 0), make([]float64, 4*farCells/8)
	for i := range numbers {
		numbers[i] = float64(d.IntN(17) - 8)
	}
	return numbers
}()

// fence is how many NaNs lie on each side of an operand: the widest step of any loop.
const fence = 32

// fenced returns a matrix and all the memory around it.
func (d draw) fenced(rows, cols, gap int) (Matrix, []float64) {
	end := fence + extent(rows, cols, cols+gap)
	all := slices.Repeat([]float64{math.NaN()}, d.offset+end+fence)[d.offset:]
	if d.edges != nil {
		all = atEdge(d.edges, all[:end])
	}
	m := Matrix{Rows: rows, Cols: cols, Data: all[fence:], Stride: cols + gap}
	for i := range rows {
		copy(m.Row(i), wholeNumbers[d.IntN(len(wholeNumbers)-cols):])
	}
	return m, all
}

func (d draw) matrix(rows, cols int) Matrix {
	m, _ := d.fenced(rows, cols, d.IntN(3))
	return m
}

func (d draw) tile(rows, cols int, single bool) Tile {
	m, all := d.fenced(rows, cols, d.IntN(3))
	if !single {
		return m.Tile()
	}
	narrow := make([]float32, d.offset+len(all))[d.offset:]
	for i, v := range all {
		narrow[i] = float32(v)
	}
	return Floats{F32: atEdge(d.edges, narrow)}.Tile(fence, rows, cols, m.Stride)
}

func (d draw) factor(rows, cols, cells int) Factor {
	f := Factor{Matrix: d.matrix(rows, cols), Index: atEdge(d.edges, make([]int32, cells))}
	for c := range f.Index {
		f.Index[c] = d.Int32N(int32(rows))
	}
	return f
}

// pageEdges is memory in which a read or write just past an operand crashes,
// as it would at the end of a mapped file. NaNs miss a read that goes unused.
type pageEdges struct {
	blocks [][]byte // each ends where a forbidden page begins
	used   int
}

var edges pageEdges

// atEdge returns a copy of s that ends at the next unused edge, or s if e is nil.
func atEdge[T any](e *pageEdges, s []T) []T {
	if e == nil {
		return s
	}
	if e.used == len(e.blocks) {
		e.blocks = append(e.blocks, guarded(1<<20))
	}
	block := e.blocks[e.used]
	e.used++
	first := &block[len(block)-len(s)*int(unsafe.Sizeof(s[0]))]
	return append(unsafe.Slice((*T)(unsafe.Pointer(first)), len(s))[:0], s...)
}
