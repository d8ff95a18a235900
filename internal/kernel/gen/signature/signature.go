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
)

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
