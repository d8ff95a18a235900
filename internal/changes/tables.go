package changes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/sbm"
)

// tables hold the weight between each two of k communities in each layer, and what is known of its noise.
type tables struct {
	k        int
	directed bool
	// layers holds the square table of each sign, in units that give a cell the variance of a Poisson count
	// if the pairs of nodes are independent.
	layers [][]float64
	variogram
	// dispersions holds how many times as much each cell varies from layer to layer, with so many degrees of freedom.
	dispersions []float64
	freedom     float64
	// oddities holds how many times as far as usual each layer is from the nearer of its neighbours, and at least 1.
	oddities []float64
}

// copies is how often a table holds an edge without direction. With it, the two ways of a pair may be as one.
const copies = 2

func newTables(ctx context.Context, s *sbm.Series, labels [][]int, k int) *tables {
	b := &tables{k: k, directed: s.Ends == 2, layers: blocks(ctx, s, labels, k), oddities: slices.Repeat([]float64{1}, s.Len())}
	b.dispersions = slices.Repeat([]float64{1}, s.Signs*k*k)
	if ctx.Err() != nil {
		return b
	}
	var unrepeated float64
	b.variogram, unrepeated = newVariogram(ctx, s)
	for t, table := range b.layers {
		floats.Scale(linalg.Sum(table)/(copies*unrepeated*s.Squares(t)), table)
	}
	return b
}

// blocks returns the table of each layer. The caller checks ctx.
func blocks(ctx context.Context, s *sbm.Series, labels [][]int, k int) [][]float64 {
	layers := make([][]float64, s.Len())
	_ = parallel.For(ctx, len(layers), func(t int) { layers[t] = s.Blocks(t, labels[t], k) })
	return layers
}

func total(layers [][]float64) []float64 {
	sum := make([]float64, len(layers[0]))
	for _, table := range layers {
		floats.Add(sum, table)
	}
	return sum
}

// margins returns the sums of the rows of square tables, and those of their columns.
func margins(table []float64, k int) (sums [2][]float64) {
	sums = [2][]float64{make([]float64, len(table)/k), make([]float64, len(table)/k)}
	for row := range sums[0] {
		cells, columns := table[row*k:][:k], sums[1][row/k*k:][:k]
		for b, w := range cells {
			sums[0][row] += w
			columns[b] += w
		}
	}
	return sums
}

// rescale multiplies each cell of square tables by the factors of its row and its column.
func rescale(table []float64, k int, factors [2][]float64) {
	for row, factor := range factors[0] {
		cells := table[row*k:][:k]
		for b, other := range factors[1][row/k*k:][:k] {
			cells[b] *= factor * other
		}
	}
}

// ratio is 0 where there is nothing to compare with.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// expected returns what the tables would be if all had the same affinities, and each its own degrees.
// It is iterative proportional fitting of a model with no three-way interaction.
func expected(layers [][]float64, k int) [][]float64 {
	const (
		mostSteps = 50
		settled   = 1e-3 // relative error of any margin
	)
	pooled, fits, wanted := total(layers), make([][]float64, len(layers)), make([][2][]float64, len(layers))
	for t, table := range layers {
		fits[t], wanted[t] = slices.Clone(pooled), margins(table, k)
	}
	for step, worst := 0, 1.0; step < mostSteps && worst > settled; step++ {
		worst = 0
		for t, fit := range fits {
			// Rows and columns each go half way: where communities keep to themselves, they are nearly the same cells.
			factors := margins(fit, k)
			for end, sums := range factors {
				for c, sum := range sums {
					if sums[c] = math.Sqrt(ratio(wanted[t][end][c], sum)); sums[c] > 0 {
						worst = max(worst, math.Abs(sums[c]-1))
					}
				}
			}
			rescale(fit, k, factors)
		}
		factors := total(fits)
		for cell, sum := range factors {
			factors[cell] = ratio(pooled[cell], sum)
		}
		for _, fit := range fits {
			floats.Mul(fit, factors)
		}
	}
	return fits
}
