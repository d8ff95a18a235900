package kmeans

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

const (
	maxSteps = 100
	// leastGain is the share of the loss that a step must remove to earn another.
	leastGain  = 1e-5
	taskPoints = 4096
)

// A tally sums the points by their nearest centre.
type tally struct {
	sums    kernel.Matrix
	weights []float64
	loss    float64
	// worst is the point farthest from its centre, at the squared distance far.
	worst int
	far   float64
}

func (c *cloud) newTally(k int) tally {
	return tally{sums: kernel.NewMatrix(k, c.axes.Rows), weights: make([]float64, k)}
}

func (t *tally) add(part tally) {
	floats.Add(t.sums.Data, part.sums.Data)
	floats.Add(t.weights, part.weights)
	t.loss += part.loss
	if part.far > t.far {
		t.worst, t.far = part.worst, part.far
	}
}

// lloyd moves each point to its nearest centre and each centre to the mean of
// its points, until the loss stops falling. The caller checks ctx.
func (c *cloud) lloyd(ctx context.Context, centres kernel.Matrix, steps int) Partition {
	p := Partition{Labels: make([]int, c.size()), Centres: centres, Loss: math.Inf(1)}
	for range steps {
		t, empty := c.assign(ctx, p.Labels, centres), -1
		for k, weight := range t.weights {
			if weight > 0 {
				floats.ScaleTo(centres.Row(k), 1/weight, t.sums.Row(k))
			} else {
				empty = k
			}
		}
		settled := t.loss >= p.Loss*(1-leastGain)
		if p.Loss = t.loss; settled {
			break
		}
		if empty >= 0 {
			c.point(centres.Row(empty), t.worst)
		}
	}
	return p
}

// assign labels each point with its nearest centre.
func (c *cloud) assign(ctx context.Context, labels []int, centres kernel.Matrix) tally {
	type worker struct {
		distances kernel.Matrix
		tally
	}
	total := c.newTally(centres.Rows)
	_ = parallel.Ordered(ctx, (c.size()+taskPoints-1)/taskPoints,
		func(w *worker, task int) {
			from, to := task*taskPoints, min((task+1)*taskPoints, c.size())
			c.distances(&w.distances, centres, from, to)
			w.tally = c.gather(labels[from:to], w.distances, from)
		},
		func(w *worker, _ int) { total.add(w.tally) })
	return total
}

// gather labels and sums a run of points, given their distances, which it overwrites.
func (c *cloud) gather(labels []int, d kernel.Matrix, from int) tally {
	t := c.newTally(d.Rows)
	for i := range labels {
		// Non-negative floats order as their bits do, and integers compare without a branch.
		label, least := 0, math.Float64bits(d.Data[i])
		for k := 1; k < d.Rows; k++ {
			if bits := math.Float64bits(d.Data[k*d.Stride+i]); bits < least {
				label, least = k, bits
			}
		}
		labels[i] = label
		distance, weight := math.Float64frombits(least), c.weights[from+i]
		t.weights[label] += weight
		t.loss += weight * distance
		if distance > t.far {
			t.worst, t.far = from+i, distance
		}
	}
	members := d
	clear(members.Data)
	for i, label := range labels {
		members.Data[label*members.Stride+i] = c.weights[from+i]
	}
	kernel.Dots(t.sums, members, c.axes.Part(0, from, c.axes.Rows, len(labels)).Tile())
	return t
}
