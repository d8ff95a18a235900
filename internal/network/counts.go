package network

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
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
	const finest = 1e-6 // keeps a network without noise in range
	return &Counts{damped, 1 / (finest + sum(squares)/max(sum(volumes), 1))}, err
}

// Empty reports whether no edge is left.
func (g *Counts) Empty() bool { return g.cells() == 0 }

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
