package store

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// shapes cover orders 2 to 5, short axes in every place, and sizes that take several tiles and tasks.
var shapes = [][]int{
	{7, 9}, {1, 5}, {5, 1}, {3000, 45}, {3, 40000}, {2, 3, 4}, {41, 37, 69}, {300, 200, 2}, {2, 1100, 70},
	{70, 2, 1100}, {9000, 4, 3}, {6, 1, 5}, {20, 30, 1}, {9, 8, 7, 6}, {30, 3, 40, 35}, {6, 5, 4, 3, 7},
}

// storages returns the same random cells in every kind of storage, and as a list.
func storages(t testing.TB, shape []int, fill float64) (map[string]*Tensor, Cells) {
	t.Helper()
	random, n := rand.New(rand.NewPCG(1, 2)), product(shape)
	rowMajor, columnMajor, single := make([]float64, n), make([]float64, n), make([]float32, n)
	cells := Cells{Index: make([][]int32, len(shape))}
	for _, at := range random.Perm(n)[:int(math.Ceil(fill*float64(n)))] {
		single[at] = float32(random.NormFloat64())
		rowMajor[at] = float64(single[at])
		cells.Values = append(cells.Values, rowMajor[at])
		reversed := 0
		for k, rest := len(shape)-1, at; k >= 0; k, rest = k-1, rest/shape[k] {
			cells.Index[k] = append(cells.Index[k], int32(rest%shape[k]))
			reversed = reversed*shape[k] + rest%shape[k]
		}
		columnMajor[reversed] = rowMajor[at]
	}
	own := Cells{Values: slices.Clone(cells.Values)}
	for _, index := range cells.Index {
		own.Index = append(own.Index, slices.Clone(index))
	}
	must := func(x *Tensor, err error) *Tensor {
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	return map[string]*Tensor{
		"row-major":    must(FromArray(Axes(shape...), rowMajor, RowMajor)),
		"column-major": must(FromArray(Axes(shape...), columnMajor, ColumnMajor)),
		"float32":      must(FromArray(Axes(shape...), single, RowMajor)),
		"sparse":       must(Sparse(t.Context(), Axes(shape...), own)),
	}, cells
}

func eachTensor(t *testing.T, test func(t *testing.T, xs map[string]*Tensor, shape []int, cells Cells)) {
	t.Helper()
	for i, shape := range shapes {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			xs, cells := storages(t, shape, []float64{0.3, 0.02}[i%2])
			test(t, xs, shape, cells)
		})
	}
}

func randomMatrix(rows, cols int) *mat.Dense {
	random, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), mat.NewDense(rows, cols, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
	return m
}

func checkMatrix(t *testing.T, what string, got, want mat.Matrix, err error) {
	t.Helper()
	if err != nil || !mat.EqualApprox(got, want, 1e-9) {
		t.Errorf("%s is wrong (error: %v)", what, err)
	}
}

// projected is the definition of a projection, cell by cell.
func projected(cells Cells, factors []*mat.Dense, k int) *mat.Dense {
	var y *mat.Dense
	for c, v := range cells.Values {
		row := []float64{v}
		for m, factor := range factors {
			if m == k {
				continue
			}
			var next []float64
			for _, a := range row {
				for _, b := range factor.RawRowView(int(cells.Index[m][c])) {
					next = append(next, a*b)
				}
			}
			row = next
		}
		if y == nil {
			y = mat.NewDense(factors[k].RawMatrix().Rows, len(row), nil)
		}
		floats.Add(y.RawRowView(int(cells.Index[k][c])), row)
	}
	return y
}

func TestProjectorMatchesTheDefinitionAsFactorsChange(t *testing.T) {
	eachTensor(t, func(t *testing.T, xs map[string]*Tensor, shape []int, cells Cells) {
		factors, projectors := make([]*mat.Dense, len(shape)), map[string]Projector{}
		for k, p := range shape {
			factors[k] = randomMatrix(p, 2+k%2)
		}
		for name, x := range xs {
			projectors[name] = x.Projector()
		}
		for step := range 2 * len(shape) {
			k := step % len(shape)
			want := projected(cells, factors, k)
			for name, project := range projectors {
				got, err := project(t.Context(), factors, k)
				checkMatrix(t, fmt.Sprint(name, " step ", step), got, want, err)
			}
			factors[k] = randomMatrix(shape[k], []int{9, 1, 4, 2, 3}[step%5])
		}
	})
}

// hollowImage is the definition of the Gram pass, fibre by fibre.
func hollowImage(cells Cells, block *mat.Dense, k int) *mat.Dense {
	n, p := block.Dims()
	fibre := func(c int) (key [5]int32) {
		for m, index := range cells.Index {
			key[m] = index[c]
		}
		key[k] = 0
		return key
	}
	image := mat.NewDense(n, p, nil)
	for j := range n {
		in, out, sums := block.RawRowView(j), image.RawRowView(j), map[[5]int32]float64{}
		for c, v := range cells.Values {
			sums[fibre(c)] += v * in[cells.Index[k][c]]
		}
		for c, v := range cells.Values {
			i := cells.Index[k][c]
			out[i] += v * (sums[fibre(c)] - v*in[i])
		}
	}
	return image
}

func TestSquaresAndGramMatchTheDefinitions(t *testing.T) {
	eachTensor(t, func(t *testing.T, xs map[string]*Tensor, shape []int, cells Cells) {
		var blocks, images, sums []*mat.Dense
		for k, p := range shape {
			blocks = append(blocks, randomMatrix(1+2*k, p))
			images, sums = append(images, hollowImage(cells, blocks[k], k)), append(sums, mat.NewDense(1, p, nil))
			for c, v := range cells.Values {
				sums[k].RawRowView(0)[cells.Index[k][c]] += v * v
			}
		}
		for name, x := range xs {
			squares, err := x.Squares(t.Context())
			for k, p := range shape {
				checkMatrix(t, fmt.Sprint(name, " squares ", k), mat.NewDense(1, p, squares[k]), sums[k], err)
			}
			got, err := x.Gram(squares)(t.Context(), blocks)
			for k := range shape {
				checkMatrix(t, fmt.Sprint(name, " Gram ", k), got[k], images[k], err)
			}
		}
	})
}
