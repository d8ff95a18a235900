package kernel

// loops are the vector loops of one instruction set. Their strides are in
// bytes; package gen describes them.
type loops struct {
	name   string
	lanes  int    // float64s in a vector
	height int    // the most rows of a thin matrix that dots and mul take
	narrow *loops // the loops for rows that fill no more than half a vector

	dots, mul byType[productLoop]
	squares   byType[squaresLoop]
	residuals byType[residualsLoop]
	outer     func(height int, c *float64, cStride, cStep int, starts *int32, groups int, values *float64,
		i *int32, a *float64, aStride int, j *int32, b *float64, bStride, cols int)
	fibres func(c, v *float64, stride int, spans *int32, count int, values *float64, index *int32)

	neighbours func(height int, c *float64, cStride int, starts *int32, groups int, values *float64,
		index, next *int32, v *float64, vStride, cols int)

	listed
}

// listed are the loops over a list of cells, whose rows are whole strips of four.
type listed struct {
	sampled   func(n int, out *float64, i *int32, a *float64, j *int32, b *float64, stride int)
	exchange  func(n int, values *float64, i *int32, a, toA *float64, j *int32, b, toB *float64, stride int)
	transform func(n int, i *int32, c *float64, stride int, j *int32, a *float64, aStride, terms int, m *float64)
	bursts    func(n int, rates, counts *float64, scale float64)
}

// byType holds a loop for float64 cells and one for float32 cells.
type byType[F any] [2]F

type productLoop func(height int, c *float64, cStride int, a *float64, aStride, aStep int, x *byte, xStride, rows, cols, ahead int)

type residualsLoop func(height int, out *float64, outStride int, x *byte, xStride, rows, cols, ahead int,
	a *float64, aStride, terms int, b *float64, bStride int, inverseWidth float64)

type squaresLoop func(byRow, byColumn *float64, x *byte, xStride, rows, cols, ahead int)

// vector is the widest set of loops that the processor runs; nil for plain Go.
var vector = widest()

// Name names the instruction set in use.
func Name() string {
	if vector == nil {
		return "plain Go"
	}
	return vector.name
}

// forWidth returns the loops that waste the least on rows of n float64s.
func (l *loops) forWidth(n int) *loops {
	if l.narrow != nil && n <= l.narrow.lanes {
		return l.narrow
	}
	return l
}

// evenly returns the size of the fewest equal parts of n that are at most limit.
func evenly(n, limit int) int {
	parts := (n + limit - 1) / limit
	return (n + parts - 1) / parts
}
