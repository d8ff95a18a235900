// Package store holds the cells of a tensor, dense, sparse, streamed or
// distributed, and makes passes over them.
//
// A pass is a sum over cells with a small result. Estimators see data through
// passes alone, so each is written once for every kind of storage.
package store

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
)

// MaxOrder is the largest number of modes that a tensor may have.
const MaxOrder = 32

// A Mode is one axis of a tensor. Its nodes are known by their labels.
type Mode struct {
	Name   string
	Labels []string
}

// Numbered returns a mode whose n labels count up from first.
func Numbered(name string, n, first int) Mode {
	// The labels share one text, or a million of them would slow every collection.
	var text strings.Builder
	text.Grow(n * max(len(strconv.Itoa(first)), len(strconv.Itoa(first+n))))
	labels, digits := make([]string, n), make([]byte, 0, 20)
	for i := range labels {
		start := text.Len()
		text.Write(strconv.AppendInt(digits, int64(first+i), 10))
		labels[i] = text.String()[start:]
	}
	return Mode{Name: name, Labels: labels}
}

// Axes returns the modes of a plain array: mode1, mode2, ..., labelled from 0.
func Axes(shape ...int) []Mode {
	modes := make([]Mode, len(shape))
	for k, p := range shape {
		modes[k] = Numbered("mode"+strconv.Itoa(k+1), max(0, p), 0)
	}
	return modes
}

// A Tensor is a labelled array of order 2 or more. A NaN cell is missing.
// Nothing in tenmix writes to a tensor's cells, so fits may share one.
type Tensor struct {
	Modes []Mode
	// Nodes is empty, or holds in rising order the two modes that are the same
	// things, such as the ends of a network's edges. They have equal labels.
	Nodes []int
	// Directed says that the cells between the Nodes hold only as listed, even if no pair appears both ways.
	Directed bool
	// Halved says that each pair of Nodes holds both ways, and is stored only one way.
	Halved bool
	// Rescaling says how the input's values became the cells. A fit keeps it, and undoes it in its predictions.
	Rescaling Rescaling
	// Backing, if set, owns the memory of the cells: a mapped file, say.
	Backing io.Closer

	cells   storage
	journal *numbered // nil if passes are not kept
}

// Shape returns the number of nodes in each mode.
func (x *Tensor) Shape() []int { return shapeOf(x.Modes) }

// Stored yields the index and value of every stored cell, in no set order but
// that the cells of a fibre come in theirs. The index is reused from cell to cell.
func (x *Tensor) Stored() iter.Seq2[[]int, float64] { return x.cells.stored() }

// Count returns the number of stored cells.
func (x *Tensor) Count() int { return x.cells.count() }

// Size returns the number of cells, stored or not.
func (x *Tensor) Size() float64 { return dims.Volume(x.Shape()) }

// At returns the cell at the given node of each mode, which must exist.
func (x *Tensor) At(index ...int) float64 { return x.cells.at(index) }

// Empty reports whether x is nil, zero or closed.
func (x *Tensor) Empty() bool { return x == nil || x.cells == nil }

// Has reports whether there is a cell at the index.
func (x *Tensor) Has(index []int) bool { return !x.Empty() && dims.Within(index, x.cells.extents()) }

// Check fails if x was not built here, or its Modes or Nodes have since been set to what cannot be.
func (x *Tensor) Check() error {
	if x.Empty() {
		return errors.New("the tensor has no cells; read one with package tensorio, or build one with package tensor")
	}
	if shape := x.cells.extents(); !slices.Equal(shape, x.Shape()) {
		return fmt.Errorf("the tensor's Modes have %v labels, but its cells have the shape %v", x.Shape(), shape)
	}
	if n := x.Nodes; len(n) > 0 && (len(n) != 2 || n[0] < 0 || n[0] >= n[1] || n[1] >= len(x.Modes) || !slices.Equal(x.Modes[n[0]].Labels, x.Modes[n[1]].Labels)) {
		return fmt.Errorf("the tensor's Nodes, %v, are not two modes with the same labels", n)
	}
	return nil
}

// Absent says what the cells are that [Tensor.Stored] leaves out.
func (x *Tensor) Absent() Absent { return x.cells.absent() }

// A Mapping is a file whose memory holds a tensor's cells.
type Mapping interface {
	io.Closer
	// Err fails if the file is no longer as it was.
	Err() error
}

// RestOn makes a mapping the tensor's backing, and a change to it the tensor's [Tensor.Err].
func (x *Tensor) RestOn(m Mapping) { x.Backing, x.cells = m, mappedCells{x.cells, m} }

type mappedCells struct {
	storage
	file Mapping
}

func (m mappedCells) err() error { return m.file.Err() }

// Close releases the tensor's backing. The tensor must not be used afterwards.
func (x *Tensor) Close() error {
	backing := x.Backing
	if backing == nil {
		return nil
	}
	x.Backing, x.cells = nil, nil
	return backing.Close()
}

func shapeOf(modes []Mode) []int {
	shape := make([]int, len(modes))
	for k, mode := range modes {
		shape[k] = len(mode.Labels)
	}
	return shape
}

func product(sizes []int) int { return int(dims.Volume(sizes)) }

func checkModes(modes []Mode) error {
	if len(modes) < 2 {
		return errors.New("a tensor needs at least 2 modes")
	}
	if len(modes) > MaxOrder {
		return fmt.Errorf("%d modes exceed the limit of %d", len(modes), MaxOrder)
	}
	for _, mode := range modes {
		if n := len(mode.Labels); n == 0 || n > math.MaxInt32 {
			return fmt.Errorf("mode %q has %d nodes; it needs from 1 to %d", mode.Name, n, math.MaxInt32)
		}
	}
	return nil
}

// Division returns the processes that hold the tensor and the mode along which it
// is divided. They are nil if this process has it all.
func (x *Tensor) Division() (c comm.Communicator, mode int) { return x.cells.division() }

// Held returns the number of stored cells that this process has at hand: those
// of its share, or none if they are streamed.
func (x *Tensor) Held() int { return x.cells.held() }

// Err returns the error, if any, with which a stream's source has failed
// [Tensor.At] or cut [Tensor.Stored] short, or says that a mapped file has changed.
func (x *Tensor) Err() error { return x.cells.err() }

// Names returns the names of the modes.
func (x *Tensor) Names() []string {
	names := make([]string, len(x.Modes))
	for k, mode := range x.Modes {
		names[k] = mode.Name
	}
	return names
}

// Places returns the place of each label among the known ones, or -1.
func Places(known, labels []string) []int {
	after, places := make(map[string]int, len(known)), make([]int, len(labels))
	for i, label := range known {
		after[label] = i + 1
	}
	for i, label := range labels {
		places[i] = after[label] - 1
	}
	return places
}
