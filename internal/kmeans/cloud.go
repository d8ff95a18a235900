package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
)

// A cloud is weighted points.
type cloud struct {
	axes    kernel.Matrix // a column for each point, so that the kernels run along the points
	squares []float64     // of the points' lengths
	weights []float64
}

func newCloud(axes kernel.Matrix, weights []float64) *cloud {
	c := &cloud{axes: axes, squares: make([]float64, axes.Cols), weights: weights}
	kernel.Squares(make([]float64, axes.Rows), c.squares, axes.Tile())
	return c
}

// centred takes the mean out of the points, which keeps |x|² - 2 x·c + |c|² accurate.
func centred(points kernel.Matrix) (c *cloud, mean []float64) {
	axes, mean := points.Transposed(), make([]float64, points.Cols)
	for j := range mean {
		for _, v := range axes.Row(j) {
			mean[j] += v
		}
		mean[j] /= float64(points.Rows)
		floats.AddConst(-mean[j], axes.Row(j))
	}
	return newCloud(axes, slices.Repeat([]float64{1}, points.Rows)), mean
}

func (c *cloud) size() int { return c.axes.Cols }

// point writes point i to row.
func (c *cloud) point(row []float64, i int) { mat.Col(row, i, c.axes.Dense()) }

// sample draws half its points evenly and half by their squared distance from
// the mean, so that a small, far cluster is not missed. The weights undo the
// bias (the lightweight coreset of Bachem, Lucic and Krause, 2018).
func (c *cloud) sample(size int, random *rand.Rand) *cloud {
	even := floats.CumSum(make([]float64, c.size()), c.squares)[c.size()-1]/float64(c.size()) + math.SmallestNonzeroFloat64
	chances := slices.Clone(c.squares)
	floats.AddConst(even, chances)
	running := floats.CumSum(chances, chances)
	points, weights := kernel.NewMatrix(size, c.axes.Rows), make([]float64, size)
	for s := range size {
		i := draw(running, random)
		c.point(points.Row(s), i)
		weights[s] = even / (even + c.squares[i])
	}
	return newCloud(points.Transposed(), weights)
}

// draw picks an index with the chances whose running sums are given.
func draw(running []float64, random *rand.Rand) int {
	i, _ := slices.BinarySearch(running, (1-random.Float64())*running[len(running)-1])
	return i
}

// distances sets d to the squared distance from each centre, by row, to each of
// the points from and up to, by column.
func (c *cloud) distances(d *kernel.Matrix, centres kernel.Matrix, from, to int) {
	d.Reset(centres.Rows, to-from)
	kernel.Mul(*d, centres, c.axes.Part(0, from, c.axes.Rows, to-from).Tile())
	for k := range centres.Rows {
		row, square := d.Row(k), floats.Dot(centres.Row(k), centres.Row(k))
		for i, s := range c.squares[from:to] {
			row[i] = math.Abs(s - 2*row[i] + square) // rounding may leave it below 0
		}
	}
}

// seed is greedy k-means++: it draws a few points by their squared distance from
// the centres so far, and takes the one that lowers the loss most.
func (c *cloud) seed(ctx context.Context, k int, random *rand.Rand) kernel.Matrix {
	centres, candidates := kernel.NewMatrix(k, c.axes.Rows), kernel.NewMatrix(2+int(math.Log(float64(k))), c.axes.Rows)
	nearest, running := slices.Repeat([]float64{math.Inf(1)}, c.size()), floats.CumSum(make([]float64, c.size()), c.weights)
	var d kernel.Matrix
	for next := 0; next < k && ctx.Err() == nil; next++ {
		offered := candidates
		if next == 0 { // greed would start every restart in the middle
			offered = candidates.Part(0, 0, 1, candidates.Cols)
		}
		for t := range offered.Rows {
			c.point(offered.Row(t), draw(running, random))
		}
		c.distances(&d, offered, 0, c.size())
		losses := make([]float64, offered.Rows)
		for t := range losses {
			row := d.Row(t)
			for i, old := range nearest {
				row[i] = min(row[i], old)
			}
			losses[t] = floats.Dot(row, c.weights)
		}
		best := floats.MinIdx(losses)
		copy(centres.Row(next), offered.Row(best))
		copy(nearest, d.Row(best))
		floats.CumSum(running, floats.MulTo(running, nearest, c.weights))
	}
	return centres
}
