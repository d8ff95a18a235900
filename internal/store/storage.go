package store

import (
	"context"
	"errors"
	"iter"

	"github.com/tenmix/tenmix/internal/comm"
)

// storage is the cells of a tensor, and all that depends on how they are kept.
type storage interface {
	Passes
	projectorIn(w *Workspace) Projector
	view(ctx context.Context, v View) Passes

	extents() []int // by mode
	count() int
	absent() Absent
	rounding() float64
	// division returns the processes that share the cells and the mode along which they do, or nil.
	division() (comm.Communicator, int)
	// held counts the cells in this process's memory.
	held() int
	// err returns a failure to read cells where there was no way to return it.
	err() error

	at(index []int) float64
	stored() iter.Seq2[[]int, float64]
	// tally counts this process's cells.
	tally(ctx context.Context) (tally, error)
	layers(ctx context.Context, g *layering) (LayerReader, error)
	// asSlabs serves the cells of an array, and asList those of a list. Each returns nil for the other kind.
	asSlabs() *slabs
	asList() *ordering

	rewrite(ctx context.Context, k int, f func(int, float64) float64) (storage, error)
	withDiagonal(ctx context.Context, k, m int, v float64) (storage, error)
}

// defaults answer for a storage that one process holds, and that cannot fail.
type defaults struct{}

func (defaults) division() (comm.Communicator, int) { return nil, 0 }
func (defaults) err() error                         { return nil }
func (defaults) asSlabs() *slabs                    { return nil }
func (defaults) asList() *ordering                  { return nil }

func (defaults) withDiagonal(context.Context, int, int, float64) (storage, error) {
	return nil, errors.New("only an array in memory has a diagonal to replace")
}
