package simulate

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A purpose keeps apart the random numbers of the parts of a design, so that
// changing one part leaves the others as they were.
type purpose uint64

const (
	forMemberships purpose = iota
	forDegrees
	forMissing
	forCore
	forCells
	forLoudness
)

// A stream is a family of generators, one for each position: a mode, a cell, a
// layer. Moving between them costs two multiplications, so every cell can have its own.
type stream struct {
	*rand.Rand
	key   uint64
	state splitMix
}

func newStream(seed uint64, p purpose, position int) *stream {
	s := &stream{key: mix(mix(seed+golden) + uint64(p))}
	s.Rand = rand.New(&s.state)
	s.seek(position)
	return s
}

// seek starts the generator of a position.
func (s *stream) seek(position int) { s.state = splitMix(mix(s.key + uint64(position)*golden)) }

// factors draws n log-normal numbers, scaled to a mean of 1.
func (s *stream) factors(n int, spread float64) []float64 {
	factors := make([]float64, n)
	for i := range factors {
		factors[i] = math.Exp(spread * s.NormFloat64())
	}
	scaleToMeanOne(factors)
	return factors
}

func scaleToMeanOne(v []float64) { floats.Scale(float64(len(v))/floats.Sum(v), v) }

// splitMix is the SplitMix64 generator of Steele, Lea and Flood.
type splitMix uint64

const golden = 0x9e3779b97f4a7c15

func (s *splitMix) Uint64() uint64 {
	*s += golden
	return mix(uint64(*s))
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
