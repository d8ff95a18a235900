package main

import (
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

// eachListed emits a loop over n cells.
func eachListed(body func(cell register)) {
	cell := clone(immediate(0))
	whileLess(cell, arg("n"), func() {
		body(cell)
		cell.advance(1)
	})
}

// eachStrip emits a loop along some rows, whose pointers it moves.
func eachStrip(stride register, rows []register, body func()) {
	scope(func() {
		countDown(clone(stride), 8*sparseWidth, func() {
			body()
			for _, row := range rows {
				row.advance(8 * sparseWidth)
			}
		})
	})
}

// sampled emits out[cell] = a[i] . b[j].
func sampled() {
	function("sampledNEON", signature.Sampled, func() {
		out, stride := arg("out"), arg("stride")
		a, b := factor{arg("i"), arg("a"), stride}, factor{arg("j"), arg("b"), stride}
		eachListed(func(cell register) {
			rows, sum := []register{a.row(cell), b.row(cell)}, zeros(1, sparseWidth)[0].vectors
			eachStrip(stride, rows, func() {
				left, right := load(signature.F64, rows[0], sparseWidth), load(signature.F64, rows[1], sparseWidth)
				for k, v := range sum {
					addProduct(v, left.vectors[k], right.vectors[k])
				}
			})
			add(sum[0], sum[0], sum[1])
			addPairs(sum[0], sum[0], sum[0])
			emit("FMOVD", sum[0].scalar(), out.at(0))
			out.advance(8)
		})
	})
}

// exchange emits toA[i] += value b[j] and toB[j] += value a[i].
func exchange() {
	function("exchangeNEON", signature.Exchange, func() {
		values, i, j, stride := arg("values"), arg("i"), arg("j"), arg("stride")
		factors := []factor{{j, arg("b"), stride}, {i, arg("toA"), stride}, {i, arg("a"), stride}, {j, arg("toB"), stride}}
		eachListed(func(cell register) {
			value, rows := valueOf(values, cell), []register{}
			for _, f := range factors {
				rows = append(rows, f.row(cell))
			}
			eachStrip(stride, rows, func() {
				for from := 0; from < len(rows); from += 2 {
					sum := load(signature.F64, rows[from+1], sparseWidth)
					sum.addScaled(value, load(signature.F64, rows[from], sparseWidth))
					sum.store(rows[from+1])
				}
			})
		})
	})
}

// transform emits c[i] += a[j] m.
func transform() {
	function("transformNEON", signature.Transform, func() {
		stride := arg("stride")
		c, a := factor{arg("i"), arg("c"), stride}, factor{arg("j"), arg("a"), arg("aStride")}
		eachListed(func(cell register) {
			out, top := c.row(cell), arg("m")
			eachStrip(stride, []register{out, top}, func() {
				sum, weights, m := zeros(1, sparseWidth)[0], a.row(cell), clone(top)
				repeat("terms", func() {
					weight := newVector()
					broadcast(weight, weights)
					sum.addScaled(weight, load(signature.F64, m, sparseWidth))
					weights.advance(8)
					emit("ADD", stride, m)
				})
				sum.addTo(out)
			})
		})
	})
}

// literal returns a new vector with the given bits in both lanes.
func literal(bits uint64) vector {
	v := newVector()
	scope(func() { emit("VDUP", clone(fmt.Sprintf("$%#x", bits)), v) })
	return v
}

// bursts emits rate = scale (1/r + log((r + x - 1/2) / (r + 1/2))), where r is
// scale times the rate and x is the count, or 1 if that is more.
func bursts() {
	function("burstsNEON", signature.Bursts, func() {
		number := func(v float64) vector { return literal(math.Float64bits(v)) }
		scale, one, half, ln2 := constant(frame["scale"]), number(1), number(0.5), number(math.Ln2)
		rootHalf, exponent := literal(signature.RootHalfBits), literal(signature.ExponentBits)
		var series []vector
		for _, v := range signature.LogSeries {
			series = append(series, number(v))
		}
		rates, counts := arg("rates"), arg("counts")
		countDown(arg("n"), 2, func() {
			out := load(signature.F64, rates, 2)
			r, y, e, u := out.vectors[0], load(signature.F64, counts, 2).vectors[0], newVector(), newVector()
			multiply(r, r, scale)
			greater(y, y, one)
			subtract(y, y, one)
			add(u, r, half)
			divide(y, y, u)
			add(y, y, one)
			divide(r, one, r)

			emit("VSUB", rootHalf, y, e)
			emit("VUSHR", immediate(52), e, e)
			emit("VSHL", immediate(52), e, u)
			emit("VSUB", u, y, y)
			emit("VORR", exponent.bits(), e.bits(), e.bits())
			subtract(e, e, exponent)
			addProduct(r, e, ln2)

			subtract(u, y, one)
			add(y, y, one)
			divide(u, u, y)
			multiply(y, u, u)
			move(e, series[0])
			for _, coefficient := range series[1:] {
				multiply(e, e, y)
				add(e, e, coefficient)
			}
			addProduct(r, e, u)
			multiply(r, r, scale)
			out.store(rates)
			rates.advance(16)
			counts.advance(16)
		})
	})
}
