package simulate

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/pieces"
)

// Precision is the type of an array's cells, in bytes.
type Precision int

// The precisions of an array.
const (
	Float32 Precision = 4
	Float64 Precision = 8
)

// WriteNPY streams the data as a NumPy array.
func (m *Model) WriteNPY(ctx context.Context, w io.Writer, precision Precision) error {
	if m.Design.Cells > 0 {
		return errSparse
	}
	if precision != Float32 && precision != Float64 {
		return fmt.Errorf("a cell takes 4 or 8 bytes, not %d", precision)
	}
	return pieces.Write(ctx, w, npyHeader(m.Design.Shape, precision), m.batches(), func(dst []byte, b int) []byte {
		for _, v := range m.drawBatch(b) {
			if precision == Float32 {
				dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(v)))
			} else {
				dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
			}
		}
		return dst
	})
}

// npyHeader is that of format 1.0, padded so that the cells start at a multiple of 64 bytes.
func npyHeader(shape []int, precision Precision) []byte {
	const magic = "\x93NUMPY\x01\x00"
	sizes := make([]string, len(shape))
	for k, p := range shape {
		sizes[k] = strconv.Itoa(p)
	}
	text := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%s), }", precision, strings.Join(sizes, ", "))
	text += strings.Repeat(" ", 63-(len(magic)+2+len(text))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}

// WriteCSV streams the data as a table with the columns mode1, mode2, ... and
// value. Nodes count from 0, and a missing cell is NaN. Sparse counts list no zeros.
func (m *Model) WriteCSV(ctx context.Context, w io.Writer) error {
	var columns []string
	for k := range m.Design.Shape {
		columns = append(columns, "mode"+strconv.Itoa(k+1))
	}
	cells := m.everyCell()
	if m.Design.Cells > 0 {
		cells = m.counts()
	}
	return cells.writeCSV(ctx, w, append(columns, "value"))
}

func (m *Model) everyCell() list {
	return list{parts: m.batches(), draw: func(b int, emit func([]int, float64)) {
		at := locate(b*batch, m.Design.Shape)
		for _, v := range m.drawBatch(b) {
			emit(at, v)
			dims.Advance(at, m.Design.Shape)
		}
	}}
}

func (m *Model) drawBatch(b int) []float64 {
	values := make([]float64, m.batchSize(b))
	m.fill(values, b*batch)
	return values
}
