package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

const cacheLine = 64

// fetch prefetches what lies ahead of vector j of some adjacent cells, once for each cache line.
func (s isa) fetch(cell signature.Float, x, ahead reg.Register, j int) Mem {
	offset := j * s.lanes * cell.Size
	if offset%cacheLine == 0 {
		PREFETCHT0(Mem{Base: x, Index: ahead, Scale: 1, Disp: offset})
	}
	return Mem{Base: x, Disp: offset}
}

// A tile is a product's sums, held in the first vector registers. After them
// come the operands of its shorter side, and one for those of the other in turn.
type tile struct {
	isa
	height, width int
}

// tile returns the widest tile of a height that the registers hold.
func (s isa) tile(height int) tile {
	t := tile{s, height, 4}
	for t.spare()+min(t.height, t.width) >= s.registers {
		t.width--
	}
	return t
}

func (t tile) sum(i, j int) int { return t.width*i + j }
func (t tile) spare() int       { return t.width * t.height }

// An operand loads the vector for a row or column of a tile.
type operand func(index, into int)

// accumulate applies a fused multiply-add to each sum, its row's operand and its column's.
func (t tile) accumulate(fused func(...Op), row, column operand) {
	held, streamed, few, many, sum := row, column, t.height, t.width, t.sum
	if few > many {
		held, streamed, few, many, sum = column, row, many, few, func(j, i int) int { return t.sum(i, j) }
	}
	for i := range few {
		held(i, t.spare()+1+i)
	}
	for j := range many {
		streamed(j, t.spare())
		for i := range few {
			fused(t.vector(t.spare()), t.vector(t.spare()+1+i), t.vector(sum(i, j)))
		}
	}
}

// each visits the sums, and their places in some rows of float64s.
func (t tile) each(r rows, visit func(sum int, at Mem)) {
	for i := range t.height {
		for j := range t.width {
			visit(t.sum(i, j), r.at(i).Offset(j*t.bytes()))
		}
	}
}

// dots emits c += a x', a few rows of x at a time.
func dots(s isa, cell signature.Float) {
	arg := function("dots"+s.name+cell.Name, signature.Product)
	specialise(1, s.height, func(height int) {
		t := s.tile(height)
		left := arg("rows")
		countDown(left, t.width, func() {
			for sum := range t.spare() {
				s.zero(sum)
			}
			x := someRows(arg("x"), arg("xStride"), t.width, left)
			a := newRows(arg("a"), arg("aStride"), height)
			ahead := arg("ahead")
			s.strips(arg("cols"), 1, func(_ int, m *mask) {
				t.accumulate(VFMADD231PD,
					func(i, into int) { s.load(signature.F64, a.at(i), into, m) },
					func(j, into int) {
						s.load(cell, s.fetch(cell, x[j], ahead, 0), into, m)
						ADDQ(U8(s.lanes*cell.Size), x[j])
					})
				a.advance(U8(s.bytes()))
			})

			c, next := newRows(arg("c"), arg("cStride"), height), newLabel("next")
			for i := range height {
				s.total(t.sum(i, 0), t.spare()+1)
			}
			if t.width == 4 {
				last := newLabel("last")
				CMPQ(left, I8(4))
				JLT(last)
				for i := range height {
					sums := ymm(t.sum(i, 0))
					VADDPD(c.at(i), sums, sums)
					VMOVUPD(sums, c.at(i))
				}
				JMP(next)
				Label(string(last))
			}
			m := s.first(least(left, t.width))
			for i := range height {
				s.addTo(t.sum(i, 0), c.at(i), m, t.spare())
			}
			Label(string(next))

			skipRows(arg, "x", t.width)
			ADDQ(U8(8*t.width), inFrame("c"))
		})
	})
}

// someRows points at n rows. If fewer are left, the first stands in for the rest.
func someRows(first, stride reg.Register, n int, left reg.Register) []reg.Register {
	x := []reg.Register{first}
	for j := 1; j < n; j++ {
		row := GP64()
		LEAQ(Mem{Base: x[j-1], Index: stride, Scale: 1}, row)
		CMPQ(left, I8(j))
		CMOVQLE(first, row)
		x = append(x, row)
	}
	return x
}

// mul emits c += a x, down the rows of x for each strip of a few vectors.
func mul(s isa, cell signature.Float) {
	arg := function("mul"+s.name+cell.Name, signature.Product)
	specialise(1, s.height, func(height int) {
		s.strips(arg("cols"), s.tile(height).width, func(vectors int, m *mask) {
			t := tile{s, height, vectors}
			c := func() rows { return newRows(arg("c"), arg("cStride"), height) }
			t.each(c(), func(sum int, at Mem) { s.load(signature.F64, at, sum, m) })

			a, step := newRows(arg("a"), arg("aStride"), height), arg("aStep")
			x, stride, ahead := arg("x"), arg("xStride"), arg("ahead")
			countDown(arg("rows"), 1, func() {
				t.accumulate(VFMADD231PD,
					func(i, into int) { VBROADCASTSD(a.at(i), s.vector(into)) },
					func(j, into int) { s.load(cell, s.fetch(cell, x, ahead, j), into, m) })
				a.advance(step)
				ADDQ(stride, x)
			})

			t.each(c(), func(sum int, at Mem) { s.store(sum, at, m, t.spare()) })
			ADDQ(I32(vectors*s.lanes*cell.Size), inFrame("x"))
			ADDQ(I32(vectors*s.bytes()), inFrame("c"))
		})
	})
}

// squares emits a loop that adds each cell's square to its row's and its column's sum.
func squares(s isa, cell signature.Float) {
	arg := function("squares"+s.name+cell.Name, signature.Squares)
	const cells, column, spare = 4, 5, 6
	byRow, row, ahead := arg("byRow"), arg("x"), arg("ahead")
	countDown(arg("rows"), 1, func() {
		for j := range 4 {
			s.zero(j)
		}
		x, byColumn := clone(row), arg("byColumn")
		s.strips(arg("cols"), 4, func(vectors int, m *mask) {
			for j := range vectors {
				s.load(cell, s.fetch(cell, x, ahead, j), cells, m)
				VMULPD(s.vector(cells), s.vector(cells), s.vector(column))
				VADDPD(s.vector(column), s.vector(j), s.vector(j))
				s.addTo(column, Mem{Base: byColumn, Disp: j * s.bytes()}, m, spare)
			}
			ADDQ(I32(vectors*s.lanes*cell.Size), x)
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
