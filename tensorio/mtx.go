package tensorio

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/table"
)

const matrixMarket = "%%MatrixMarket"

// readMatrixMarket reads a matrix of real numbers in either of the format's layouts.
func (r *reader) readMatrixMarket(ctx context.Context, in *input) (*listing, error) {
	start, _ := in.Peek(200) // or as much as there is
	line, _, _ := strings.Cut(strings.ToLower(string(start)), "\n")
	banner := strings.Fields(line)
	if len(banner) < 5 || banner[1] != "matrix" {
		return nil, errors.New("the first line is not a Matrix Market banner, such as " + matrixMarket + " matrix coordinate real general")
	}
	layout, field, symmetry := banner[2], banner[3], banner[4]
	mirror, known := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[symmetry]
	if !known || field == "complex" || layout != "coordinate" && layout != "array" {
		return nil, fmt.Errorf("tenmix does not read Matrix Market's %s %s %s", layout, field, symmetry)
	}
	text, err := r.openText(in, delimited.Dialect{Separator: delimited.Spaces, Comments: "%"})
	if err != nil {
		return nil, err
	}
	if len(text.Head()) == 0 {
		return nil, errNoRows
	}
	sizeLine := &text.Head()[0]
	sizes, err := wholeNumbers(sizeLine)
	if err != nil {
		return nil, err
	}
	var l *listing
	switch {
	case len(sizes) >= 2 && mirror != 0 && sizes[0] != sizes[1]:
		err = sizeLine.Errorf("a %s matrix must be square", symmetry)
	case layout == "coordinate" && len(sizes) == 3:
		l, err = r.readIndexed(ctx, text, indexed{first: sizeLine.Line + 1, order: 2, shape: sizes[:2], cells: sizes[2], pattern: field == "pattern"})
	case layout == "array" && len(sizes) == 2:
		l, err = r.readColumns(ctx, text, sizeLine.Line+1, sizes, mirror)
	default:
		err = sizeLine.Errorf("this line must give the rows, the columns and, for coordinates, the number of entries")
	}
	if err != nil {
		return nil, err
	}
	l.modes[0].Name, l.modes[1].Name = rowMode, columnMode
	if mirror != 0 {
		l.reflect(ctx, mirror)
	}
	return l, nil
}

// readColumns reads the values of a matrix column by column. One that has a
// mirror starts each column at the diagonal, or below it if it is skew.
func (r *reader) readColumns(ctx context.Context, text *table.Text, line int, shape []int, mirror float64) (*listing, error) {
	listed, err := r.collect(ctx, text, r.numbersIn(line, nil))
	if err != nil {
		return nil, err
	}
	want, n := dims.Volume(shape), len(listed.cells.Values)
	if mirror != 0 {
		want = (want + mirror*float64(shape[0])) / 2
	}
	if float64(n) != want {
		return nil, fmt.Errorf("the header promises %.0f values, and the file has %d; is it cut short?", want, n)
	}
	l, err := r.arrayListing(shape, 1)
	if err != nil {
		return nil, err
	}
	rows, columns := make([]int32, 0, n), make([]int32, 0, n)
	for j := range int32(shape[1]) {
		top := map[float64]int32{0: 0, 1: j, -1: j + 1}[mirror]
		for i := top; i < int32(shape[0]); i++ {
			rows, columns = append(rows, i), append(columns, j)
		}
	}
	l.cells.Index, l.cells.Values = [][]int32{rows, columns}, listed.cells.Values
	return l, nil
}

// reflect lists the other triangle of a matrix: this one's values, times a sign.
func (l *listing) reflect(ctx context.Context, sign float64) {
	n := len(l.cells.Values)
	l.addMirrors(ctx, []int{0, 1}, func(cell int) bool { return l.cells.Index[0][cell] != l.cells.Index[1][cell] })
	for cell := range l.cells.Values[n:] {
		l.cells.Values[n+cell] *= sign
	}
}
