package tenmix

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// hollowStart is the paper's start: the leading eigenvectors of each M M' with
// its diagonal set to 0, which removes the bias of unequal noise. The sweeps
// finish the job, so it need only be rough, and the first mode needs none.
func (p *problem) hollowStart(ctx context.Context) (*tucker, error) {
	const tolerance, maxPasses = 0.05, 20
	solvers := make([]*linalg.Solver, len(p.ranks))
	for k := 1; k < len(solvers); k++ {
		solvers[k] = p.newSolver(k, tolerance, maxPasses)
	}
	return p.solveGrams(ctx, solvers, false)
}

// hosvd returns the leading singular vectors of each unfolding, and their core.
func (p *problem) hosvd(ctx context.Context) (*tucker, error) {
	solvers := make([]*linalg.Solver, len(p.ranks))
	for k := range solvers {
		// A residual bounds an angle only once it is divided by the spectrum's gap.
		solvers[k] = p.newSolver(k, p.Tolerance/100, 3*p.MaxSweeps)
	}
	t, err := p.solveGrams(ctx, solvers, true)
	if err != nil {
		return nil, err
	}
	if t.core, err = coreOf(ctx, p.x, t.loadings); err != nil {
		return nil, err
	}
	return t, t.spectraFromCore(ctx)
}

func (p *problem) newSolver(k int, tolerance float64, maxSteps int) *linalg.Solver {
	return linalg.NewSolver(linalg.Eigenproblem{
		Size: len(p.squares[k]), Count: p.ranks[k], Tolerance: tolerance, MaxSteps: maxSteps, Seed: p.Seed,
	})
}

// solveGrams runs each mode's solver on its Gram matrix, all on the same passes.
func (p *problem) solveGrams(ctx context.Context, solvers []*linalg.Solver, withDiagonal bool) (*tucker, error) {
	gram := p.x.Gram(p.squares)
	for pass := 1; ; pass++ {
		blocks, open := make([]*mat.Dense, len(solvers)), false
		for k, s := range solvers {
			if s != nil && !s.Done() {
				blocks[k], open = s.Block().Dense(), true
			}
		}
		if !open {
			break
		}
		p.Progress(fmt.Sprintf("finding leading directions, pass %d", pass))
		images, err := gram(ctx, blocks)
		if err != nil {
			return nil, err
		}
		for k, image := range images {
			if image == nil {
				continue
			}
			if withDiagonal {
				image.Apply(func(j, i int, v float64) float64 { return v + p.squares[k][i]*blocks[k].At(j, i) }, image)
			}
			solvers[k].Step(kernel.From(image))
		}
	}

	t := newTucker(len(solvers))
	t.converged = true
	for k, s := range solvers {
		if s != nil {
			linalg.FixSigns(s.Vectors)
			t.loadings[k], t.converged = s.Vectors.Transposed().Dense(), t.converged && s.Converged
		}
	}
	return t, nil
}
