package sbm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
)

// desaturated gives back to the edges between hubs what they lost to saturation. A pair has one
// edge at most, or a damped weight, so hubs seem to shun each other, and would pass for a community.
//
// Nodes are classed by degree. Between two classes with a share p = 1 - exp(-rate) of the possible edges,
// a weight is taken as censored: it stands for up to rate / p times as much, and for no more times
// than between larger classes. EM finds the least factors that the degrees call for.
func (a layer) desaturated() layer {
	const steps = 30
	out, in := a.degrees()
	sources, targets := degreeClasses(out), degreeClasses(in)
	t := newClassTable(a.out, sources, targets)
	if t.slight(t.bounds) {
		return a
	}
	for range steps {
		t.step()
	}
	if t.slight(t.factors) {
		return a
	}
	return a.with(a.out.mapped(func(i, j int32, w float64) float64 {
		s, e := int(sources[i]), int(targets[j])
		if !a.directed() { // the steps leave the table only nearly symmetric
			s, e = min(s, e), max(s, e)
		}
		return w * t.factors[s*classes+e]
	}))
}

// classes is how many there are of degrees. Each spans half an octave, and the last has all that are smaller.
const classes = 24

// degreeClasses counts from the largest degree down.
func degreeClasses(degrees []float64) []uint8 {
	largest, class := 0.0, make([]uint8, len(degrees))
	for _, d := range degrees {
		largest = max(largest, d)
	}
	for i, d := range degrees {
		if class[i] = classes - 1; d > 0 {
			_, octaves := math.Frexp(largest / d * largest / d)
			class[i] = uint8(min(max(octaves-1, 0), classes-1))
		}
	}
	return class
}

// A classTable has a row for each class of sources, and a column for each class of targets.
type classTable struct {
	pairs, edges, weights classCells
	bounds, factors       classCells
	out, in               [classes]float64 // a cell's mean is their product
}

type classCells = [classes * classes]float64

func newClassTable(a *sparse, sources, targets []uint8) *classTable {
	t := new(classTable)
	for i, s := range sources {
		row := int(s) * classes
		t.out[s]++
		t.in[targets[i]]++
		t.pairs[row+int(targets[i])]--
		others, weights := a.row(i)
		for c, j := range others {
			cell := row + int(targets[j])
			t.edges[cell], t.weights[cell] = t.edges[cell]+1, t.weights[cell]+weights.at(c)
		}
	}
	for cell, edges := range t.edges {
		t.pairs[cell] += t.out[cell/classes] * t.in[cell%classes]
		if p := edges / t.pairs[cell]; p > 0 {
			t.bounds[cell], t.factors[cell] = -math.Log1p(-p)/p, 1
		}
	}
	return t
}

// step fits the classes' scales to the restored weights, and then the factors to the scales.
func (t *classTable) step() {
	rescale := func(own, other *[classes]float64, along, across int) {
		for s, scale := range own {
			sum, exposure := 0.0, 0.0
			for e, cell := 0, s*across; e < classes && scale > 0; e, cell = e+1, cell+along {
				sum, exposure = sum+t.factors[cell]*t.weights[cell], exposure+t.pairs[cell]*other[e]
			}
			own[s] = when(sum > 0, sum/exposure)
		}
	}
	rescale(&t.out, &t.in, 1, classes)
	rescale(&t.in, &t.out, classes, 1)

	var ceilings [classes]float64 // that the rows above set on each column
	floats.AddConst(math.Inf(1), ceilings[:])
	for s, out := range t.out {
		for e, ceiling := 0, math.Inf(1); e < classes && out > 0; e++ {
			ceiling = min(ceiling, ceilings[e])
			if cell := s*classes + e; t.edges[cell] > 0 {
				wanted := out * t.in[e] * t.pairs[cell] / t.weights[cell]
				t.factors[cell] = max(1, min(wanted, ceiling, t.bounds[cell]))
				ceiling = min(ceiling, wanted*(1+2/math.Sqrt(t.edges[cell]))) // two standard errors
			}
			ceilings[e] = ceiling
		}
	}
}

// slight reports whether factors would change the log likelihood by under a thousandth for each edge.
func (t *classTable) slight(factors classCells) bool {
	change := 0.0
	for cell, w := range t.weights {
		change += w * (factors[cell] - 1) * (factors[cell] - 1) / 2
	}
	return change < 1e-3*linalg.Sum(t.weights[:])
}
