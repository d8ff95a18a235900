package tucker

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/store"
)

// NewSolvers returns an eigensolver for each set.
func (sw *Sweeper) NewSolvers(ctx context.Context, ranks []int, tolerance float64, maxSteps int) []*linalg.Solver {
	var solvers []*linalg.Solver
	for _, set := range sw.Sets {
		solvers = append(solvers, linalg.NewSolver(ctx, linalg.Eigenproblem{
			Size: len(set.Labels), Count: ranks[set.Modes[0]], Tolerance: tolerance, MaxSteps: maxSteps, Seed: sw.Seed,
		}))
	}
	return solvers
}

// SolveGrams runs each set's solver on its Gram matrix, all on the same passes.
func (sw *Sweeper) SolveGrams(ctx context.Context, gram store.Gram, solvers []*linalg.Solver, withDiagonal bool) (*Fit, error) {
	open := func(s *linalg.Solver) bool { return s != nil && !s.Done() }
	for pass := 1; slices.ContainsFunc(solvers, open); pass++ {
		sw.Progress(fmt.Sprintf("finding leading directions, pass %d", pass))
		blocks := make([]*mat.Dense, len(sw.X.Modes))
		for s, solver := range solvers {
			for _, k := range sw.Sets[s].Modes {
				if open(solver) {
					blocks[k] = solver.Block().Dense()
				}
			}
		}
		images, err := gram(ctx, blocks)
		if err != nil {
			return nil, err
		}
		for s, solver := range solvers {
			if open(solver) {
				solver.Step(ctx, gramImage(&sw.Sets[s], images, solver.Block(), withDiagonal))
			}
		}
	}

	t := New(sw.Data)
	t.Converged = true
	for s, solver := range solvers {
		if solver != nil {
			linalg.FixSigns(solver.Vectors)
			t.Set(&sw.Sets[s], solver.Vectors.Transposed())
			t.Converged = t.Converged && solver.Converged
		}
	}
	return t, nil
}

// gramImage adds up the images of a block under the set's modes.
func gramImage(s *observed.NodeSet, images []*mat.Dense, block kernel.Matrix, withDiagonal bool) kernel.Matrix {
	image := kernel.NewMatrix(block.Rows, block.Cols)
	for j := range block.Rows {
		if withDiagonal {
			floats.MulTo(image.Row(j), s.Squares, block.Row(j))
		}
		for _, k := range s.Modes {
			floats.Add(image.Row(j), images[k].RawRowView(j))
		}
	}
	return image
}
