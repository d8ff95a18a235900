package store

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Passes are the sums over cells that estimators are made of. A [Tensor] has
// them, and so have its views, whose cells are computed on the way and never stored.
type Passes interface {
	// Squares returns the sum of squares of each node's slice, by mode and node.
	Squares(ctx context.Context) ([][]float64, error)
	// Gram returns the Gram operator, given the squares.
	Gram(squares [][]float64) Gram
	Projector() Projector
}

// Squares returns the sum of squares of each node's slice, by mode and node.
func (x *Tensor) Squares(ctx context.Context) ([][]float64, error) {
	return x.noted(x.cells, nil).Squares(ctx)
}

// A Gram applies the hollow Gram matrix of every mode in one pass: M M' with its
// diagonal set to 0, where M is the mode's unfolding. The matrix is never formed.
// Each row of blocks[k] is a vector over mode k; a nil block leaves its mode out.
type Gram func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error)

// Gram returns the tensor's Gram operator, given its [Tensor.Squares].
func (x *Tensor) Gram(squares [][]float64) Gram { return x.noted(x.cells, nil).Gram(squares) }

// A Projector contracts every mode but k with its factor, a matrix with a row
// for each node. The result has a row for each node of mode k, and a column for
// each combination of the other factors' columns, the last mode running fastest.
//
// Calls for the modes in turn share their passes, so a factor that changes must
// be a new matrix. A Projector serves one goroutine.
type Projector func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error)

// Projector returns a projector of the tensor.
func (x *Tensor) Projector() Projector { return x.noted(x.cells, nil).Projector() }

// ProjectorIn is [Tensor.Projector] in a workspace, whose last user must not be used again.
func (x *Tensor) ProjectorIn(w *Workspace) Projector {
	return x.recorded(x.cells.projectorIn(w))
}

// Work is cut into tasks by its size alone, so that sums come out the same on
// any number of threads.
const (
	maxTasks  = 64
	taskCells = 32 << 10 // the least work that is worth a task
)

// countTasks returns how many tasks should share the given work, if each has
// its own partial result of the given size.
func countTasks(work, partial int) int {
	return max(1, min(maxTasks, work/max(taskCells, 16*partial)))
}

// sumTasks adds to total what each task adds to its own, zeroed, partial result.
func sumTasks[S any](ctx context.Context, total []float64, tasks int, task func(scratch *S, partial []float64, i int)) error {
	if tasks == 1 {
		task(new(S), total, 0)
		return ctx.Err()
	}
	type worker struct {
		scratch S
		partial kernel.Matrix
	}
	return parallel.Ordered(ctx, tasks,
		func(w *worker, i int) {
			w.partial.Reset(1, len(total))
			task(&w.scratch, w.partial.Data, i)
		},
		func(w *worker, _ int) { floats.Add(total, w.partial.Data) })
}

// Each projects for each of some modes in turn.
func (project Projector) Each(ctx context.Context, factors []*mat.Dense, modes []int) ([]kernel.Matrix, error) {
	ys := make([]kernel.Matrix, len(modes))
	for i, k := range modes {
		y, err := project(ctx, factors, k)
		if err != nil {
			return nil, err
		}
		ys[i] = kernel.From(y)
	}
	return ys, nil
}
