package store

import (
	"context"
	"math/bits"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A Weigher replaces the fit at some cells by their weights, given their values.
type Weigher func(fitted, values []float64)

// listWork is the work of a listed cell, in dense cells.
const listWork = 32

// sum adds up, over the tasks and the processes, what each task makes of its batches.
func sum[S any](ctx context.Context, l *List, size int, task func(scratch *S, partial []float64, b *batches, from, to int)) ([]float64, error) {
	total := kernel.NewMatrix(1, size).Data
	err := l.each(ctx, func(b *batches) error {
		tasks := 1 << (bits.Len(uint(min(16, countTasks(listWork*len(b.values), size)))) - 1)
		return sumTasks(ctx, total, tasks, func(scratch *S, partial []float64, i int) {
			from, to := b.share(tasks, i)
			task(scratch, partial, b, from, to)
		})
	})
	if holders, _ := l.x.Division(); err == nil {
		comm.Sum(holders, total)
	}
	return total, err
}

// journaledSum is a pass by way of any journal, which knows it by its place and by m.
func (l *List) journaledSum(m *LowRank, pass func() ([]float64, error)) ([]float64, error) {
	if l.x.journal == nil {
		return pass()
	}
	rows, err := journaled{seen: &View{Fit: m}, journal: l.x.journal}.run(listPass, nil, func() ([]*mat.Dense, error) {
		total, err := pass()
		return []*mat.Dense{mat.NewDense(1, len(total), total)}, err
	})
	if err != nil {
		return nil, err
	}
	return rows[0].RawRowView(0), nil
}

// Gradient returns that of the sum of weight times m over the cells, in m's core and
// in each of its factors, with the weights held. With no weigher they are the values.
func (l *List) Gradient(ctx context.Context, m *LowRank, weigh Weigher) (*LowRank, error) {
	model := l.arrange(m)
	total, err := l.journaledSum(m, func() ([]float64, error) {
		return sum(ctx, l, len(model.all), func(c *gradientCursor, partial []float64, b *batches, from, to int) {
			c.model, c.sums = model, model.over(partial)
			for i := from; i < to && ctx.Err() == nil; i++ {
				b.get(&c.batch, i)
				c.enter()
				weights := c.values
				if weigh != nil {
					weights = c.fit()
					weigh(weights, c.values)
				}
				c.add(weights)
			}
			c.leave()
		})
	})
	if err != nil {
		return nil, err
	}
	return l.restore(model.over(total)), nil
}

// Sum adds up n numbers over the cells. add is shown m at some of them, which it may overwrite, and their values.
func (l *List) Sum(ctx context.Context, m *LowRank, n int, add func(sums, fitted, values []float64)) ([]float64, error) {
	model := l.arrange(m)
	return l.journaledSum(m, func() ([]float64, error) {
		return sum(ctx, l, n, func(c *listCursor, partial []float64, b *batches, from, to int) {
			c.model = model
			for i := from; i < to && ctx.Err() == nil; i++ {
				b.get(&c.batch, i)
				c.enter()
				add(partial, c.fit(), c.values)
			}
		})
	})
}

// Map returns the same cells with other values: what f makes of m at them, in place,
// given their values and their weights in the split, which are 1 if there is none.
func (l *List) Map(ctx context.Context, m *LowRank, split *Split, f func(fitted, values, weights []float64)) (*List, error) {
	model, mapped := l.arrange(m), &List{x: l.x, modes: l.modes}
	type scratch struct {
		listCursor
		weights [BatchCells]float64
	}
	mapped.each = func(ctx context.Context, visit func(*batches) error) error {
		return l.each(ctx, func(b *batches) error {
			out, tasks := *b, countTasks(listWork*len(b.values), 0)
			out.values = memory.Make[float64](len(b.values))
			err := parallel.With(ctx, tasks, func(c *scratch, task int) {
				c.model = model
				for i, end := b.share(tasks, task); i < end; i++ {
					b.get(&c.batch, i)
					c.enter()
					fitted := c.fit()
					f(fitted, c.values, l.weights(c.weights[:len(fitted)], &c.batch, split))
					copy(out.values[c.first:], fitted)
				}
			})
			if err != nil {
				return err
			}
			return visit(&out)
		})
	}
	if l.held == nil {
		return mapped, nil
	}
	return mapped, mapped.each(ctx, func(b *batches) error {
		mapped.hold(b)
		return nil
	})
}

func (l *List) weights(into []float64, b *batch, split *Split) []float64 {
	if split == nil {
		return ones[:len(into)]
	}
	var key uint64
	for place, node := range b.layer {
		key += split.keys[l.modes[place]][node]
	}
	rows, columns := split.keys[l.modes[len(b.layer)]], split.keys[l.modes[len(b.layer)+1]]
	for cell := range into {
		into[cell] = split.weight(key + rows[b.rows[b.fibres[cell]]] + columns[b.columns[cell]])
	}
	return into
}

// Moments returns, for each weigher and mode, a row for each node: the sum of
// weight z z' over its cells, packed, where z is the gradient of m in the node's row.
func (l *List) Moments(ctx context.Context, m *LowRank, weighers ...Weigher) ([][]kernel.Matrix, error) {
	model, size := l.arrange(m), 0
	for _, factor := range model.factors {
		size += len(weighers) * factor.Rows * pairing.Count(factor.Cols)
	}
	over := func(memory []float64) (byWeigher [][]kernel.Matrix) {
		for range weighers {
			byMode := make([]kernel.Matrix, len(l.modes))
			for place, factor := range model.factors {
				pairs := pairing.Count(factor.Cols)
				byMode[l.modes[place]], memory = kernel.Over(memory, factor.Rows, pairs), memory[factor.Rows*pairs:]
			}
			byWeigher = append(byWeigher, byMode)
		}
		return byWeigher
	}
	total, err := sum(ctx, l, size, func(c *momentCursor, partial []float64, b *batches, from, to int) {
		sums := over(partial)
		c.model = model
		for i := from; i < to && ctx.Err() == nil; i++ {
			b.get(&c.batch, i)
			c.enter()
			c.weights.Resize(len(weighers), len(c.values))
			fitted := c.fit()
			for w, weigh := range weighers {
				copy(c.weights.Row(w), fitted)
				weigh(c.weights.Row(w), c.values)
			}
			for place, k := range l.modes {
				c.differentiate(place)
				for w := range weighers {
					c.addMoments(sums[w][k], place, c.weights.Row(w))
				}
			}
		}
	})
	return over(total), err
}

// A momentCursor finds the gradients of the low-rank tensor at each cell.
type momentCursor struct {
	listCursor
	weights                  kernel.Matrix // by weigher and cell
	z                        kernel.Matrix // by cell
	other                    []float64
	part, partVectors, whole kernel.Matrix
}

// differentiate sets z to the gradient in the row of the mode at a place.
func (c *momentCursor) differentiate(place int) {
	n, r := len(c.values), c.model.factors[place].Cols
	c.z.ResetPadded(n, r)
	switch place - len(c.layer) {
	case 1:
		for cell, fibre := range c.fibres {
			copy(c.z.Row(cell), c.vectors.Row(int(fibre)))
		}
	case 0:
		c.part.ResetPadded(c.matrix.Cols, r)
		kernel.Transpose(c.part, c.matrix)
		kernel.Transform(n, kernel.Factor{Matrix: c.z, Index: counting}, c.right(), c.part)
	default:
		for j := range r {
			c.other = c.kronecker(c.other, place, j)
			c.contract(&c.part, c.other)
			c.transform(&c.partVectors, c.part)
			kernel.Sampled(c.fitted[:n], kernel.Factor{Matrix: c.partVectors, Index: c.fibres}, c.right())
			for cell, v := range c.fitted[:n] {
				c.z.Data[cell*c.z.Stride+j] = v
			}
		}
	}
}

func (c *momentCursor) addMoments(sums kernel.Matrix, place int, weights []float64) {
	r := c.z.Cols
	if place < len(c.layer) { // all the cells are one node's
		z := kernel.Factor{Matrix: c.z, Index: counting}
		c.whole.ResetPadded(r, r)
		wide := z
		wide.Cols = wide.Stride
		kernel.Outer(kernel.Over(c.whole.Data, 1, len(c.whole.Data)), []int32{0, int32(len(weights))}, weights, z, wide)
		for b := range r {
			floats.Add(sums.Row(int(c.layer[place]))[pairing.Count(b):][:b+1], c.whole.Row(b)[:b+1])
		}
		return
	}
	for cell, weight := range weights {
		z, row, at := c.z.Data[cell*c.z.Stride:][:r], sums.Data[int(c.node(place, cell))*sums.Stride:], 0
		for b, last := range z {
			last *= weight
			for _, v := range z[:b+1] {
				row[at] += last * v
				at++
			}
		}
	}
}
