package tensorio

import (
	"context"
	"slices"
	"strconv"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// A listing is a tensor in the making: its modes, its cells as they were
// listed, and what their origin says about the cells that were not.
type listing struct {
	modes []store.Mode
	cells store.Cells
	array *store.Tensor     // in place of the cells, until those are needed
	comm  comm.Communicator // has the other cells, if any

	kind    kind
	columns []string // of the table
	leftOut []string // columns that tell apart the rows of one cell
	value   string
	counted bool
	adds    bool // the format says that the rows of one cell add up
	binned  bool
	unsized bool // an array whose shape is only that of its largest indices

	nodes     []int // none, or the two modes that are the same things
	direction Direction
	// oneWayLayers holds the labels, in the third mode, of the layers that stay
	// as listed in a network that is otherwise undirected.
	oneWayLayers map[string]bool
}

// The names that no column gives.
const (
	count        = "count"
	fileMode     = "file"
	variableMode = store.VariableMode
	nodeMode     = "node"
)

// countRows is count, even in a table that has a column of that name.
const countRows = "\x00count"

// weightColumn is the name of an edge's value.
const weightColumn = "weight"

// A kind is what a listing was read from.
type kind int

const (
	fromTable   kind = iota // its modes are columns
	fromMatrix              // its rows and columns have names, and it lists every cell
	fromNetwork             // its modes are the two ends of an edge, and its layer
	fromArray               // its axes are bare, and it leaves out the zeros
)

func newCells(order, n int) store.Cells {
	cells := store.Cells{Index: make([][]int32, order), Values: memory.Make[float64](n)}
	for k := range cells.Index {
		cells.Index[k] = memory.Make[int32](n)
	}
	return cells
}

func (l *listing) shape() []int {
	shape := make([]int, len(l.modes))
	for k, mode := range l.modes {
		shape[k] = len(mode.Labels)
	}
	return shape
}

func (l *listing) volume() float64 { return dims.Volume(l.shape()) }

func (l *listing) names() []string {
	names := make([]string, len(l.modes))
	for k, mode := range l.modes {
		names[k] = mode.Name
	}
	return names
}

// find returns the mode that an option names. In a table, a number is that of a column.
func (l *listing) find(ref string) (int, error) {
	names := l.names()
	if !slices.ContainsFunc(names, words.Named(ref)) {
		if len(l.nodes) > 0 && words.Named(ref)(nodeMode) {
			return l.nodes[0], nil
		}
		if c, err := strconv.Atoi(ref); err == nil && l.kind != fromMatrix && c >= 1 && c <= len(l.columns) {
			ref = l.columns[c-1]
		}
	}
	return words.LookUp(ref, names, "modes")
}

// twins returns mode k, and with it the mode that shares its labels.
func (l *listing) twins(k int) []int {
	if slices.Contains(l.nodes, k) {
		return l.nodes
	}
	return []int{k}
}

// place names a cell for a message.
func (l *listing) place(cell int) string {
	at := make([]int, len(l.modes))
	for k := range at {
		at[k] = int(l.cells.Index[k][cell])
	}
	return l.placeAt(at)
}

func (l *listing) placeAt(at []int) string { return store.Place(l.modes, at) }

// keep drops the cells that fail a test.
func (l *listing) keep(ctx context.Context, test func(cell int) bool) {
	failed := make([]bool, len(l.cells.Values))
	inBlocks(ctx, len(failed), func(from, to int) {
		for cell := from; cell < to; cell++ {
			failed[cell] = !test(cell)
		}
	})
	l.cells.Drop(ctx, failed)
}

// resize cuts the list to n cells, or adds cells for the caller to fill in.
func (l *listing) resize(ctx context.Context, n int) {
	for k, index := range l.cells.Index {
		l.cells.Index[k] = resized(ctx, index, n)
	}
	l.cells.Values = resized(ctx, l.cells.Values, n)
}

func resized[T int32 | float64](ctx context.Context, s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	longer := memory.Make[T](n)
	inBlocks(ctx, len(s), func(from, to int) { copy(longer[from:to], s[from:to]) })
	return longer
}

// mirrored returns the indices of the cells with two modes swapped.
func (l *listing) mirrored(modes []int) [][]int32 {
	index := slices.Clone(l.cells.Index)
	index[modes[0]], index[modes[1]] = index[modes[1]], index[modes[0]]
	return index
}

// addMirrors lists each cell that passes a test again, with two modes swapped.
func (l *listing) addMirrors(ctx context.Context, modes []int, test func(cell int) bool) {
	n := len(l.cells.Values)
	l.resize(ctx, 2*n)
	mirrored, failed := l.mirrored(modes), make([]bool, 2*n)
	inBlocks(ctx, n, func(from, to int) {
		for k, index := range l.cells.Index {
			copy(index[n+from:], mirrored[k][from:to])
		}
		copy(l.cells.Values[n+from:], l.cells.Values[from:to])
		for cell := from; cell < to; cell++ {
			failed[n+cell] = !test(cell)
		}
	})
	l.cells.Drop(ctx, failed)
}
