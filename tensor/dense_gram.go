package tensor

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Squares sees the array as a matrix, sums the squares of its rows and of its
// columns in one pass, and folds those sums into the axes.
func (a *dense) Squares(ctx context.Context) ([][]float64, error) {
	cut := 1
	cost := func(cut int) int { return 8*product(a.sizes[:cut]) + maxTasks*product(a.sizes[cut:]) }
	for next := 2; next < len(a.sizes); next++ {
		if cost(next) < cost(cut) {
			cut = next
		}
	}
	u := a.unfold(cut, len(a.sizes))
	byRow, byColumn := make([]float64, u.batches), make([]float64, u.nodes)
	tasks := countTasks(u.batches*u.nodes, u.nodes)
	err := sumTasks(ctx, byColumn, tasks, func(scratch *kernel.Matrix, byColumn []float64, task int) {
		for i, end := parallel.Share(u.strips(), tasks, task); i < end && ctx.Err() == nil; i++ {
			s := u.strip(i, scratch)
			for node := 0; node < u.nodes; node += u.depth {
				kernel.Squares(byRow[s.first:], byColumn[node:], s.tile(node, min(u.depth, u.nodes-node)))
			}
		}
	})
	byMode := make([][]float64, len(a.sizes))
	for axis, sums := range append(axisSums(byRow, a.sizes[:cut]), axisSums(byColumn, a.sizes[cut:])...) {
		byMode[a.modes[axis]] = sums
	}
	return byMode, err
}

// axisSums returns, for each axis of a row-major array, the sums over the others.
func axisSums(values []float64, sizes []int) [][]float64 {
	if len(sizes) == 1 {
		return [][]float64{values}
	}
	p := sizes[len(sizes)-1]
	last, rest := make([]float64, p), make([]float64, len(values)/p)
	for i := range rest {
		row := values[i*p:][:p]
		floats.Add(last, row)
		for _, v := range row { // floats.Sum's rounding depends on the address
			rest[i] += v
		}
	}
	return append(axisSums(rest, sizes[:len(sizes)-1]), last)
}

func (a *dense) Gram(squares [][]float64) Gram { return hollow(a.fullGram, squares) }

// hollow takes the diagonal out of an operator that applies each M M' in full.
func hollow(full Gram, squares [][]float64) Gram {
	return func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
		images, err := full(ctx, blocks)
		if err != nil {
			return nil, err
		}
		for k, block := range blocks {
			if block != nil {
				images[k].Apply(func(j, i int, v float64) float64 { return v - squares[k][i]*block.At(j, i) }, images[k])
			}
		}
		return images, nil
	}
}

// A gramTerm is one mode's part in a pass.
type gramTerm struct {
	unfolding
	mode   int
	block  kernel.Matrix
	offset int // of its image among the pass's sums
}

func (t *gramTerm) image(sums []float64) kernel.Matrix {
	return kernel.Over(sums[t.offset:], t.block.Rows, t.block.Cols)
}

// fullGram applies each M M' strip by strip: the second product finds the strip
// in cache. The modes move through the array in step, so they share it too.
func (a *dense) fullGram(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
	var terms []gramTerm
	size := 0
	for axis, k := range slices.Backward(a.modes) { // the last axis first: it reads memory in order
		if blocks[k] == nil {
			continue
		}
		t := gramTerm{a.unfold(axis, axis+1), k, kernel.From(blocks[k]), size}
		if !t.lengthwise() {
			t.width = min(t.width, max(128, gramCells/t.nodes&^31))
		}
		terms, size = append(terms, t), size+t.block.Rows*t.block.Cols
	}

	cells := product(a.sizes)
	sums, tasks := make([]float64, size), countTasks(cells, size)
	steps := tasks * pieces(cells/tasks, stepCells)
	err := sumTasks(ctx, sums, tasks, func(scratch *[2]kernel.Matrix, sums []float64, task int) {
		z := &scratch[0]
		for step, end := parallel.Share(steps, tasks, task); step < end; step++ {
			for t := range terms {
				term := &terms[t]
				for i, end := parallel.Share(term.strips(), steps, step); i < end && ctx.Err() == nil; i++ {
					s := term.strip(i, &scratch[1])
					z.Reset(term.block.Rows, s.count)
					s.gather(*z, term.block, 0, s.nodes)
					s.spread(term.image(sums), *z)
				}
			}
		}
	})
	images := make([]*mat.Dense, len(blocks))
	for _, t := range terms {
		images[t.mode] = t.image(sums).Dense()
	}
	return images, err
}

const (
	gramCells = 64 << 10 // in a strip that is read twice
	stepCells = 64 << 10
)
