package changes

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// A chiSquare is a sum of squares, and its degrees of freedom. Fewer than 1 count as 1 in its tail.
type chiSquare struct{ squares, freedom float64 }

// mean is 0 where there is no freedom.
func (c chiSquare) mean() float64 { return ratio(c.squares, c.freedom) }

// cubeRoot returns the mean and the variance of the cube root of the mean, which Wilson and Hilferty showed to be near Gaussian.
func (c chiSquare) cubeRoot() (mean, variance float64) {
	variance = 2 / (9 * max(c.freedom, 1))
	return 1 - variance, variance
}

func (c chiSquare) zScore() float64 {
	mean, variance := c.cubeRoot()
	return (math.Cbrt(c.squares/max(c.freedom, 1)) - mean) / math.Sqrt(variance)
}

// tail is by Fisher's law, for a dispersion that was estimated with so many degrees of freedom.
func (c chiSquare) tail(freedom float64) float64 {
	return mathext.RegIncBeta(freedom/2, max(c.freedom, 1)/2, freedom/(freedom+c.squares))
}

// corrected is Bonferroni's bound for both kinds of change, at any step between so many layers.
func corrected(p float64, layers int) float64 { return min(1, 2*float64(layers-1)*p) }
