package main

import "github.com/tenmix/tenmix/internal/kernel/gen/signature"

const (
	// denseHeight is how many rows of a thin matrix a dense loop takes at once.
	// Each needs four of the 32 vectors for its sums, and in dots one for its operand.
	denseHeight = 6
	denseWidth  = 8 // cells in a full strip
)

// dots emits c += a x', four rows of x at a time.
func dots(cell signature.Float) {
	function("dotsNEON"+cell.Name, signature.Product, func() {
		c, cStride, a, aStride, x, xStride := arg("c"), arg("cStride"), arg("a"), arg("aStride"), arg("x"), arg("xStride")
		specialise("height", 1, denseHeight, func(height int) {
			cover("rows", 4, func(depth int) {
				sums := zeros(height, 2*depth) // a vector for each pair of rows
				aRows, xRows := rowPointers(a, aStride, height), rowPointers(x, xStride, depth)
				emit("ADD", xStride, xRows[depth-1], x)
				cover("cols", 2, func(width int) {
					next := func(cell signature.Float, row register) vector {
						defer row.advance(width * cell.Size)
						return load(cell, row, width).vectors[0]
					}
					var operands []vector
					for _, row := range aRows {
						operands = append(operands, next(signature.F64, row))
					}
					for j, row := range xRows {
						scope(func() {
							cells := next(cell, row)
							for i, operand := range operands {
								addProduct(sums[i].vectors[j], operand, cells)
							}
						})
					}
				})
				for i, row := range rowPointers(c, cStride, height) {
					sums[i].totals().addTo(row)
				}
				c.advance(8 * depth)
			})
		})
	})
}

// mul emits c += a x, down the rows of x for each strip.
func mul(cell signature.Float) {
	function("mulNEON"+cell.Name, signature.Product, func() {
		c, cStride, a, aStride, aStep := arg("c"), arg("cStride"), arg("a"), arg("aStride"), arg("aStep")
		x, xStride := arg("x"), arg("xStride")
		specialise("height", 1, denseHeight, func(height int) {
			cover("cols", denseWidth, func(width int) {
				sums, aRows, xRow := zeros(height, width), rowPointers(a, aStride, height), clone(x)
				repeat("rows", func() {
					cells, weight := load(cell, xRow, width), newVector()
					for i, row := range aRows {
						broadcast(weight, row)
						sums[i].addScaled(weight, cells)
						emit("ADD", aStep, row)
					}
					emit("ADD", xStride, xRow)
				})
				for i, row := range rowPointers(c, cStride, height) {
					sums[i].addTo(row)
				}
				x.advance(width * cell.Size)
				c.advance(width * 8)
			})
		})
	})
}

// squares emits a loop that adds each cell's square to its row's and its column's sum.
func squares(cell signature.Float) {
	function("squaresNEON"+cell.Name, signature.Squares, func() {
		byRow, row, xStride := arg("byRow"), arg("x"), arg("xStride")
		repeat("rows", func() {
			sums, x, byColumn := zeros(1, denseWidth)[0], clone(row), arg("byColumn")
			cover("cols", denseWidth, func(width int) {
				cells := load(cell, x, width)
				for j, v := range cells.vectors {
					multiply(v, v, v)
					add(sums.vectors[j], sums.vectors[j], v)
				}
				cells.addTo(byColumn)
				x.advance(width * cell.Size)
				byColumn.advance(width * 8)
			})
			for sums.width > 1 {
				sums = sums.totals()
			}
			sums.addTo(byRow)
			byRow.advance(8)
			emit("ADD", xStride, row)
		})
	})
}
