package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The bits of the height that picks a version of the residual loop.
const (
	soften = 1 << iota
	square
	presence
)

// Registers of the residual loop, after its four residuals.
const (
	first, second, third                  = 4, 5, 6
	inverseWidth, one, half, threeEighths = 8, 9, 10, 11
)

// residuals emits out = f(x - a b), with 0 where x is NaN.
func residuals(s isa, cell float) {
	arg := function("residuals"+s.name+cell.name, "height int, out *float64, outStride int, x *byte, xStride, rows, cols, ahead int, "+
		"a *float64, aStride, terms int, b *float64, bStride int, inverseWidth float64")
	specialise(0, presence, func(version int) {
		VBROADCASTSD(inFrame("inverseWidth"), s.vector(inverseWidth))
		for i, v := range []float64{1, 0.5, 0.375} {
			bits := GP64()
			MOVQ(U64(math.Float64bits(v)), bits)
			VMOVQ(bits, xmm(one+i))
			VBROADCASTSD(xmm(one+i), s.vector(one+i))
		}
		ahead, stride := arg("ahead"), arg("bStride")
		countDown(arg("rows"), 1, func() {
			x, out, strip := arg("x"), arg("out"), arg("b")
			s.strips(arg("cols"), 4, func(vectors int, m *mask) {
				s.eachVector(cell, x, ahead, vectors, func(j int, at Mem) { s.load(cell, at, j, m) })
				a, b := arg("a"), clone(strip)
				countDown(arg("terms"), 1, func() {
					VBROADCASTSD(Mem{Base: a}, s.vector(first))
					for j := range vectors {
						s.load(float64s, Mem{Base: b, Disp: j * s.bytes()}, second, m)
						VFNMADD231PD(s.vector(second), s.vector(first), s.vector(j))
					}
					ADDQ(U8(8), a)
					ADDQ(stride, b)
				})
				for j := range vectors {
					s.shape(j, version)
					s.store(j, Mem{Base: out, Disp: j * s.bytes()}, m, first)
				}
				ADDQ(I32(vectors*s.lanes*cell.size), x)
				ADDQ(I32(vectors*s.bytes()), out)
				ADDQ(I32(vectors*s.bytes()), strip)
			})
			for _, name := range []string{"x", "out", "a"} {
				ADDQ(arg(name+"Stride"), inFrame(name))
			}
		})
	})
}

// shape turns the residuals in vector i into what the version asks for.
func (s isa) shape(i, version int) {
	const ordered = 7 // true unless NaN
	e, kept := s.vector(i), s.vector(i)
	if version == presence {
		kept = s.vector(one)
	}
	if s.wide() {
		present := K()
		VCMPPD(U8(ordered), e, e, present)
		VMOVAPD_Z(kept, present, e)
	} else {
		VCMPPD(U8(ordered), e, e, s.vector(first))
		VANDPD(s.vector(first), kept, e)
	}
	if version&soften != 0 {
		s.soften(i)
	}
	if version&square != 0 {
		VMULPD(e, e, e)
	}
}

// soften divides e, in vector i, by the root of a = 1 + (e / width)^2.
func (s isa) soften(i int) {
	e, a, y, t := s.vector(i), s.vector(first), s.vector(second), s.vector(third)
	VMULPD(s.vector(inverseWidth), e, a)
	VFMADD213PD(s.vector(one), a, a)
	if !s.wide() {
		VSQRTPD(a, a)
		VDIVPD(a, e, e)
		return
	}
	// With y a 14-bit estimate and h = 1 - a y^2, y (1 + h/2 + 3 h^2/8) has 40 bits.
	VRSQRT14PD(a, y)
	VMULPD(y, a, a)
	VFNMADD213PD(s.vector(one), y, a)
	VMULPD(y, e, e)
	VMULPD(a, e, t)
	VFMADD132PD(s.vector(threeEighths), s.vector(half), a)
	VFMADD231PD(a, t, e)
}
