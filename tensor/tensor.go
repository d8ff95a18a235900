// Package tensor holds labelled tensors, dense and sparse.
//
// Build one with [FromArray] or [FromCells], or read one with package tensorio.
package tensor

import (
	"cmp"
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
//		// Directed says that the cells between the Nodes hold only as listed.
//		Directed bool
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
func (x *Tensor) At(index ...int) (v float64) {
	if !x.inner().Has(index) {
		return math.NaN()
	}
	v = math.NaN()
	x.whileMapped(func() { v = x.inner().At(index...) })
	return v
}

// whileMapped ends a read early if the tensor's file has been cut short under it.
func (x *Tensor) whileMapped(read func()) {
	if x.Backing != nil {
		defer parallel.CatchFaults()()
		defer func() {
			if v := recover(); v != nil {
				if err, _ := v.(error); !parallel.IsFault(err) || x.Err() == nil {
					panic(v)
				}
			}
		}()
	}
	read()
}

// Stored yields the index and value of every stored cell, in no set order but
// that the cells of a fibre come in theirs. The index is reused from cell to cell.
func (x *Tensor) Stored() iter.Seq2[[]int, float64] {
	if x.inner().Empty() {
		return func(func([]int, float64) bool) {}
	}
	return func(yield func([]int, float64) bool) { x.whileMapped(func() { x.inner().Stored()(yield) }) }
}

// Absent says what the cells are that [Tensor.Stored] leaves out.
func (x *Tensor) Absent() Absent {
	if x.inner().Empty() {
		return Missing
	}
	return x.inner().Absent()
}

// Err fails if the file that holds the cells has changed, or could not be read. What
// [Tensor.At] and [Tensor.Stored] have given is then not to be trusted.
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
func (x *Tensor) Census(ctx context.Context) (census Census, err error) {
	err = x.pass(func() (err error) {
		census, err = x.inner().Census(ctx)
		return err
	})
	return census, err
}

// pass does work on all the cells. A file that failed explains whatever followed.
func (x *Tensor) pass(work func() error) (err error) {
	if err := x.inner().Check(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(x.Err(), err) }()
	defer parallel.Recover(&err)
	defer parallel.CatchFaults()()
	return work()
}

// Close releases the file, if any, that holds the cells.
func (x *Tensor) Close() error {
	if x == nil {
		return nil
	}
	return x.inner().Close()
}
