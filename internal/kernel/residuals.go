package kernel

import (
	"math"
	"unsafe"
)

// A Loss says what becomes of a residual e. A NaN always becomes 0.
type Loss struct {
	// Width, if not 0, takes e to the pseudo-Huber score e / sqrt(1 + (e/Width)^2).
	Width float64
	// Square squares the outcome.
	Square bool
	// Presence makes every residual 1.
	Presence bool
}

// Of returns what becomes of the residual e.
func (l Loss) Of(e float64) float64 {
	switch {
	case math.IsNaN(e):
		return 0
	case l.Presence:
		return 1
	case l.Width != 0:
		e /= math.Sqrt(1 + (e/l.Width)*(e/l.Width))
	}
	if l.Square {
		return e * e
	}
	return e
}

// version picks among the assembly's loops.
func (l Loss) version() (bits int) {
	if l.Presence {
		return 4
	}
	if l.Width != 0 {
		bits |= 1
	}
	if l.Square {
		bits |= 2
	}
	return bits
}

// Residuals sets out to the loss of x - a b.
func Residuals(out Matrix, x Tile, a, b Matrix, loss Loss) {
	out.fits(x.Rows, x.Cols)
	a.fits(x.Rows, b.Rows)
	b.fits(b.Rows, x.Cols)
	switch {
	case x.Rows == 0 || x.Cols == 0:
	case vector != nil:
		first, size, kind := x.raw()
		ahead := 2 * nearAhead
		if x.Rows > 1 {
			ahead = max(ahead, 4*x.Stride*size)
		}
		vector.residuals[kind](loss.version(), &out.Data[0], 8*out.Stride, (*byte)(first), x.Stride*size, x.Rows, x.Cols, ahead,
			unsafe.SliceData(a.Data), 8*a.Stride, b.Rows, unsafe.SliceData(b.Data), 8*b.Stride, 1/loss.Width)
	default:
		for i := range x.Rows {
			row := out.Row(i)
			for j := range row {
				row[j] = -x.At(i*x.Stride + j)
			}
		}
		Mul(out, a, b.Tile())
		for i := range x.Rows {
			row := out.Row(i)
			for j, v := range row {
				row[j] = loss.Of(-v)
			}
		}
	}
}
