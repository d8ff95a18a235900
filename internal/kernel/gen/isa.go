package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

// An isa is an instruction set. Its methods hide how the sets differ.
type isa struct {
	name      string
	lanes     int // float64s in a vector
	registers int
	height    int // the most rows of a thin matrix that a product takes at once
	masks     Mem // AVX2 reads its masks from a table
}

func (s isa) wide() bool { return s.lanes == 8 }

// bytes is the size of a vector.
func (s isa) bytes() int { return 8 * s.lanes }

// Vector registers are placed by hand: the dense loops need every one.
func (s isa) vector(i int) reg.Register {
	if s.wide() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return ymm(i)
}

func ymm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S256) }
func xmm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

func (s isa) zero(i int) {
	v := s.vector(i)
	VXORPD(v, v, v)
}

// maskTable is 32 set bytes, then 32 clear ones. A window on it is a mask.
func maskTable() Mem {
	table := GLOBL("masks", RODATA|NOPTR)
	for i := range 8 {
		DATA(8*i, I64(i/4-1))
	}
	return table
}

// A mask picks the first lanes of a vector. The nil mask picks them all.
type mask struct {
	bits  reg.Register // AVX-512
	lanes Mem          // AVX2
	held  reg.Register // AVX2: the lanes, if the loop has a register to spare
}

// first returns the mask of min(n, lanes) lanes, for n > 0.
func (s isa) first(n reg.Register) *mask {
	count, scratch := least(n, s.lanes), GP64()
	if s.wide() {
		m := &mask{bits: K()}
		MOVQ(I32(-1), scratch)
		BZHIQ(count, scratch, scratch)
		KMOVB(scratch.As32(), m.bits)
		return m
	}
	LEAQ(s.masks.Offset(32), scratch)
	SHLQ(U8(3), count)
	SUBQ(count, scratch)
	return &mask{lanes: Mem{Base: scratch}}
}

// hold keeps m in vector i for as long as it is in use.
func (s isa) hold(m *mask, i int) {
	if !s.wide() {
		m.held = ymm(i)
		VMOVUPD(m.lanes, m.held)
	}
}

// load reads cells into vector i as float64s. Lanes outside m are not read, and become 0.
func (s isa) load(cell signature.Float, from Mem, i int, m *mask) {
	v := s.vector(i)
	switch {
	case m == nil && cell == signature.F64:
		VMOVUPD(from, v)
	case m == nil:
		VCVTPS2PD(from, v)
	case s.wide() && cell == signature.F64:
		VMOVUPD_Z(from, m.bits, v)
	case s.wide():
		VCVTPS2PD_Z(from, m.bits, v)
	case cell == signature.F32:
		VMOVUPS(m.lanes, xmm(i))
		VSHUFPS(U8(0x88), m.lanes.Offset(16), xmm(i), xmm(i)) // half of each lane
		VMASKMOVPS(from, xmm(i), xmm(i))
		VCVTPS2PD(xmm(i), v)
	case m.held != nil:
		VMASKMOVPD(from, m.held, v)
	default:
		VMOVUPD(m.lanes, v)
		VMASKMOVPD(from, v, v)
	}
}

// store writes the lanes of vector i that m picks. It overwrites vector spare.
func (s isa) store(i int, to Mem, m *mask, spare int) {
	switch {
	case m == nil:
		VMOVUPD(s.vector(i), to)
	case s.wide():
		VMOVUPD(s.vector(i), m.bits, to)
	default:
		VMOVUPD(m.lanes, ymm(spare))
		VMASKMOVPD(ymm(i), ymm(spare), to)
	}
}

// addTo adds the lanes of vector i that m picks to memory. It overwrites vector spare.
func (s isa) addTo(i int, to Mem, m *mask, spare int) {
	s.load(signature.F64, to, spare, m)
	VADDPD(s.vector(spare), s.vector(i), s.vector(i))
	s.store(i, to, m, spare)
}

// total leaves the sums of vectors i to i+3 in the first four lanes of vector i.
// It overwrites vector spare.
func (s isa) total(i, spare int) {
	a, b, c, d, t := s.vector(i), s.vector(i+1), s.vector(i+2), s.vector(i+3), s.vector(spare)
	for _, pair := range [][2]reg.Register{{a, b}, {c, d}} {
		VUNPCKHPD(pair[1], pair[0], t)
		VUNPCKLPD(pair[1], pair[0], pair[0])
		VADDPD(t, pair[0], pair[0])
	}
	if !s.wide() {
		VPERM2F128(U8(0x31), c, a, t)
		VPERM2F128(U8(0x20), c, a, a)
		VADDPD(t, a, a)
		return
	}
	for _, upper := range []reg.Register{c, a} {
		VSHUFF64X2(U8(0xdd), upper, a, t)
		VSHUFF64X2(U8(0x88), upper, a, a)
		VADDPD(t, a, a)
	}
}
