package tensor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// Float is the type of a dense tensor's cells. Sums are float64 either way.
type Float = store.Float

// Layout is the order of an array's cells in memory.
type Layout = store.Layout

// The layouts of an array.
const (
	RowMajor    = store.RowMajor    // the last index runs fastest, as in C and NumPy
	ColumnMajor = store.ColumnMajor // the first index runs fastest, as in R and Fortran
)

// FromArray wraps values as a tensor, without copying them.
func FromArray[T Float](modes []Mode, values []T, layout Layout) (*Tensor, error) {
	return build(modes, func() (*store.Tensor, error) { return store.FromArray(modes, values, layout) })
}

// Absent says what a cell is when it is not listed.
type Absent = store.Absent

// The readings of a cell that is not listed.
const (
	Zero    = store.Zero
	Missing = store.Missing
)

// Cells lists cells by their coordinates: cell c is at node Index[k][c] of each mode k.
type Cells struct {
	Index  [][]int32
	Values []float64
	Absent Absent
}

// Add lists one more cell. An index that does not suit the tensor is an error when that is built.
func (c *Cells) Add(index []int, v float64) {
	for len(c.Index) < len(index) {
		c.Index = append(c.Index, nil)
	}
	c.Values = append(c.Values, v)
	for k, i := range index {
		c.Index[k] = append(c.Index[k], int32(min(max(i, math.MinInt32), math.MaxInt32)))
	}
}

// FromCells builds a tensor from a list of its cells, which it takes over.
// Cells listed more than once add up. The tensor is dense only if that takes
// less memory than the list would.
func FromCells(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	return build(modes, func() (*store.Tensor, error) { return store.FromCells(ctx, modes, store.Cells(cells)) })
}

// Sparse is [FromCells] with sparse storage, however full the tensor is.
func Sparse(ctx context.Context, modes []Mode, cells Cells) (*Tensor, error) {
	return build(modes, func() (*store.Tensor, error) { return store.Sparse(ctx, modes, store.Cells(cells)) })
}

func build(modes []Mode, from func() (*store.Tensor, error)) (_ *Tensor, err error) {
	defer parallel.Recover(&err)
	for _, mode := range modes {
		if label, found := repeated(mode.Labels); found {
			return nil, fmt.Errorf("mode %q has the label %q twice", mode.Name, label)
		}
	}
	x, err := from()
	return (*Tensor)(x), err
}

// repeated needs no memory for labels that count up, as those of a long mode mostly do.
func repeated(labels []string) (label string, found bool) {
	rising := true
	for i := 1; rising && i < len(labels); i++ {
		rising = cmp.Or(len(labels[i-1])-len(labels[i]), strings.Compare(labels[i-1], labels[i])) < 0
	}
	if rising {
		return "", false
	}
	seen := make(map[string]bool, len(labels))
	for _, label := range labels {
		if seen[label] {
			return label, true
		}
		seen[label] = true
	}
	return "", false
}
