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
	// weights holds how many times that each layer's is; nil for once.
	weights []float64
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
	s.typical, s.weights = typical, oddities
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

// contrast compares the windows on either side of a layer. It returns a chi-square and its degrees of freedom.
func (s *stretch) contrast(from, at, to int, inflation, floor float64) (squares, freedom float64) {
	for cell := range s.dispersions {
		rise, variance, share := difference(s.side(cell, from, at), s.side(cell, at, to), inflation, floor)
		squares, freedom = squares+rise*rise/variance, freedom+share*s.free
	}
	return squares, freedom
}

// confirmed is the contrast without the oddest layer of the two windows.
func (s *stretch) confirmed(from, at, to int, inflation, floor float64) (squares, freedom float64) {
	odd := from + floats.MaxIdx(s.weights[from-s.from:to-s.from])
	for cell := range s.dispersions {
		sides, own := [2]side{s.side(cell, from, at), s.side(cell, at, to)}, s.side(cell, odd, odd+1)
		host := &sides[0]
		if odd >= at {
			host = &sides[1]
		}
		*host = side{host.seen - own.seen, host.due - own.due, host.lasting - own.lasting}
		rise, variance, share := difference(sides[0], sides[1], inflation, floor)
		squares, freedom = squares+rise*rise/variance, freedom+share*s.free
	}
	return squares, freedom
}

// jumps returns how many times as much each layer differs from the next as noise would make it. Whatever changes
// there are, most jumps are noise alone, so it also returns a typical one, and the degrees of freedom of that.
func (s *stretch) jumps() (jumps []float64, typical, freedom float64) {
	const efficiency = 1.0 / 3 // of a median of differences
	var unbiased []float64
	for at := s.from + 1; at < s.to; at++ {
		squares, own := s.contrast(at-1, at, at+1, 1, 0)
		jumps, freedom = append(jumps, ratio(squares, own)), freedom+efficiency*own
		if own > 1.0/4 { // a thinner pair says nothing
			unbiased = append(unbiased, squares/own/math.Pow(1-2/(9*max(own, 1)), 3)) // the median of a chi-square over its mean
		}
	}
	if unbiased == nil {
		return jumps, 1, 0
	}
	return jumps, median(unbiased), freedom
}

// known is the degrees of freedom that the dispersion of the pairs of nodes is worth, as an estimate of the tables'.
const known = 20

// calibrate measures the dispersion of each cell by the jumps of the whole series, and which layers are odd.
func (b *tables) calibrate() {
	s := b.newStretch(span{0, len(b.layers)})
	jumps, _, _ := s.jumps()
	relative := make([]float64, len(b.dispersions))
	for cell := range relative {
		squares, freedom := float64(known), float64(known)
		for t, jump := range jumps {
			rise, variance, share := difference(s.side(cell, t, t+1), s.side(cell, t+1, t+2), 1, 0)
			squares, freedom = squares+ratio(rise*rise/variance, jump*s.free), freedom+share
		}
		relative[cell] = squares / freedom
	}
	b.dispersions = relative
	s.accumulate(1, nil)

	_, typical, freedom := s.jumps()
	typical = max(typical, (known+freedom*typical)/(known+freedom))
	floats.Scale(typical, b.dispersions)
	b.freedom, b.oddities = known+freedom, s.oddities(typical)
}

// oddities returns how many times as far as is typical each layer is from the nearer of its two sides, and at least 1.
// A side is the next layer or, as a thin one could not tell, the next few that have about as many edges.
func (s *stretch) oddities(typical float64) []float64 {
	const farthest = 16 // layers
	volumes := make([]float64, len(s.due))
	for t, due := range s.due {
		volumes[t] = floats.Sum(due)
	}
	odd := make([]float64, s.to-s.from)
	for t := range odd {
		from, to, enough := t, t+1, (volumes[t+1]-volumes[t])/2
		for from > max(0, t-farthest) && volumes[t]-volumes[from] <= enough {
			from--
		}
		for to < min(len(odd), t+1+farthest) && volumes[to]-volumes[t+1] <= enough {
			to++
		}
		nearest := math.Inf(1)
		for _, w := range [][3]int{{from, t, t + 1}, {t, t + 1, to}} {
			if w[0] < w[1] && w[1] < w[2] {
				nearest = min(nearest, ratio(s.contrast(s.from+w[0], s.from+w[1], s.from+w[2], 1, 0)))
			}
		}
		odd[t] = max(1, nearest/typical)
	}
	return odd
}

// weighted returns the stretch with more noise if its own jumps show more, and with less weight on its odd layers.
func (s *stretch) weighted() *stretch {
	_, typical, _ := s.jumps()
	typical = max(typical, 1)
	odd := s.oddities(typical)
	for t := range odd {
		odd[t] = math.Sqrt(2*odd[t] - 1) // Huber's weight. Its neighbour has half of a jump's noise.
	}
	s.accumulate(typical, odd)
	return s
}
