// Package signature lists the parameters of the vector loops, which all
// instruction sets share. Strides and distances ahead are in bytes.
package signature

// The parameters of each loop.
const (
	Product   = "height int, c *float64, cStride int, a *float64, aStride, aStep int, x *byte, xStride, rows, cols, ahead int"
	Squares   = "byRow, byColumn *float64, x *byte, xStride, rows, cols, ahead int"
	Residuals = "height int, out *float64, outStride int, x *byte, xStride, rows, cols, ahead int, " +
		"a *float64, aStride, terms int, b *float64, bStride int, inverseWidth float64"
	Outer = "height int, c *float64, cStride, cStep int, starts *int32, groups int, values *float64, " +
		"i *int32, a *float64, aStride int, j *int32, b *float64, bStride, cols int"
	Fibres     = "c, v *float64, stride int, spans *int32, count int, values *float64, index *int32"
	Neighbours = "height int, c *float64, cStride int, starts *int32, groups int, values *float64, " +
		"index, next *int32, v *float64, vStride, cols int"

	Sampled   = "n int, out *float64, i *int32, a *float64, j *int32, b *float64, stride int"
	Exchange  = "n int, values *float64, i *int32, a, toA *float64, j *int32, b, toB *float64, stride int"
	Transform = "n int, i *int32, c *float64, stride int, j *int32, a *float64, aStride, terms int, m *float64"
	Bursts    = "n int, rates, counts *float64, scale float64"
)

// The logarithm in the bursts loop. It writes y as m 2^e with m within a factor
// of sqrt 2 of 1, and sums the series of log m in u = (m-1)/(m+1).
const (
	RootHalfBits = 0x3fe6a09e667f3bcd
	// ExponentBits are those of 2^52, whose last bits hold a whole number exactly.
	ExponentBits = 0x4330000000000000
)

// LogSeries holds the coefficients of that series, over u, in falling powers of u^2. The next term is under 1e-9.
var LogSeries = [...]float64{2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2}

// The bits of the height that picks a version of the residual loop.
const (
	PseudoHuber = 1 << iota
	Square
	Presence
)

// OuterHeight is how many columns of the first factor the outer loop takes at once.
const OuterHeight = 8

// A Float is a type of cell. Each dense loop has a version for each.
type Float struct {
	Name string
	Size int
}

// The types of cell.
var (
	F64 = Float{"F64", 8}
	F32 = Float{"F32", 4}
)
