package sbm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Counts is a network whose weights can pass for Poisson counts: positive,
// damped, free of their units, and without self-loops.
type Counts struct {
	*Network
	// precision is the weights' mean over their variance: 1 for Poisson counts.
	// The likelihood takes a weight of 1 for that many edges.
	precision float64
	pool      pool
	degrees   []float64 // over all layers
}

// Counts returns the network's positive edges as counts.
func (g *Network) Counts(ctx context.Context) (*Counts, error) {
	damped, err := g.rewritten(ctx, layer.damped)
	if err != nil {
		return nil, err
	}
	squares, volumes := make([]float64, len(g.layers)), make([]float64, len(g.layers))
	_ = parallel.For(ctx, len(g.layers), func(l int) { squares[l], volumes[l] = damped.layers[l].scatter(ctx) })
	comm.Sum(g.comm, squares, volumes)
	const finest = 1e-6 // keeps a network without noise in range
	precision := 1 / (finest + linalg.Sum(squares)/max(linalg.Sum(volumes), 1))
	return &Counts{damped, precision, damped.pooled(ctx), damped.degrees(ctx)}, ctx.Err()
}

// Empty reports whether no edge is left.
func (g *Counts) Empty() bool { return !comm.Any(g.comm, g.cells() > 0) }

// damped takes log2(1 + w), with w in units of the layer's lower quartile. That
// is 1 for most counts, and makes the units of other weights immaterial.
func (a layer) damped() layer {
	copied := a.signed || a.loops
	if a.signed {
		a = a.filtered(func(_ int32, w float64) bool { return w > 0 })
	}
	if a.loops {
		a = a.withoutLoops()
	}
	if a.unit, a.signed = 1, false; len(a.weights) == 0 {
		return a.measured()
	}
	const sampled = 512
	sample := make([]float64, 0, sampled)
	for run := range slices.Chunk(a.weights, 1+len(a.weights)/sampled) {
		sample = append(sample, run[0])
	}
	slices.Sort(sample)
	quartile, undamped := max(sample[len(sample)/4], 1e-300), a.weights
	if !copied {
		a.weights = memory.Make[float64](len(undamped))
	}
	// Counts take few values, so most logarithms can be looked up.
	var known [256]struct{ weight, damped float64 }
	for c, w := range undamped {
		k := &known[math.Float64bits(w)*0x9e3779b97f4a7c15>>56]
		if k.weight != w {
			k.weight, k.damped = w, math.Log1p(w/quartile)/math.Ln2
		}
		a.weights[c] = k.damped
	}
	return a.measured()
}

// scatter returns the sum of squares, off the diagonal, about what the degrees
// d alone predict, d d' / volume; or about 0, if that is less.
func (a *layer) scatter(ctx context.Context) (squares, volume float64) {
	var second, third, fourth float64
	for i := range a.size() {
		d := a.degree(i)
		volume, second, third, fourth = volume+d, second+d*d, third+d*d*d, fourth+d*d*d*d
	}
	// As d' A d is at most the sum of d³, a sparse layer needs no pass.
	if squares = a.squares(); 2*third <= 0.01*squares*volume {
		return squares, volume
	}
	var image Matrix
	degrees := a.degrees()
	a.multiply(ctx, &image, kernel.Over(degrees, len(degrees), 1))
	predicted := 2*floats.Dot(degrees, image.Data)/volume - (second*second-fourth)/(volume*volume)
	return max(0, squares-max(0, predicted)), volume
}

// recalibrate lowers the precision if the layers repeat each other's edges beyond
// what the communities explain: ten copies of a layer say no more than one. It
// reports whether the change is worth a new fit.
func (g *Counts) recalibrate(ctx context.Context, z Partition) bool {
	const notable = 1.2 // times the dispersion
	if len(g.layers) == 1 {
		return false
	}
	squares, volume := g.pool.squares(ctx), linalg.Sum(g.degrees)
	if squares*g.precision <= notable*volume {
		return false
	}
	// Summed over the layers, the fit at ij is d_i d_j edges[a, b] / (volume_a volume_b).
	var members, image Matrix
	labels, k := z.Labels, z.K
	degrees, sums := g.degrees, func() Matrix {
		g.pool.multiply(ctx, &image, members)
		return linalg.MulT(ctx, members, image)
	}
	members.ResetAligned(len(labels), k)
	volumes, second, fourth := make([]float64, k), make([]float64, k), make([]float64, k)
	for i, a := range labels {
		d := degrees[i]
		members.Row(i)[a] = 1
		volumes[a], second[a], fourth[a] = volumes[a]+d, second[a]+d*d, fourth[a]+d*d*d*d
	}
	edges := sums()
	linalg.ScaleRows(members, degrees, members)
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
	dispersion := (squares - max(0, predicted)) / volume
	if dispersion*g.precision > notable {
		g.precision = 1 / dispersion
		return true
	}
	return false
}
