// Package tensor holds labelled tensors, dense and sparse.
//
// Build one with [FromArray] or [FromCells], or read one with package tensorio.
package tensor

import (
	"context"
	"iter"
	"math"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
)

// MaxOrder is the largest number of modes that a tensor may have.
const MaxOrder = store.MaxOrder

// A Mode is one axis of a tensor. Its nodes are known by their labels.
//
//	struct {
//		Name   string
//		Labels []string
//	}
type Mode = store.Mode

// Numbered returns a mode whose n labels count up from first.
func Numbered(name string, n, first int) Mode { return store.Numbered(name, max(0, n), first) }

// Axes returns the modes of a plain array: mode1, mode2, ..., labelled from 0.
func Axes(shape ...int) []Mode { return store.Axes(shape...) }

// A Tensor is a labelled array of order 2 or more. A NaN cell is missing.
// Nothing in tenmix writes to a tensor's cells, so fits may share one.
//
//	struct {
//		Modes []Mode
//		// Nodes is empty, or holds in rising order the two modes that are the same
//		// things, such as the ends of a network's edges. They have equal labels.
//		Nodes []int
//	}
//
// A tensor that is nil, zero or closed has no cells.
type Tensor store.Tensor

func (x *Tensor) inner() *store.Tensor { return (*store.Tensor)(x) }

// Shape returns the number of nodes in each mode.
func (x *Tensor) Shape() []int {
	if x == nil {
		return nil
	}
	return x.inner().Shape()
}

// Size returns the number of cells, stored or not.
func (x *Tensor) Size() float64 {
	if x.inner().Empty() {
		return 0
	}
	return x.inner().Size()
}

// Count returns the number of stored cells.
func (x *Tensor) Count() int {
	if x.inner().Empty() {
		return 0
	}
	return x.inner().Count()
}

// At returns the cell at the given node of each mode. It is NaN if there is no such cell.
func (x *Tensor) At(index ...int) float64 {
	if !x.inner().Has(index) {
		return math.NaN()
	}
	return x.inner().At(index...)
}

// Stored yields the index and value of every stored cell, in no set order but
// that the cells of a fibre come in theirs. The index is reused from cell to cell.
func (x *Tensor) Stored() iter.Seq2[[]int, float64] {
	if x.inner().Empty() {
		return func(func([]int, float64) bool) {}
	}
	return x.inner().Stored()
}

// Absent says what the cells are that [Tensor.Stored] leaves out.
func (x *Tensor) Absent() Absent {
	if x.inner().Empty() {
		return Missing
	}
	return x.inner().Absent()
}

// Err returns the error, if any, with which a file that is too large for memory
// has failed [Tensor.At] or cut [Tensor.Stored] short.
func (x *Tensor) Err() error {
	if err := x.inner().Check(); err != nil {
		return err
	}
	return x.inner().Err()
}

// A Census counts a tensor's cells by kind.
//
//	struct {
//		Nonzero  int
//		Missing  float64
//		Sum      float64 // of the finite cells
//		Largest  float64 // the largest finite magnitude
//		Infinite []int   // the index of an infinite cell, or nil
//	}
type Census = store.Census

// Census counts the cells in one pass.
func (x *Tensor) Census(ctx context.Context) (_ Census, err error) {
	defer parallel.Recover(&err)
	if err := x.inner().Check(); err != nil {
		return Census{}, err
	}
	return x.inner().Census(ctx)
}

// Close releases the file, if any, that holds the cells.
func (x *Tensor) Close() error {
	if x == nil {
		return nil
	}
	return x.inner().Close()
}
