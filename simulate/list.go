package simulate

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/pieces"
	"github.com/tenmix/tenmix/tensor"
)

// A list is a sequence of cells, in parts that can be drawn independently.
type list struct {
	parts int
	// partBytes, if set, is about the length of a part's rows. It spares a long part from being copied as it grows.
	partBytes int
	// draw emits the cells of one part. It may reuse the index.
	draw func(part int, emit func(at []int, value float64))
}

// tensor gathers the list. Cells that it leaves out are zero.
func (l list) tensor(ctx context.Context, modes []tensor.Mode) (*tensor.Tensor, error) {
	all := tensor.Cells{Index: make([][]int32, len(modes))}
	err := parallel.Ordered(ctx, l.parts, func(own *tensor.Cells, part int) {
		*own = tensor.Cells{Index: make([][]int32, len(modes))}
		l.draw(part, func(at []int, value float64) {
			for k, i := range at {
				own.Index[k] = append(own.Index[k], int32(i))
			}
			own.Values = append(own.Values, value)
		})
	}, func(own *tensor.Cells, _ int) {
		for k, index := range own.Index {
			all.Index[k] = append(all.Index[k], index...)
		}
		all.Values = append(all.Values, own.Values...)
	})
	if err != nil {
		return nil, err
	}
	return tensor.FromCells(ctx, modes, all)
}

// writeCSV writes a header, and a row for each cell.
func (l list) writeCSV(ctx context.Context, w io.Writer, columns []string) error {
	return pieces.Write(ctx, w, []byte(strings.Join(columns, ",")+"\n"), l.parts, func(text []byte, part int) []byte {
		text = slices.Grow(text, l.partBytes)
		l.draw(part, func(at []int, value float64) {
			for _, i := range at {
				text = append(strconv.AppendInt(text, int64(i), 10), ',')
			}
			if 0 < value && value < 1e6 && value == math.Trunc(value) { // the same digits, sooner
				text = strconv.AppendInt(text, int64(value), 10)
			} else {
				text = strconv.AppendFloat(text, value, 'g', -1, 64)
			}
			text = append(text, '\n')
		})
		return text
	})
}
