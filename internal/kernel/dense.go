package kernel

import "unsafe"

// Sizes of the blocks that a product is cut into, in cells.
const (
	nearCells = 4 << 10  // stay in the first-level cache
	farCells  = 32 << 10 // and these in the second
	stripRows = 512
	stripCols = 96 // whole tiles of every width
	dotsRows  = 12 // whole tiles of every depth
)

// Distances to prefetch ahead, in bytes.
const (
	stripAhead = 384  // in each of many rows
	rowAhead   = 1024 // in each of a few
	nearAhead  = 4096 // in one run
)

// Dots adds a x' to c: the dot product of each row of a with each row of x.
func Dots(c, a Matrix, x Tile) {
	a.fits(a.Rows, x.Cols)
	c.fits(a.Rows, x.Rows)
	switch {
	case a.Rows == 0 || x.Rows == 0 || x.Cols == 0:
	case vector != nil:
		vector.runDots(&c, &a, &x)
	case x.F32 != nil:
		dots(c, a, x.F32, x.Stride)
	default:
		dots(c, a, x.F64, x.Stride)
	}
}

func dots[T float](c, a Matrix, x []T, stride int) {
	for j := range c.Cols {
		cells := x[j*stride:][:a.Cols]
		for i := range c.Rows {
			var even, odd float64 // two chains of additions overlap
			row := a.Row(i)
			for k := 1; k < len(cells); k += 2 {
				even += row[k-1] * float64(cells[k-1])
				odd += row[k] * float64(cells[k])
			}
			if last := len(cells) - 1; last%2 == 0 {
				even += row[last] * float64(cells[last])
			}
			c.Data[i*c.Stride+j] += even + odd
		}
	}
}

// runDots goes along a few rows of x at a time. Where c is too tall for one go, they are read again from cache.
func (l *loops) runDots(c, a *Matrix, x *Tile) {
	first, size, kind := x.raw()
	stride, height, depth := x.Stride*size, evenly(a.Rows, l.height), x.Rows
	width := min(x.Cols, max(farCells/a.Rows&^63, 256))
	if height < a.Rows {
		depth = dotsRows * max(1, nearCells/dotsRows/width)
	}
	ahead := max(dotsRows*stride, nearAhead)
	if width > 1024 {
		ahead = rowAhead
	}
	for k := 0; k < x.Cols; k += width {
		for j := 0; j < x.Rows; j += depth {
			block := (*byte)(unsafe.Add(first, j*stride+k*size))
			for i := 0; i < a.Rows; i += height {
				l.dots[kind](min(height, a.Rows-i), &c.Data[i*c.Stride+j], 8*c.Stride, &a.Data[i*a.Stride+k], 8*a.Stride, 8,
					block, stride, min(depth, x.Rows-j), min(width, x.Cols-k), ahead)
			}
		}
	}
}

// Mul adds a x to c.
func Mul(c, a Matrix, x Tile) {
	a.fits(c.Rows, x.Rows)
	product(&c, weights{a.Data, a.Stride, 1}, &x)
}

// MulT adds a' x to c.
func MulT(c, a Matrix, x Tile) {
	a.fits(x.Rows, c.Rows)
	product(&c, weights{a.Data, 1, a.Stride}, &x)
}

// weights is a matrix whose entry i, k is data[i*stride+k*step].
type weights struct {
	data         []float64
	stride, step int
}

func product(c *Matrix, a weights, x *Tile) {
	c.fits(c.Rows, x.Cols)
	switch {
	case c.Rows == 0 || x.Rows == 0 || x.Cols == 0:
	case vector != nil:
		vector.forWidth(x.Cols).runMul(c, a, x)
	case x.F32 != nil:
		mul(*c, a, x.F32, x.Rows, x.Stride)
	default:
		mul(*c, a, x.F64, x.Rows, x.Stride)
	}
}

func mul[T float](c Matrix, a weights, x []T, rows, stride int) {
	for k := range rows {
		cells := x[k*stride:][:c.Cols]
		for i := range c.Rows {
			sums, weight := c.Row(i), a.data[i*a.stride+k*a.step]
			for j, v := range cells {
				sums[j] += weight * float64(v)
			}
		}
	}
}

// runMul goes down narrow strips of x, so that the sums stay in registers, and
// meanwhile fetches the next strip. Where c is too tall for that, the strip is read again from cache.
func (l *loops) runMul(c *Matrix, a weights, x *Tile) {
	first, size, kind := x.raw()
	stride, height, width, depth := x.Stride*size, evenly(c.Rows, l.height), x.Cols, evenly(x.Rows, stripRows)
	if height < c.Rows && depth*width > nearCells {
		width = stripCols
	}
	ahead := stripAhead
	if x.Cols*size <= ahead { // there is no next strip
		ahead = max(nearAhead, 16*stride)
	}
	for k := 0; k < x.Rows; k += depth {
		for j := 0; j < x.Cols; j += width {
			block := (*byte)(unsafe.Add(first, k*stride+j*size))
			for i := 0; i < c.Rows; i += height {
				l.mul[kind](min(height, c.Rows-i), &c.Data[i*c.Stride+j], 8*c.Stride, &a.data[i*a.stride+k*a.step], 8*a.stride, 8*a.step,
					block, stride, min(depth, x.Rows-k), min(width, x.Cols-j), ahead)
			}
		}
	}
}

// Squares adds the square of each cell of x to its row's and its column's sum.
func Squares(byRow, byColumn []float64, x Tile) {
	byRow, byColumn = byRow[:x.Rows], byColumn[:x.Cols]
	switch {
	case x.Rows == 0 || x.Cols == 0:
	case vector != nil:
		first, size, kind := x.raw()
		stride := x.Stride * size
		vector.squares[kind](&byRow[0], &byColumn[0], (*byte)(first), stride, x.Rows, x.Cols, nearAhead)
	case x.F32 != nil:
		squares(byRow, byColumn, x.F32, x.Stride)
	default:
		squares(byRow, byColumn, x.F64, x.Stride)
	}
}

func squares[T float](byRow, byColumn []float64, x []T, stride int) {
	for i := range byRow {
		sum := 0.0
		for j, v := range x[i*stride:][:len(byColumn)] {
			square := float64(v) * float64(v)
			sum += square
			byColumn[j] += square
		}
		byRow[i] += sum
	}
}
