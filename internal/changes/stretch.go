package changes

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A stretch is some layers, beside what they would be without a change among them.
type stretch struct {
	*tables
	span
	fits [][]float64
	// free is the share of the cells' variance that the margins leave.
	free float64
	// typical is how many times the series' dispersion its own is.
	typical float64
	// odd holds how many times that each layer's is; nil for once.
	odd []float64
	// These are cumulative sums over the layers, each over its dispersion: of the tables, of their fits, and of the part of the fits
	// whose noise lasts from layer to layer.
	seen, due, lasting [][]float64
}

// newStretch takes every layer to have the dispersion of the series.
func (b *tables) newStretch(over span) *stretch {
	layers := b.layers[over.from:over.to]
	s, sums, alive := &stretch{tables: b, span: over, fits: expected(layers, b.k)}, margins(total(layers), b.k), map[int]bool{}
	for row, sum := range sums[0] {
		if sum+sums[1][row] > 0 {
			alive[row%b.k] = true
		}
	}
	unbound := 1 - 1/float64(len(alive))
	if s.free = unbound / copies; b.directed {
		s.free *= unbound
	}
	s.accumulate(1, nil)
	return s
}

// accumulate takes the noise for so many times the series', and then each layer's for so many times that again.
func (s *stretch) accumulate(typical float64, oddities []float64) {
	s.typical, s.odd = typical, oddities
	cumulative := func(tables [][]float64, power float64) [][]float64 {
		sums := [][]float64{make([]float64, len(s.dispersions))}
		for t, table := range tables {
			sum := floats.DivTo(make([]float64, len(table)), table, s.dispersions)
			if floats.Scale(1/typical, sum); oddities != nil {
				floats.Scale(math.Pow(oddities[t], -power), sum)
			}
			floats.Add(sum, sums[t])
			sums = append(sums, sum)
		}
		return sums
	}
	s.seen, s.due, s.lasting = cumulative(s.layers[s.from:s.to], 1), cumulative(s.fits, 1), cumulative(s.fits, 2)
}

// A side is what a cell had in a window, and what it was due.
type side struct{ seen, due, lasting float64 }

func (a side) less(b side) side { return side{a.seen - b.seen, a.due - b.due, a.lasting - b.lasting} }

func (s *stretch) side(cell, from, to int) side {
	from, to = from-s.from, to-s.from
	return side{s.seen[to][cell] - s.seen[from][cell], s.due[to][cell] - s.due[from][cell], s.lasting[to][cell] - s.lasting[from][cell]}
}

// difference returns by how much a cell's lift rose between two windows, and the variance of that. With very
// few edges it is far from Gaussian, so the variance is overstated; the share of it that is real comes last.
func difference(before, after side, inflation, floor float64) (rise, variance, share float64) {
	const nothing = 1e-6 // edges
	if min(before.due, after.due) < nothing {
		return 0, 1, 0
	}
	a, b := 1/before.due, 1/after.due
	noiseA, noiseB := a+(inflation-1)*before.lasting*a*a, b+(inflation-1)*after.lasting*b*b
	noise := noiseA + noiseB + floor*floor
	variance = noise + noiseA*noiseA + noiseB*noiseB
	return after.seen*b - before.seen*a, variance, noise / variance
}

// A comparison is of the layers of a window before one of them with the others, but for any that it is without.
type comparison struct {
	span
	at               int
	without          span
	inflation, floor float64
}

// plainly compares as if the layers were independent, and the model exact.
func plainly(from, at, to int) comparison {
	return comparison{span: span{from, to}, at: at, inflation: 1}
}

func (s *stretch) contrast(c comparison) (sum chiSquare) {
	for cell := range s.dispersions {
		before, after := s.side(cell, c.from, c.at), s.side(cell, c.at, c.to)
		if c.without.to > c.at {
			after = after.less(s.side(cell, c.without.from, c.without.to))
		} else if c.without.to > 0 {
			before = before.less(s.side(cell, c.without.from, c.without.to))
		}
		rise, variance, share := difference(before, after, c.inflation, c.floor)
		sum.squares, sum.freedom = sum.squares+rise*rise/variance, sum.freedom+share*s.free
	}
	return sum
}
