package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

func int32At(at Mem) reg.Register {
	r := GP64()
	MOVL(at, r.As32())
	return r
}

// rowOffset is the distance in bytes to the row that cell i names.
func rowOffset(index, i reg.Register, stride Op) reg.Register {
	r := int32At(Mem{Base: index, Index: i, Scale: 4})
	IMULQ(stride, r)
	return r
}

// outer emits, for each group of cells, c += the sum of value a[i]' b[j], on
// one vector of b. Height 0 leaves a out.
func outer(s isa) {
	arg := function("outer"+s.name, signature.Outer)
	const scaled, factor, held = signature.OuterHeight, signature.OuterHeight + 1, signature.OuterHeight + 2
	specialise(0, signature.OuterHeight, func(height int) {
		m := s.first(arg("cols"))
		s.hold(m, held)
		values, i, a, j, b := arg("values"), arg("i"), arg("a"), arg("j"), arg("b")
		countDown(arg("groups"), 1, func() {
			// Few sums would each wait for their last addition, so alternate cells get their own.
			sums, banks := max(height, 1), 1
			if 2*sums <= signature.OuterHeight {
				banks = 2
			}
			for sum := range banks * sums {
				s.zero(sum)
			}
			starts, done := arg("starts"), newLabel("summed")
			cell, end := int32At(Mem{Base: starts}), int32At(Mem{Base: starts, Disp: 4})
			add := func(first int) {
				s.load(signature.F64, Mem{Base: b, Index: rowOffset(j, cell, inFrame("bStride")), Scale: 1}, scaled, m)
				VBROADCASTSD(Mem{Base: values, Index: cell, Scale: 8}, s.vector(factor))
				if height == 0 {
					VFMADD231PD(s.vector(factor), s.vector(scaled), s.vector(first))
					return
				}
				VMULPD(s.vector(factor), s.vector(scaled), s.vector(scaled))
				row := rowOffset(i, cell, inFrame("aStride"))
				for sum := range height {
					VBROADCASTSD(Mem{Base: a, Index: row, Scale: 1, Disp: 8 * sum}, s.vector(factor))
					VFMADD231PD(s.vector(factor), s.vector(scaled), s.vector(first+sum))
				}
			}
			countUp(cell, end, func() {
				if add(0); banks > 1 {
					INCQ(cell)
					CMPQ(cell, end)
					JGE(done)
					add(sums)
				}
			})
			if banks > 1 {
				Label(string(done))
				for sum := range sums {
					VADDPD(s.vector(sums+sum), s.vector(sum), s.vector(sum))
				}
			}

			// All loads come first: one that overlaps a masked store has to wait for it.
			eachSum := func(do func(sum int, at Mem)) {
				c := arg("c")
				for sum := range sums {
					do(sum, Mem{Base: c})
					ADDQ(inFrame("cStep"), c)
				}
			}
			eachSum(func(sum int, at Mem) {
				s.load(signature.F64, at, factor, m)
				VADDPD(s.vector(factor), s.vector(sum), s.vector(sum))
			})
			eachSum(func(sum int, at Mem) { s.store(sum, at, m, factor) })
			ADDQ(arg("cStride"), inFrame("c"))
			ADDQ(U8(4), inFrame("starts"))
		})
	})
}

// fibres emits, for each fibre f, c += (f f' with its diagonal set to 0) v, on one vector of v.
func fibres(s isa) {
	arg := function("fibres"+s.name, signature.Fibres)
	sum, value, others := s.vector(0), s.vector(1), s.vector(2)
	c, v, stride, spans, values, index := arg("c"), arg("v"), arg("stride"), arg("spans"), arg("values"), arg("index")
	countDown(arg("count"), 1, func() {
		eachCell := func(do func(in, out Mem)) {
			cell, end := int32At(Mem{Base: spans}), int32At(Mem{Base: spans, Disp: 4})
			countUp(cell, end, func() {
				row := rowOffset(index, cell, stride)
				VBROADCASTSD(Mem{Base: values, Index: cell, Scale: 8}, value)
				do(Mem{Base: v, Index: row, Scale: 1}, Mem{Base: c, Index: row, Scale: 1})
			})
		}
		s.zero(0)
		eachCell(func(in, _ Mem) { VFMADD231PD(in, value, sum) })
		eachCell(func(in, out Mem) {
			VMOVAPD(sum, others)
			VFNMADD231PD(in, value, others)
			VFMADD213PD(out, value, others)
			VMOVUPD(others, out)
		})
		ADDQ(U8(8), spans)
	})
	finish()
}

// neighbours emits, for each group of cells, c += the sum of value v[index], on
// one vector of v. Height 0 leaves the values out. It fetches early the row
// that next names, which lies some cells ahead of index.
func neighbours(s isa) {
	arg := function("neighbours"+s.name, signature.Neighbours)
	const sum, row, value, held = 0, 1, 2, 3
	specialise(0, 1, func(height int) {
		m := s.first(arg("cols"))
		s.hold(m, held)
		c, starts, values, index, next, v, stride := arg("c"), arg("starts"), arg("values"), arg("index"), arg("next"), arg("v"), arg("vStride")
		countDown(arg("groups"), 1, func() {
			s.zero(sum)
			cell, end := int32At(Mem{Base: starts}), int32At(Mem{Base: starts, Disp: 4})
			countUp(cell, end, func() {
				PREFETCHT0(Mem{Base: v, Index: rowOffset(next, cell, stride), Scale: 1})
				s.load(signature.F64, Mem{Base: v, Index: rowOffset(index, cell, stride), Scale: 1}, row, m)
				if height == 0 {
					VADDPD(s.vector(row), s.vector(sum), s.vector(sum))
					return
				}
				VBROADCASTSD(Mem{Base: values, Index: cell, Scale: 8}, s.vector(value))
				VFMADD231PD(s.vector(value), s.vector(row), s.vector(sum))
			})
			s.addTo(sum, Mem{Base: c}, m, row)
			ADDQ(inFrame("cStride"), c)
			ADDQ(U8(4), starts)
		})
	})
}
