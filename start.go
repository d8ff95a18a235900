package tenmix

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/tensor"
)

// startOr returns the start that the options give, or else the method's own.
func (p *problem) startOr(ctx context.Context, own func() (*tucker, error)) (*tucker, error) {
	if p.Start == nil {
		return own()
	}
	t := p.newTucker()
	for s := range p.sets {
		set := &p.sets[s]
		m, r := p.Start.Mode(set.Name), p.ranks[set.modes[0]]
		if m == nil || m.Loadings == nil || m.Rank != r || !slices.Equal(m.Labels, set.Labels) {
			return nil, optionErrorf("the start has no loadings of rank %d for the nodes of mode %q", r, set.Name)
		}
		u, _, err := linalg.Leading(ctx, kernel.From(zeroBlanks(m.Loadings)), linalg.Subspace{Rank: r})
		if err != nil {
			return nil, err
		}
		t.set(set, u)
	}
	return t, t.fitCore(ctx, p.pseudo(nil, loss{}, nil))
}

// zeroBlanks returns a copy of m with 0 in the rows of nodes without data.
func zeroBlanks(m *mat.Dense) *mat.Dense {
	var filled mat.Dense
	filled.Apply(func(_, _ int, v float64) float64 { return kernel.Loss{}.Of(v) }, m)
	return &filled
}

// hollowPasses is the most that the paper's start makes.
const hollowPasses = 20

// hollowStart is the paper's start: the leading eigenvectors of each M M' with
// its diagonal set to 0, which removes the bias of unequal noise. The sweeps
// finish the job, so it need only be rough.
func (p *problem) hollowStart(ctx context.Context, maxPasses int, needsCore bool) (*tucker, error) {
	const tolerance = 0.05
	solvers := p.newSolvers(p.ranks, tolerance, maxPasses)
	needsCore = needsCore || p.gaps != nil
	if !needsCore && len(p.sets[0].modes) == 1 {
		solvers[0] = nil // the first update would overwrite it unread
	}
	t, err := p.solveGrams(ctx, p.filled.Gram(p.squares), solvers, false)
	if err != nil || !needsCore {
		return t, err
	}
	if p.gaps != nil {
		if err := p.undoRates(ctx, t); err != nil {
			return nil, err
		}
	}
	return t, t.fitCore(ctx, p.pseudo(nil, loss{}, nil))
}

// hosvd returns the leading singular vectors of each unfolding, and their core.
func (p *problem) hosvd(ctx context.Context) (*tucker, error) {
	if p.gaps != nil {
		return nil, errors.New("some cells are missing, and --method hosvd needs them all; choose auto or paper")
	}
	// A residual bounds an angle only once it is divided by the spectrum's gap.
	t, err := p.solveGrams(ctx, p.filled.Gram(p.squares), p.newSolvers(p.ranks, p.Tolerance/100, 2*p.MaxSweeps), true)
	if err != nil {
		return nil, err
	}
	return t, t.fitCore(ctx, p.x.ProjectorIn(&p.room))
}

func (p *problem) newSolvers(ranks []int, tolerance float64, maxSteps int) []*linalg.Solver {
	var solvers []*linalg.Solver
	for _, set := range p.sets {
		solvers = append(solvers, linalg.NewSolver(linalg.Eigenproblem{
			Size: len(set.Labels), Count: ranks[set.modes[0]], Tolerance: tolerance, MaxSteps: maxSteps, Seed: p.Seed,
		}))
	}
	return solvers
}

// solveGrams runs each set's solver on its Gram matrix, all on the same passes.
func (p *problem) solveGrams(ctx context.Context, gram tensor.Gram, solvers []*linalg.Solver, withDiagonal bool) (*tucker, error) {
	open := func(s *linalg.Solver) bool { return s != nil && !s.Done() }
	for pass := 1; slices.ContainsFunc(solvers, open); pass++ {
		p.Progress(fmt.Sprintf("finding leading directions, pass %d", pass))
		blocks := make([]*mat.Dense, len(p.x.Modes))
		for s, solver := range solvers {
			for _, k := range p.sets[s].modes {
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
				solver.Step(p.sets[s].gramImage(images, solver.Block(), withDiagonal))
			}
		}
	}

	t := p.newTucker()
	t.converged = true
	for s, solver := range solvers {
		if solver != nil {
			linalg.FixSigns(solver.Vectors)
			t.set(&p.sets[s], solver.Vectors.Transposed())
			t.converged = t.converged && solver.Converged
		}
	}
	return t, nil
}

// gramImage adds up the images of a block under the set's modes.
func (s *nodeSet) gramImage(images []*mat.Dense, block kernel.Matrix, withDiagonal bool) kernel.Matrix {
	image := kernel.NewMatrix(block.Rows, block.Cols)
	for j := range block.Rows {
		if withDiagonal {
			floats.MulTo(image.Row(j), s.squares, block.Row(j))
		}
		for _, k := range s.modes {
			floats.Add(image.Row(j), images[k].RawRowView(j))
		}
	}
	return image
}

// marginStart finds anchored loadings from the sums of the data over all but two
// modes, which carry signal well below the threshold of the paper's start.
//
// Such a sum is a contraction with anchors, so the margins are never formed:
// sweeps from random loadings, kept to the columns of each projection that have
// an anchor in all but one mode, are the power method on them.
func (p *problem) marginStart(ctx context.Context, ranks []int, project tensor.Projector) (*tucker, error) {
	const tolerance, maxSweeps = 0.05, 8
	pl := plan{ranks: ranks, anchored: p.allAnchored(), tolerance: tolerance, sweeps: maxSweeps, margins: true, rough: true}
	pl.enough = func(t *tucker) bool {
		core, err := p.inCore(ctx, t) // which draws on all the columns
		return err != nil || max(p.clearness(t, p.plainVariance(t)), p.clearness(core, p.plainVariance(t))) >= 1
	}
	t, err := p.hooi(ctx, p.widen(p.constant(0), ranks, p.Seed), pl, fixed(project))
	if err == nil {
		t.sweeps, t.doubtful = 0, !pl.enough(t)
	}
	return t, err
}

func (p *problem) allAnchored() []bool { return slices.Repeat([]bool{true}, len(p.sets)) }

// constant returns the fit that is v among active nodes.
func (p *problem) constant(v float64) *tucker {
	t := p.newTucker()
	t.Core = []float64{v * math.Sqrt(volume(p.sets))}
	for s := range p.sets {
		t.set(&p.sets[s], kernel.Over(p.sets[s].anchor, len(p.sets[s].anchor), 1))
	}
	return t
}

// widen returns the same fit with random columns added to its loadings.
func (p *problem) widen(t *tucker, ranks []int, seed uint64) *tucker {
	wide := t.next(plan{})
	for s := range p.sets {
		set := &p.sets[s]
		wide.turn(set, linalg.Completed(t.loadings(set), ranks[set.modes[0]], seed*tensor.MaxOrder+uint64(s)))
	}
	return wide
}

// marginColumns keeps the columns of each projection that are the anchor in all
// other modes but at most one.
func marginColumns(ys []kernel.Matrix, ranks, modes []int) kernel.Matrix {
	var columns []kernel.Matrix
	for i, y := range ys {
		columns = append(columns, y.Part(0, 0, y.Rows, 1))
		step := 1
		for m, r := range slices.Backward(ranks) {
			if m != modes[i] {
				for j := 1; j < r; j++ {
					columns = append(columns, y.Part(0, j*step, y.Rows, 1))
				}
				step *= r
			}
		}
	}
	return linalg.Beside(columns...)
}
