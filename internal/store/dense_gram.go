package store

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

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
				for j := range block.RawMatrix().Rows {
					image := images[k].RawRowView(j)
					for i, v := range block.RawRowView(j) {
						image[i] -= squares[k][i] * v
					}
				}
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
	joined int // cells of the later axes that the block spans too; see newGramTerm
	offset int // of its image among the pass's sums
}

// newGramTerm takes in the axes after the mode's if together they are too short to
// fill vectors. The block is then its Kronecker product with the identity on those.
func (a *dense) newGramTerm(axis int, block kernel.Matrix, offset int) gramTerm {
	const few, short = 6, 256
	t := gramTerm{a.unfold(axis, axis+1), a.modes[axis], block, 1, offset}
	if n := t.across; 1 < n && n <= few && n*t.nodes <= short && axis > 0 {
		t.unfolding, t.joined, t.block = a.unfold(axis, len(a.sizes)), n, kernel.NewMatrix(n*block.Rows, n*block.Cols)
		t.eachCopy(func(j, i, row, col int) { t.block.Row(row)[col] = block.Row(j)[i] })
	} else if !t.lengthwise() {
		t.width = min(t.width, max(128, gramCells/t.nodes&^31))
	}
	return t
}

// eachCopy visits each place in the term's block that stands for entry j, i of the mode's.
func (t *gramTerm) eachCopy(visit func(j, i, row, col int)) {
	for row := range t.block.Rows {
		for col := row % t.joined; col < t.block.Cols; col += t.joined {
			visit(row/t.joined, col/t.joined, row, col)
		}
	}
}

// result returns the mode's image.
func (t *gramTerm) result(sums []float64) kernel.Matrix {
	image := t.image(sums)
	if t.joined == 1 {
		return image
	}
	folded := kernel.NewMatrix(image.Rows/t.joined, image.Cols/t.joined)
	t.eachCopy(func(j, i, row, col int) { folded.Row(j)[i] += image.Row(row)[col] })
	return folded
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
		t := a.newGramTerm(axis, kernel.From(blocks[k]), size)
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
		images[t.mode] = t.result(sums).Dense()
	}
	return images, err
}

const (
	gramCells = 64 << 10 // in a strip that is read twice
	stepCells = 64 << 10
)
