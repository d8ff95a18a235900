package changes

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// jumps returns how many times as much each layer differs from the next as noise would make it. Whatever changes
// there are, most jumps are noise alone, so it also returns a typical one, and the degrees of freedom of that.
func (s *stretch) jumps() (jumps []float64, typical, freedom float64) {
	const efficiency = 1.0 / 3 // of a median of differences
	var unbiased []float64
	for at := s.from + 1; at < s.to; at++ {
		jump := s.contrast(plainly(at-1, at, at+1))
		jumps, freedom = append(jumps, jump.mean()), freedom+efficiency*jump.freedom
		if root, _ := jump.cubeRoot(); jump.freedom > 1.0/4 { // a thinner pair says nothing
			unbiased = append(unbiased, jump.mean()/(root*root*root)) // which is the median of noise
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
				nearest = min(nearest, s.contrast(plainly(s.from+w[0], s.from+w[1], s.from+w[2])).mean())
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
