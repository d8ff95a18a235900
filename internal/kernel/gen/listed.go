package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

// eachListed emits a loop over n cells. In one version their rows are one vector
// long, and in the other each emits a loop along them.
func eachListed(n, stride reg.Register, body func(cell reg.Register, each func(step func(at reg.Register)))) {
	cell, at, wide := constant(0), constant(0), newLabel("wide")
	CMPQ(stride, I8(32))
	JNE(wide)
	countUp(cell, n, func() { body(cell, func(step func(reg.Register)) { step(at) }) })
	finish()
	Label(string(wide))
	countUp(cell, n, func() {
		body(cell, func(step func(reg.Register)) {
			top := newLabel("along")
			XORL(at.As32(), at.As32())
			Label(string(top))
			step(at)
			ADDQ(U8(32), at)
			CMPQ(at, stride)
			JLT(top)
		})
	})
	finish()
}

// rowAt points a new register at a row of the named matrix.
func rowAt(name string, offset reg.Register) reg.Register {
	row := clone(inFrame(name))
	ADDQ(offset, row)
	return row
}

func along(row, at reg.Register) Mem { return Mem{Base: row, Index: at, Scale: 1} }

// sampled emits out[cell] = a[i] . b[j].
func sampled() {
	arg := function("sampledAVX2", signature.Sampled)
	out, i, j, stride := arg("out"), arg("i"), arg("j"), arg("stride")
	eachListed(arg("n"), stride, func(cell reg.Register, each func(func(reg.Register))) {
		a, b := rowAt("a", rowOffset(i, cell, stride)), rowAt("b", rowOffset(j, cell, stride))
		VXORPD(ymm(0), ymm(0), ymm(0))
		each(func(at reg.Register) {
			VMOVUPD(along(a, at), ymm(1))
			VFMADD231PD(along(b, at), ymm(1), ymm(0))
		})
		VEXTRACTF128(U8(1), ymm(0), xmm(1))
		VADDPD(xmm(1), xmm(0), xmm(0))
		VUNPCKHPD(xmm(0), xmm(0), xmm(1))
		VADDSD(xmm(1), xmm(0), xmm(0))
		VMOVSD(xmm(0), Mem{Base: out, Index: cell, Scale: 8})
	})
}

// exchange emits toA[i] += value b[j] and toB[j] += value a[i].
func exchange() {
	arg := function("exchangeAVX2", signature.Exchange)
	values, i, j, stride := arg("values"), arg("i"), arg("j"), arg("stride")
	eachListed(arg("n"), stride, func(cell reg.Register, each func(func(reg.Register))) {
		left, right := rowOffset(i, cell, stride), rowOffset(j, cell, stride)
		moves := [][2]reg.Register{{rowAt("b", right), rowAt("toA", left)}, {rowAt("a", left), rowAt("toB", right)}}
		VBROADCASTSD(Mem{Base: values, Index: cell, Scale: 8}, ymm(0))
		each(func(at reg.Register) {
			for _, move := range moves {
				VMOVUPD(along(move[0], at), ymm(1))
				VFMADD213PD(along(move[1], at), ymm(0), ymm(1))
				VMOVUPD(ymm(1), along(move[1], at))
			}
		})
	})
}

// transform emits c[i] += a[j] m.
func transform() {
	arg := function("transformAVX2", signature.Transform)
	i, j, stride, terms := arg("i"), arg("j"), arg("stride"), arg("terms")
	eachListed(arg("n"), stride, func(cell reg.Register, each func(func(reg.Register))) {
		c, a := rowAt("c", rowOffset(i, cell, stride)), rowAt("a", rowOffset(j, cell, inFrame("aStride")))
		each(func(at reg.Register) {
			m, term := rowAt("m", at), constant(0)
			VXORPD(ymm(0), ymm(0), ymm(0))
			countUp(term, terms, func() {
				VBROADCASTSD(Mem{Base: a, Index: term, Scale: 8}, ymm(1))
				VFMADD231PD(Mem{Base: m}, ymm(1), ymm(0))
				ADDQ(stride, m)
			})
			VADDPD(along(c, at), ymm(0), ymm(0))
			VMOVUPD(ymm(0), along(c, at))
		})
	})
}

// bursts emits rate = scale (1/r + log((r + x - 1/2) / (r + 1/2))), where r is
// scale times the rate and x is the count, or 1 if that is more.
func bursts() {
	arg := function("burstsAVX2", signature.Bursts)
	const r, y, e, u = 0, 1, 2, 3
	taken := u
	spread := func(from Op) reg.Register {
		taken++
		VBROADCASTSD(from, ymm(taken))
		return ymm(taken)
	}
	literal := func(bits uint64) reg.Register {
		word := GP64()
		MOVQ(U64(bits), word)
		VMOVQ(word, xmm(0))
		return spread(xmm(0))
	}
	number := func(v float64) reg.Register { return literal(math.Float64bits(v)) }
	scale, one, half, ln2 := spread(inFrame("scale")), number(1), number(0.5), number(math.Ln2)
	rootHalf, exponent := literal(signature.RootHalfBits), literal(signature.ExponentBits)
	var series []reg.Register
	for _, v := range signature.LogSeries {
		series = append(series, number(v))
	}
	rates, counts := arg("rates"), arg("counts")
	countDown(arg("n"), 4, func() {
		VMULPD(Mem{Base: rates}, scale, ymm(r))
		VMAXPD(Mem{Base: counts}, one, ymm(y))
		VSUBPD(one, ymm(y), ymm(y))
		VADDPD(half, ymm(r), ymm(u))
		VDIVPD(ymm(u), ymm(y), ymm(y))
		VADDPD(one, ymm(y), ymm(y))
		VDIVPD(ymm(r), one, ymm(r))

		VPSUBQ(rootHalf, ymm(y), ymm(e))
		VPSRLQ(U8(52), ymm(e), ymm(e))
		VPSLLQ(U8(52), ymm(e), ymm(u))
		VPSUBQ(ymm(u), ymm(y), ymm(y))
		VPOR(exponent, ymm(e), ymm(e))
		VSUBPD(exponent, ymm(e), ymm(e))
		VFMADD231PD(ln2, ymm(e), ymm(r))

		VSUBPD(one, ymm(y), ymm(u))
		VADDPD(one, ymm(y), ymm(y))
		VDIVPD(ymm(y), ymm(u), ymm(u))
		VMULPD(ymm(u), ymm(u), ymm(y))
		VMOVAPD(series[0], ymm(e))
		for _, coefficient := range series[1:] {
			VFMADD213PD(coefficient, ymm(y), ymm(e))
		}
		VFMADD231PD(ymm(u), ymm(e), ymm(r))
		VMULPD(scale, ymm(r), ymm(r))
		VMOVUPD(ymm(r), Mem{Base: rates})
		ADDQ(U8(32), rates)
		ADDQ(U8(32), counts)
	})
	finish()
}
