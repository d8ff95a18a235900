package network

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/team"
)

// Counts is a network whose weights can pass for Poisson counts: positive,
// damped, free of their units, and without self-loops.
type Counts struct {
	*Network
	// precision is the weights' mean over their variance: 1 for Poisson counts.
	// The likelihood takes a weight of 1 for that many edges.
	precision float64
}

// Counts returns the network's positive edges as counts.
func (g *Network) Counts(ctx context.Context) (*Counts, error) {
	damped, err := g.rewritten(ctx, layer.damped)
	if err != nil {
		return nil, err
	}
	squares, volumes := make([]float64, len(g.layers)), make([]float64, len(g.layers))
	err = parallel.For(ctx, len(g.layers), func(l int) { squares[l], volumes[l] = damped.layers[l].scatter(ctx) })
	team.Sum(g.team, squares, volumes)
	const finest = 1e-6 // keeps a network without noise in range
	return &Counts{damped, 1 / (finest + sum(squares)/max(sum(volumes), 1))}, err
}

// Empty reports whether no edge is left.
func (g *Counts) Empty() bool { return !team.Any(g.team, g.cells() > 0) }

// damped takes log2(1 + w), with w in units of the layer's lower quartile. That
// is 1 for most counts, and makes the units of other weights immaterial.
func (a layer) damped() layer {
	if a.hasLoop() || !a.binary && slices.ContainsFunc(a.weights, func(w float64) bool { return w <= 0 }) {
		a = a.filtered(func(i, j int32, w float64) bool { return i != j && w > 0 })
	}
	if a.unit = 1; a.binary || len(a.weights) == 0 {
		return a
	}
	const sampled = 4096
	var sample []float64
	for run := range slices.Chunk(a.weights, 1+len(a.weights)/sampled) {
		sample = append(sample, run[0])
	}
	slices.Sort(sample)
	quartile := max(sample[len(sample)/4], 1e-300)
	a.weights = slices.Clone(a.weights)
	for c, w := range a.weights {
		a.weights[c] = math.Log1p(w/quartile) / math.Ln2
	}
	return a
}

func (a *layer) hasLoop() bool {
	for i := range a.size() {
		if _, _, loop := a.lower(i); loop != 0 {
			return true
		}
	}
	return false
}

// scatter returns the sum of squares, off the diagonal, about what the degrees
// d alone predict, d d' / volume; or about 0, if that is less.
func (a *layer) scatter(ctx context.Context) (squares, volume float64) {
	degrees := a.degrees()
	if volume = sum(degrees); volume == 0 {
		return 0, 0
	}
	var image Matrix
	a.multiply(ctx, &image, kernel.Over(degrees, len(degrees), 1))
	var second, fourth float64
	for _, d := range degrees {
		second, fourth = second+d*d, fourth+d*d*d*d
	}
	predicted := 2*floats.Dot(degrees, image.Data)/volume - (second*second-fourth)/(volume*volume)
	return max(0, a.squares()-max(0, predicted)), volume
}

// recalibrate lowers the precision if the layers repeat each other's edges beyond
// what the communities explain: ten copies of a layer say no more than one. It
// reports whether the change is worth a new fit.
func (g *Counts) recalibrate(ctx context.Context, z Partition) bool {
	if len(g.layers) == 1 {
		return false
	}
	// Summed over the layers, the fit at ij is d_i d_j edges[a, b] / (volume_a volume_b).
	var members, image Matrix
	labels, k := z.Labels, z.K
	degrees, sums := g.degrees(), func() Matrix {
		g.multiplySum(ctx, &image, members)
		return linalg.MulT(members, image)
	}
	members.ResetAligned(len(labels), k)
	volumes, second, fourth := make([]float64, k), make([]float64, k), make([]float64, k)
	for i, a := range labels {
		d := degrees[i]
		members.Row(i)[a] = 1
		volumes[a], second[a], fourth[a] = volumes[a]+d, second[a]+d*d, fourth[a]+d*d*d*d
	}
	edges := sums()
	scaleRows(members, degrees, members)
	weighted, predicted := sums(), 0.0
	for a := range k {
		for b, count := range edges.Row(a) {
			if count > 0 {
				rate, pairs := count/(volumes[a]*volumes[b]), second[a]*second[b]
				if a == b {
					pairs -= fourth[a]
				}
				predicted += rate * (2*weighted.Row(a)[b] - rate*pairs)
			}
		}
	}
	dispersion := (g.summedSquares(ctx) - max(0, predicted)) / sum(volumes)
	if dispersion*g.precision > 1.2 {
		g.precision = 1 / dispersion
		return true
	}
	return false
}

// summedSquares returns the sum of squares of the sum of the layers.
func (g *Counts) summedSquares(ctx context.Context) float64 {
	layers := g.layers
	if g.team != nil {
		layers = g.byRows()
	}
	squares := make([]float64, runs(g.size(), g.cells()))
	_ = parallel.With(ctx, len(squares), func(row *[]float64, run int) {
		if *row == nil {
			*row = make([]float64, g.size())
		}
		sums, total := *row, 0.0
		var met []int32
		for i, end := parallel.Share(g.size(), len(squares), run); i < end; i++ {
			met = met[:0]
			for l := range layers {
				others, weights, _ := layers[l].lower(i)
				for c, j := range others {
					sums[j] += weights[c]
				}
				met = append(met, others...)
			}
			for _, j := range met {
				total, sums[j] = total+sums[j]*sums[j], 0
			}
		}
		squares[run] = 2 * total
	})
	return sum(team.Gather(g.team, sum(squares)))
}
