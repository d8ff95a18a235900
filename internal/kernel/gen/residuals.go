package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

// The residual loop's own registers: its constants, and three for the steps of a loss.
const (
	one = iota
	inverseWidth
	half
	threeEighths
	first
	second
	third
)

// own counts them from the last register down. The steps may share those of a tile's operands.
func (s isa) own(i int) int { return s.registers - 1 - i }

// residuals emits out = f(x - a b), with 0 where x is NaN. Rows go a few at a
// time, so that they share the loads of b.
func residuals(s isa, cell signature.Float) {
	arg := function("residuals"+s.name+cell.Name, signature.Residuals)
	specialise(0, signature.Presence, func(version int) {
		VBROADCASTSD(inFrame("inverseWidth"), s.vector(s.own(inverseWidth)))
		for _, c := range []struct {
			register int
			value    float64
		}{{one, 1}, {half, 0.5}, {threeEighths, 0.375}} {
			bits := GP64()
			MOVQ(U64(math.Float64bits(c.value)), bits)
			VMOVQ(bits, xmm(0))
			VBROADCASTSD(xmm(0), s.vector(s.own(c.register)))
		}
		left := arg("rows")
		for _, height := range []int{s.registers / 8, 1} {
			whileAtLeast(left, height, func() {
				x, out, strip := arg("x"), arg("out"), arg("b")
				s.strips(arg("cols"), 4, func(vectors int, m *mask) {
					t := tile{s, height, vectors}
					row, ahead := clone(x), arg("ahead")
					for i := range height {
						for j := range vectors {
							s.load(cell, s.fetch(cell, row, ahead, j), t.sum(i, j), m)
						}
						ADDQ(inFrame("xStride"), row)
					}
					a, b := newRows(arg("a"), arg("aStride"), height), clone(strip)
					countDown(arg("terms"), 1, func() {
						t.accumulate(VFNMADD231PD,
							func(i, into int) { VBROADCASTSD(a.at(i), s.vector(into)) },
							func(j, into int) { s.load(signature.F64, Mem{Base: b, Disp: j * s.bytes()}, into, m) })
						a.advance(U8(8))
						ADDQ(inFrame("bStride"), b)
					})
					t.each(newRows(out, arg("outStride"), height), func(sum int, at Mem) {
						s.shape(sum, version)
						s.store(sum, at, m, s.own(first))
					})
					ADDQ(I32(vectors*s.lanes*cell.Size), x)
					ADDQ(I32(vectors*s.bytes()), out)
					ADDQ(I32(vectors*s.bytes()), strip)
				})
				for _, name := range []string{"x", "out", "a"} {
					skipRows(arg, name, height)
				}
				SUBQ(U8(height), left)
			})
		}
	})
}

// shape turns the residuals in vector i into what the version asks for.
func (s isa) shape(i, version int) {
	const ordered = 7 // true unless NaN
	e, kept := s.vector(i), s.vector(i)
	if version == signature.Presence {
		kept = s.vector(s.own(one))
	}
	if s.wide() {
		present := K()
		VCMPPD(U8(ordered), e, e, present)
		VMOVAPD_Z(kept, present, e)
	} else {
		VCMPPD(U8(ordered), e, e, s.vector(s.own(first)))
		VANDPD(s.vector(s.own(first)), kept, e)
	}
	if version&signature.PseudoHuber != 0 {
		s.pseudoHuber(i)
	}
	if version&signature.Square != 0 {
		VMULPD(e, e, e)
	}
}

// pseudoHuber divides e, in vector i, by the root of a = 1 + (e / width)^2.
func (s isa) pseudoHuber(i int) {
	e, a, y, t := s.vector(i), s.vector(s.own(first)), s.vector(s.own(second)), s.vector(s.own(third))
	VMULPD(s.vector(s.own(inverseWidth)), e, a)
	VFMADD213PD(s.vector(s.own(one)), a, a)
	if !s.wide() {
		VSQRTPD(a, a)
		VDIVPD(a, e, e)
		return
	}
	// With y a 14-bit estimate and h = 1 - a y^2, y (1 + h/2 + 3 h^2/8) has 40 bits.
	VRSQRT14PD(a, y)
	VMULPD(y, a, a)
	VFNMADD213PD(s.vector(s.own(one)), y, a)
	VMULPD(y, e, e)
	VMULPD(a, e, t)
	VFMADD132PD(s.vector(s.own(threeEighths)), s.vector(s.own(half)), a)
	VFMADD231PD(a, t, e)
}
