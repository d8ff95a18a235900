package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	cacheLine = 64

	// Strides and the distance to prefetch ahead are in bytes.
	productSignature = "height int, c *float64, cStride int, a *float64, aStride, aStep int, x *byte, xStride, rows, cols, ahead int"
)

// eachVector visits adjacent vectors of cells, and prefetches those ahead of them.
func (s isa) eachVector(cell float, x, ahead reg.Register, vectors int, visit func(j int, at Mem)) {
	for j := range vectors {
		offset := j * s.lanes * cell.size
		if offset%cacheLine == 0 {
			PREFETCHT0(Mem{Base: x, Index: ahead, Scale: 1, Disp: offset})
		}
		visit(j, Mem{Base: x, Disp: offset})
	}
}

// registerTile places a product's registers: height by 4 sums, an operand for
// each row of them, and the cells.
type registerTile struct {
	isa
	height int
}

func (t registerTile) sum(i, j int) int  { return 4*i + j }
func (t registerTile) operand(i int) int { return 4*t.height + i }
func (t registerTile) cells() int        { return 5 * t.height }

// accumulate adds the cells times each operand to column j of the sums.
func (t registerTile) accumulate(j int) {
	for i := range t.height {
		VFMADD231PD(t.vector(t.cells()), t.vector(t.operand(i)), t.vector(t.sum(i, j)))
	}
}

// dots emits c += a x', four rows of x at a time.
func dots(s isa, cell float) {
	arg := function("dots"+s.name+cell.name, productSignature)
	specialise(1, s.height(), func(height int) {
		t := registerTile{s, height}
		left := arg("rows")
		countDown(left, 4, func() {
			for i := range 4 * height {
				s.zero(i)
			}
			x := fourRows(arg("x"), arg("xStride"), left)
			a := newRows(arg("a"), arg("aStride"), height)
			ahead := arg("ahead")
			s.strips(arg("cols"), 1, func(_ int, m *mask) {
				for i := range height {
					s.load(float64s, a.at(i), t.operand(i), m)
				}
				for j, row := range x {
					PREFETCHT0(Mem{Base: row, Index: ahead, Scale: 1})
					s.load(cell, Mem{Base: row}, t.cells(), m)
					t.accumulate(j)
					ADDQ(U8(s.lanes*cell.size), row)
				}
				a.advance(U8(s.bytes()))
			})

			c := newRows(arg("c"), arg("cStride"), height)
			for i := range height {
				s.total(t.sum(i, 0), t.cells())
			}
			last, next := newLabel("last"), newLabel("next")
			CMPQ(left, I8(4))
			JLT(last)
			for i := range height {
				sums := ymm(t.sum(i, 0))
				VADDPD(c.at(i), sums, sums)
				VMOVUPD(sums, c.at(i))
			}
			JMP(next)
			Label(string(last))
			m := s.first(left)
			for i := range height {
				s.addTo(t.sum(i, 0), c.at(i), m, t.cells())
			}
			Label(string(next))

			step := arg("xStride")
			SHLQ(U8(2), step)
			ADDQ(step, inFrame("x"))
			ADDQ(U8(4*8), inFrame("c"))
		})
	})
}

// fourRows points at four rows. If fewer are left, the first stands in for the rest.
func fourRows(first, stride, left reg.Register) []reg.Register {
	x := []reg.Register{first}
	for j := 1; j < 4; j++ {
		row := GP64()
		LEAQ(Mem{Base: x[j-1], Index: stride, Scale: 1}, row)
		CMPQ(left, I8(j))
		CMOVQLE(first, row)
		x = append(x, row)
	}
	return x
}

// mul emits c += a x, down the rows of x for each strip of four vectors.
func mul(s isa, cell float) {
	arg := function("mul"+s.name+cell.name, productSignature)
	specialise(1, s.height(), func(height int) {
		t := registerTile{s, height}
		s.strips(arg("cols"), 4, func(vectors int, m *mask) {
			eachSum := func(do func(sum int, at Mem)) {
				c := newRows(arg("c"), arg("cStride"), height)
				for i := range height {
					for j := range vectors {
						do(t.sum(i, j), c.at(i).Offset(j*s.bytes()))
					}
				}
			}
			eachSum(func(sum int, at Mem) { s.load(float64s, at, sum, m) })

			a, step := newRows(arg("a"), arg("aStride"), height), arg("aStep")
			x, stride, ahead := arg("x"), arg("xStride"), arg("ahead")
			countDown(arg("rows"), 1, func() {
				for i := range height {
					VBROADCASTSD(a.at(i), s.vector(t.operand(i)))
				}
				s.eachVector(cell, x, ahead, vectors, func(j int, at Mem) {
					s.load(cell, at, t.cells(), m)
					t.accumulate(j)
				})
				a.advance(step)
				ADDQ(stride, x)
			})

			eachSum(func(sum int, at Mem) { s.store(sum, at, m, t.cells()) })
			ADDQ(I32(vectors*s.lanes*cell.size), inFrame("x"))
			ADDQ(I32(vectors*s.bytes()), inFrame("c"))
		})
	})
}

// squares emits a loop that adds each cell's square to its row's and its column's sum.
func squares(s isa, cell float) {
	arg := function("squares"+s.name+cell.name, "byRow, byColumn *float64, x *byte, xStride, rows, cols, ahead int")
	const cells, column, spare = 4, 5, 6
	byRow, row, ahead := arg("byRow"), arg("x"), arg("ahead")
	countDown(arg("rows"), 1, func() {
		for j := range 4 {
			s.zero(j)
		}
		x, byColumn := clone(row), arg("byColumn")
		s.strips(arg("cols"), 4, func(vectors int, m *mask) {
			s.eachVector(cell, x, ahead, vectors, func(j int, at Mem) {
				s.load(cell, at, cells, m)
				VMULPD(s.vector(cells), s.vector(cells), s.vector(column))
				VADDPD(s.vector(column), s.vector(j), s.vector(j))
				s.addTo(column, Mem{Base: byColumn, Disp: j * s.bytes()}, m, spare)
			})
			ADDQ(I32(vectors*s.lanes*cell.size), x)
			ADDQ(I32(vectors*s.bytes()), byColumn)
		})
		s.total(0, spare)
		VEXTRACTF128(U8(1), ymm(0), xmm(1))
		VADDPD(xmm(1), xmm(0), xmm(0))
		VHADDPD(xmm(0), xmm(0), xmm(0))
		VADDSD(Mem{Base: byRow}, xmm(0), xmm(0))
		VMOVSD(xmm(0), Mem{Base: byRow})
		ADDQ(U8(8), byRow)
		ADDQ(inFrame("xStride"), row)
	})
	finish()
}
