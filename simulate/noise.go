package simulate

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Noise names the law of a cell, given its mean.
type Noise string

// The kinds of noise. The empty Noise is Unequal.
const (
	// Unequal is the noise of Agterberg and Zhang: Gaussian, each cell with its
	// own sd between 0 and the level (default 6).
	Unequal Noise = "unequal"
	// Gaussian noise has the level as its sd (default 4).
	Gaussian Noise = "gaussian"
	// Heavy noise is Student's t on 3 degrees of freedom, with the level as its sd (default 4).
	Heavy Noise = "heavy"
	// Outliers is Gaussian noise, with 1% of the cells 50 times as noisy as the level (default 4).
	Outliers Noise = "outliers"
	// Poisson cells are counts, with the level as their mean (default 1).
	Poisson Noise = "poisson"
	// Bernoulli cells are 0 or 1, with the level as their mean (default 0.25).
	// Chances that large degrees lift above 1 count as 1.
	Bernoulli Noise = "bernoulli"
	// None leaves each cell at its mean.
	None Noise = "none"
)

var defaultLevels = map[Noise]float64{Unequal: 6, Gaussian: 4, Heavy: 4, Outliers: 4, Poisson: 1, Bernoulli: 0.25, None: 0}

// Noises lists the kinds of noise.
func Noises() []Noise { return slices.Sorted(maps.Keys(defaultLevels)) }

// counts reports whether the noise follows from the mean, which cannot be negative.
func (n Noise) counts() bool { return n == Poisson || n == Bernoulli }

// observer returns the function that draws a cell from its mean.
func (d *Design) observer(s *stream) func(mean float64) float64 {
	level := d.Level
	switch d.Noise {
	case Unequal:
		share := s.Float64
		if d.Evenness != 1 {
			share = func() float64 { return s.symmetricBeta(d.Evenness) }
		}
		return func(mean float64) float64 { return mean + level*share()*s.NormFloat64() }
	case Gaussian:
		return func(mean float64) float64 { return mean + level*s.NormFloat64() }
	case Heavy:
		// t_3 = z / sqrt(chi2_3 / 3) has variance 3, and chi2_3 = z^2 + 2 Exp(1).
		return func(mean float64) float64 {
			z := s.NormFloat64()
			return mean + level*s.NormFloat64()/math.Sqrt(z*z+2*s.ExpFloat64())
		}
	case Outliers:
		return func(mean float64) float64 {
			noise := level * s.NormFloat64()
			if s.Float64() < 0.01 {
				noise *= 50
			}
			return mean + noise
		}
	case Poisson:
		return s.poisson
	case Bernoulli:
		return func(mean float64) float64 {
			if s.Float64() < mean {
				return 1
			}
			return 0
		}
	default:
		return func(mean float64) float64 { return mean }
	}
}

// symmetricBeta draws from Beta(b, b) without rejection. That is the law of
// (1 + t / sqrt(1 + t^2)) / 2 where t sqrt(2b) is Student's on 2b degrees of
// freedom, and t = sqrt(U^(-1/b) - 1) cos(pi V) is such a draw.
func (s *stream) symmetricBeta(b float64) float64 {
	cosine := math.Cos(math.Pi * s.Float64())
	square := math.Expm1(s.ExpFloat64()/b) * cosine * cosine
	return (1 + math.Copysign(1/math.Sqrt(1+1/square), cosine)) / 2
}

func (s *stream) poisson(mean float64) float64 {
	return distuv.Poisson{Lambda: mean, Src: s}.Rand()
}
