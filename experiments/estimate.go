package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An estimate is a number from random draws, with its standard error.
type estimate struct {
	value, se float64
	df        float64 // the degrees of freedom of se
}

func mean(sample []float64) estimate {
	n := float64(len(sample))
	m, sd := stat.MeanStdDev(sample, nil)
	return estimate{m, sd / math.Sqrt(n), n - 1}
}

// unknown stands in a table for a published figure that is not at hand.
const unknown = "–"

func (e estimate) known() bool { return !math.IsNaN(e.value) }

// rounded writes the value alone.
func (e estimate) rounded(decimals int) string {
	if !e.known() {
		return unknown
	}
	return fmt.Sprintf("%.*f", decimals, e.value)
}

// margin is half the width of the 95% interval.
func (e estimate) margin() float64 {
	return e.se * distuv.StudentsT{Sigma: 1, Nu: e.df}.Quantile(0.975)
}

// interval writes the 95% interval as value ± margin.
func (e estimate) interval(decimals int) string {
	if !e.known() {
		return unknown
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, e.value, decimals, e.margin())
}

// minus subtracts an independent estimate, with Welch's degrees of freedom.
func (e estimate) minus(other estimate) estimate {
	a, b := e.se*e.se, other.se*other.se
	if a+b == 0 {
		return estimate{value: e.value - other.value, df: e.df + other.df}
	}
	return estimate{e.value - other.value, math.Sqrt(a + b), (a + b) * (a + b) / (a*a/e.df + b*b/other.df)}
}

// agrees reports whether two independent estimates are within sampling error, at 95%.
func (e estimate) agrees(other estimate) bool {
	gap := e.minus(other)
	return math.Abs(gap.value) <= gap.margin()
}

// A series holds a measure for each draw, and in it for each point of a grid. A
// draw keeps its seed along the grid, so only whole draws are independent.
type series [][]float64

// measure picks a series from the outcomes of each draw at each point.
func measure[T any](outcomes [][]T, pick func(T) float64) series {
	return each(outcomes, func(draw []T) []float64 { return each(draw, pick) })
}

// at returns the draws at one point.
func (s series) at(point int) []float64 {
	return each(s, func(draw []float64) float64 { return draw[point] })
}

func (s series) means() []estimate {
	means := make([]estimate, len(s[0]))
	for point := range means {
		means[point] = mean(s.at(point))
	}
	return means
}

// power estimates b in y = a x^b, as the mean of each draw's own slope.
func (s series) power(grid []float64) estimate {
	return mean(each(s, func(draw []float64) float64 { return power(grid, draw) }))
}

func power(x, y []float64) float64 {
	_, slope := stat.LinearRegression(logs(x), logs(y), nil, false)
	return slope
}

// jackknife estimates a smooth function of the means, leaving out each draw in turn.
func (s series) jackknife(f func(means []float64) float64) estimate {
	n, means := float64(len(s)), values(s.means())
	pseudo := each(s, func(draw []float64) float64 {
		rest := make([]float64, len(means))
		for point, m := range means {
			rest[point] = (n*m - draw[point]) / (n - 1)
		}
		return (n - 1) * f(rest)
	})
	e := mean(pseudo)
	e.value = f(means)
	return e
}

func values(estimates []estimate) []float64 {
	return each(estimates, func(e estimate) float64 { return e.value })
}

func logs(v []float64) []float64 { return each(v, math.Log) }

// average is the mean of independent estimates.
func average(estimates []estimate) (sum estimate) {
	n := float64(len(estimates))
	for _, e := range estimates {
		sum = estimate{sum.value + e.value/n, math.Hypot(sum.se, e.se/n), sum.df + e.df}
	}
	return sum
}

// over divides an estimate by a positive constant.
func (e estimate) over(c float64) estimate { return estimate{e.value / c, e.se / c, e.df} }
