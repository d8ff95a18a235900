package main

import "github.com/tenmix/tenmix/internal/kernel/gen/signature"

// residuals emits out = f(x - a b), with 0 where x is NaN.
func residuals(cell signature.Float) {
	function("residualsNEON"+cell.Name, signature.Residuals, func() {
		outRow, xRow, aRow, bStride := arg("out"), arg("x"), arg("a"), arg("bStride")
		f := loss{one: constant("$(1.0)"), inverseWidth: constant(frame["inverseWidth"])}
		specialise("height", 0, signature.Presence, func(version int) {
			repeat("rows", func() {
				out, x, bTop := clone(outRow), clone(xRow), arg("b")
				cover("cols", denseWidth, func(width int) {
					e, a, b := load(cell, x, width), clone(aRow), clone(bTop)
					repeat("terms", func() {
						weight := newVector()
						broadcast(weight, a)
						e.subtractScaled(weight, load(signature.F64, b, width))
						a.advance(8)
						emit("ADD", bStride, b)
					})
					for _, v := range e.vectors {
						f.shape(v, version)
					}
					e.store(out)
					x.advance(width * cell.Size)
					out.advance(width * 8)
					bTop.advance(width * 8)
				})
				emit("ADD", arg("outStride"), outRow)
				emit("ADD", arg("xStride"), xRow)
				emit("ADD", arg("aStride"), aRow)
			})
		})
	})
}

// A loss holds the constants that shape a residual.
type loss struct{ one, inverseWidth vector }

// shape turns the residuals e into what the version asks for.
func (l loss) shape(e vector, version int) {
	kept, present := e, newVector()
	if version == signature.Presence {
		kept = l.one
	}
	equal(present, e, e) // true unless NaN
	and(e, kept, present)
	if version&signature.PseudoHuber != 0 { // e / sqrt(1 + (e / width)^2)
		scaled, divisor := newVector(), newVector()
		multiply(scaled, e, l.inverseWidth)
		move(divisor, l.one)
		addProduct(divisor, scaled, scaled)
		root(divisor, divisor)
		divide(e, e, divisor)
	}
	if version&signature.Square != 0 {
		multiply(e, e, e)
	}
}
