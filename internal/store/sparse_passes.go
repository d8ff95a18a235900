package store

import (
	"context"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// sparseWork is the work of a sparse cell, in dense cells.
const sparseWork = 4

func (s *sparse) Squares(ctx context.Context) ([][]float64, error) {
	if err := s.sortAll(ctx); err != nil {
		return nil, err
	}
	byMode := make([][]float64, len(s.shape))
	return byMode, parallel.For(ctx, len(s.shape), func(k int) {
		o, sums := &s.byMode[k], make([]float64, s.shape[k])
		for i := range sums {
			sum := 0.0
			for _, v := range o.values[o.starts[i]:o.starts[i+1]] {
				sum += v * v
			}
			sums[i] = sum
		}
		byMode[k] = sums
	})
}

func (s *sparse) Gram([][]float64) Gram {
	d := len(s.shape)
	spans := make([][]kernel.Span, d)
	return func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
		if err := s.sortAll(ctx); err != nil {
			return nil, err
		}
		err := parallel.For(ctx, d, func(k int) {
			if blocks[k] != nil && spans[k] == nil {
				spans[k] = s.byMode[(k+1)%d].fibres(k)
			}
		})
		images := make([]*mat.Dense, d)
		for k, block := range blocks {
			if block != nil && err == nil {
				images[k], err = s.byMode[(k+1)%d].gram(ctx, k, spans[k], block)
			}
		}
		return images, err
	}
}

// fibres finds the fibres along mode k, the ordering's last. A lone cell adds
// only to a Gram matrix's diagonal, so it is left out.
func (o *ordering) fibres(k int) []kernel.Span {
	begins := make([]bool, len(o.values)+1)
	for _, start := range o.starts {
		begins[start] = true
	}
	for m, index := range o.index {
		for c := 1; m != k && c < len(index); c++ {
			begins[c] = index[c] != index[c-1] || begins[c]
		}
	}
	spans, first := []kernel.Span{}, 0
	for c, begin := range begins {
		if begin {
			if c-first > 1 {
				spans = append(spans, kernel.Span{int32(first), int32(c)})
			}
			first = c
		}
	}
	return spans
}

func (o *ordering) gram(ctx context.Context, k int, spans []kernel.Span, block *mat.Dense) (*mat.Dense, error) {
	n, p := block.Dims()
	v := kernel.Factor{Matrix: kernel.NewMatrix(p, kernel.FibreCols(n)), Index: o.index[k]}
	v.Dense().Copy(block.T())
	image := kernel.NewMatrix(p, v.Cols)
	tasks := countTasks(sparseWork*len(o.values), len(image.Data)/2)
	err := sumTasks(ctx, image.Data, tasks, func(_ *struct{}, partial []float64, task int) {
		from, to := parallel.Share(len(spans), tasks, task)
		for batch := range slices.Chunk(spans[from:to], taskCells) {
			if ctx.Err() == nil {
				kernel.Fibres(kernel.Over(partial, p, v.Cols), batch, o.values, v)
			}
		}
	})
	return image.Part(0, 0, p, n).Transposed().Dense(), err
}

func (s *sparse) Projector() Projector {
	return s.projector(func(_ context.Context, k int) (ordering, error) { return s.byMode[k], nil })
}

// project gives each task an equal share of the cells, however skewed the
// degrees. A task's first node may be shared with the task before, so its sum is
// kept aside until all are done.
func (o *ordering) project(ctx context.Context, all []*mat.Dense, k int) (*mat.Dense, error) {
	var factors []kernel.Factor
	n, cols := len(o.values), 1
	for m, factor := range all {
		if m != k {
			factors = append(factors, kernel.Factor{Matrix: kernel.From(factor), Index: o.index[m]})
			cols *= factor.RawMatrix().Cols
		}
	}
	y := kernel.NewMatrix(len(o.starts)-1, cols)
	tasks := min(n, countTasks(sparseWork*n, cols/16))
	aside, batch := kernel.NewMatrix(tasks, cols), max(16, (1<<18)/cols)
	err := parallel.With(ctx, tasks, func(b *outerBatch, task int) {
		from, to := parallel.Share(n, tasks, task)
		shared := o.node(from)
		for from < to && ctx.Err() == nil {
			node, end := o.node(from), min(to, from+batch)
			c := y.Part(node, 0, o.node(end-1)+1-node, cols)
			if node == shared {
				c, end = aside.Part(task, 0, 1, cols), min(end, int(o.starts[node+1]))
			}
			b.add(c, o.starts[node:], o.values, factors, from, end)
			from = end
		}
	})
	for task := range tasks {
		from, _ := parallel.Share(n, tasks, task)
		floats.Add(y.Row(o.node(from)), aside.Row(task))
	}
	return y.Dense(), err
}

// node returns the node whose slice holds a cell.
func (o *ordering) node(cell int) int {
	return sort.Search(len(o.starts), func(i int) bool { return int(o.starts[i]) > cell }) - 1
}

// An outerBatch is one thread's scratch for a run of cells.
type outerBatch struct {
	starts   []int32
	counting []int32 // 0, 1, 2, ...
	ones     []float64
	products [2]kernel.Matrix
}

// add adds to each row of c its cells between from and to, each times the
// Kronecker product of its rows of the factors.
func (b *outerBatch) add(c kernel.Matrix, starts []int32, values []float64, factors []kernel.Factor, from, to int) {
	factor := func(m int) kernel.Factor {
		if m < 0 {
			return kernel.Factor{}
		}
		return kernel.Factor{Matrix: factors[m].Matrix, Index: factors[m].Index[from:to]}
	}
	// The kernel takes two factors. Beyond that, the last are multiplied out cell by cell.
	n, right := to-from, factor(len(factors)-1)
	for m := len(factors) - 2; m > 0; m-- {
		for len(b.counting) <= n {
			b.counting, b.ones = append(b.counting, int32(len(b.counting))), append(b.ones, 1)
		}
		product := &b.products[m%2]
		product.Reset(n, factors[m].Cols*right.Cols)
		kernel.Outer(*product, b.counting[:n+1], b.ones, factor(m), right)
		right = kernel.Factor{Matrix: *product, Index: b.counting}
	}
	b.starts = b.starts[:0]
	for _, start := range starts[:c.Rows+1] {
		b.starts = append(b.starts, int32(min(max(int(start), from), to)-from))
	}
	kernel.Outer(c, b.starts, values[from:to], factor(min(0, len(factors)-2)), right)
}
