package main

import (
	"fmt"

	"github.com/tenmix/tenmix/internal/kernel/gen/signature"
)

// sparseWidth is the most columns in a strip of a factor. The drivers know it as lanes.
const sparseWidth = 4

// eachCell emits a loop from the first to the second of the int32s that bounds points at.
func eachCell(bounds register, body func(cell register)) {
	scope(func() {
		cell, end := newRegister(), newRegister()
		emit("MOVW", bounds.at(0), cell)
		emit("MOVW", bounds.at(4), end)
		whileLess(cell, end, func() {
			body(cell)
			cell.advance(1)
		})
	})
}

// A factor gives each cell a row of a matrix.
type factor struct{ index, first, stride register }

// row points a new register at the cell's row.
func (f factor) row(cell register) register {
	r := newRegister()
	emit("MOVW", fmt.Sprintf("(%v)(%s)", f.index, cell.times(2)), r)
	emit("MADD", f.stride, f.first, r, r)
	return r
}

// valueOf returns a new vector with the cell's value in both lanes.
func valueOf(values, cell register) vector {
	at, value := newRegister(), newVector()
	emit("ADD", cell.times(3), values, at)
	broadcast(value, at)
	return value
}

// eachGroup emits a loop over the groups of cells, in a version for each width
// of strip. The body adds to the group's row of c.
func eachGroup(body func(starts, c register, width int)) {
	starts, c, cStride := arg("starts"), arg("c"), arg("cStride")
	specialise("cols", 1, sparseWidth, func(width int) {
		repeat("groups", func() {
			body(starts, c, width)
			starts.advance(4)
			emit("ADD", cStride, c)
		})
	})
}

// outer emits, for each group of cells, c += the sum of value a[i]' b[j], on
// one strip of b. Height 0 leaves a out.
func outer() {
	function("outerNEON", signature.Outer, func() {
		values, cStep := arg("values"), arg("cStep")
		a, b := factor{arg("i"), arg("a"), arg("aStride")}, factor{arg("j"), arg("b"), arg("bStride")}
		specialise("height", 0, signature.OuterHeight, func(height int) {
			eachGroup(func(starts, c register, width int) {
				sums := zeros(max(height, 1), width)
				eachCell(starts, func(cell register) {
					right, value := load(signature.F64, b.row(cell), width), valueOf(values, cell)
					if height == 0 {
						sums[0].addScaled(value, right)
						return
					}
					for _, v := range right.vectors {
						multiply(v, v, value)
					}
					left, weight := a.row(cell), newVector()
					for _, sum := range sums {
						broadcast(weight, left)
						sum.addScaled(weight, right)
						left.advance(8)
					}
				})
				for i, part := range rowPointers(c, cStep, len(sums)) {
					sums[i].addTo(part)
				}
			})
		})
	})
}

// fibres emits, for each fibre f, c += (f f' with its diagonal set to 0) v, on one full strip of v.
func fibres() {
	function("fibresNEON", signature.Fibres, func() {
		spans, values, index, stride := arg("spans"), arg("values"), arg("index"), arg("stride")
		c, v := factor{index, arg("c"), stride}, factor{index, arg("v"), stride}
		repeat("count", func() {
			sum := zeros(1, sparseWidth)[0]
			eachCell(spans, func(cell register) {
				sum.addScaled(valueOf(values, cell), load(signature.F64, v.row(cell), sparseWidth))
			})
			eachCell(spans, func(cell register) {
				value, others, row := valueOf(values, cell), newStrip(sparseWidth), c.row(cell)
				for j, total := range sum.vectors {
					move(others.vectors[j], total)
				}
				others.subtractScaled(value, load(signature.F64, v.row(cell), sparseWidth))
				out := load(signature.F64, row, sparseWidth)
				out.addScaled(value, others)
				out.store(row)
			})
			spans.advance(8)
		})
	})
}

// neighbours emits, for each group of cells, c += the sum of value v[index], on
// one strip of v. Height 0 leaves the values out. It fetches early the row
// that next names, which lies some cells ahead of index.
func neighbours() {
	function("neighboursNEON", signature.Neighbours, func() {
		values, v := arg("values"), factor{arg("index"), arg("v"), arg("vStride")}
		ahead := factor{arg("next"), v.first, v.stride}
		specialise("height", 0, 1, func(height int) {
			eachGroup(func(starts, c register, width int) {
				sum := zeros(1, width)[0]
				eachCell(starts, func(cell register) {
					emit("PRFM", ahead.row(cell).at(0), "PLDL1KEEP")
					row := load(signature.F64, v.row(cell), width)
					if height == 0 {
						sum.add(row)
					} else {
						sum.addScaled(valueOf(values, cell), row)
					}
				})
				sum.addTo(c)
			})
		})
	})
}
