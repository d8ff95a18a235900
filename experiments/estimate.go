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

// margin is half the width of the 95% interval.
func (e estimate) margin() float64 {
	return e.se * distuv.StudentsT{Sigma: 1, Nu: e.df}.Quantile(0.975)
}

// interval writes the 95% interval as value ± margin.
func (e estimate) interval(decimals int) string {
	return fmt.Sprintf("%.*f ± %.*f", decimals, e.value, decimals, e.margin())
}
