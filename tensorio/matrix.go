package tensorio

import (
	"context"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/table"
)

// The modes of a matrix.
const (
	rowMode    = "row"
	columnMode = "column"
)

// readMatrix reads a matrix as a wide table: the names of its rows, or else
// their numbers, are one mode, and its columns are the other.
func (r *reader) readMatrix(ctx context.Context, t table.Table) (*listing, error) {
	g, err := r.findGrid(t, judgeMatrixHeader)
	if err != nil {
		return nil, err
	}
	first := 0
	for first < g.width-1 && delimited.Extent(g.column(first)) == 0 && (g.header == nil || g.header[first] == "") {
		first++ // a sheet's margin
	}
	p := newPlan(g)
	p.modes, p.across = []modePlan{{name: rowMode}}, columnMode
	if frame, ok := t.(*table.Parquet); ok && frame.Indexed || g.namesRows(first) {
		p.modes[0].columns = []int{first}
		first++
	}
	for c := first; c < g.width; c++ {
		p.values = append(p.values, c)
	}
	if len(p.values) == 0 {
		return nil, message.Errorf("the matrix has no column of numbers; check {separator}")
	}
	if err := r.setStyle(p, g); err != nil {
		return nil, err
	}
	l, err := r.collect(ctx, t, p)
	if err != nil {
		return nil, err
	}
	l.kind, l.value = fromMatrix, ""
	if g.header == nil {
		l.modes[1] = store.Numbered(columnMode, len(p.values), 1)
	}
	r.note("matrix-names", "matrices have %s and %s", namesOrNot(rowMode, p.modes[0].columns != nil), namesOrNot(columnMode, g.header != nil))
	return l, r.matchAxes(l)
}

func namesOrNot(axis string, has bool) string {
	if has {
		return axis + " names"
	}
	return "no " + axis + " names"
}

// matchAxes pairs a matrix's rows and columns, if they are to be the same
// things, while it is still known in which order the file had them.
func (r *reader) matchAxes(l *listing) error {
	rows, columns := &l.modes[0], l.modes[1].Labels
	if len(l.cells.Values) != len(rows.Labels)*len(columns) || !distinct(columns) {
		return message.Errorf("two rows or two columns of the matrix have the same name; if it has no names, give {header=no}")
	}
	if len(r.Nodes) == 0 && r.Direction == "" && !r.Network && !r.Diagonal.replaced() {
		return nil
	}
	inFile, index := make([]string, len(rows.Labels)), l.cells.Index[0]
	for cell, i := range index {
		row := cell / len(columns)
		inFile[row], index[cell] = rows.Labels[i], int32(row)
	}
	rows.Labels = inFile
	if len(columns) == len(inFile) && countShared(inFile, columns) < len(columns) {
		r.note("matched-by-position", "rows and columns have different names, and are matched by position")
	}
	return l.pairUp([]int{0, 1})
}
