package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func randomFit(shape []int) *LowRank {
	fit := &LowRank{}
	for k, p := range shape {
		fit.Factors = append(fit.Factors, randomMatrix(p, 2+k%2))
	}
	fit.Core = randomMatrix(1, product(fit.Ranks())).RawRowView(0)
	return fit
}

func weightAt(s *Split, index ...int) float64 {
	var key uint64
	for k, node := range index {
		key += s.keys[k][node]
	}
	return s.weight(key)
}

// spelledOut is the definition of a view, cell by cell.
func spelledOut(x *Tensor, v View) *Tensor {
	out := rowMajor(make([]float64, int(x.Size())), x.Shape())
	fit := make([]float64, int(x.Size()))
	if v.Fit != nil {
		fit = v.Fit.Values(context.Background())
	}
	cell := 0
	for index := range out.stored() {
		out.values.F64[cell] = v.loss().Of(x.At(index...) - fit[cell])
		if v.Split != nil {
			out.values.F64[cell] *= weightAt(v.Split, index...)
		}
		cell++
	}
	return &Tensor{Modes: x.Modes, cells: out}
}

func TestViewsMatchTheirDefinition(t *testing.T) {
	eachTensor(t, func(t *testing.T, xs map[string]*Tensor, shape []int, cells Cells) {
		for name, x := range xs {
			xs[name], _ = x.Rewrite(t.Context(), 0, func(_ int, v float64) float64 {
				if v > 1 {
					return math.NaN()
				}
				return v
			})
		}
		cells.Absent = Missing
		listed, _ := Sparse(t.Context(), Axes(shape...), cells)
		fit, split := randomFit(shape), NewSplit(shape, nil, 1).weighed(0, 2, -1)
		for i, v := range []View{{}, {Presence: true}, {Split: split}, {Fit: fit}, {Fit: fit, Square: true}, {Fit: fit, Width: 2, Split: split}} {
			checkView(t, fmt.Sprint("listed ", i), listed.View(t.Context(), v), spelledOut(listed, v), fit.Factors, v.Square)
			want := spelledOut(xs["row-major"], v)
			for name, x := range xs {
				checkView(t, fmt.Sprint(name, " ", i), x.View(t.Context(), v), want, fit.Factors, v.Square)
			}
		}
	})
}

func checkView(t *testing.T, what string, view, want Passes, factors []*mat.Dense, squared bool) {
	t.Helper()
	project, wanted := view.Projector(), want.Projector()
	for k := range factors {
		got, err := project(t.Context(), factors, k)
		y, _ := wanted(t.Context(), factors, k)
		if got.Sub(got, y); err != nil || got.Norm(2) > 1e-11*(1+y.Norm(2)) {
			t.Errorf("%s: projection %d is wrong (error: %v)", what, k, err)
		}
	}
	got, err := view.Squares(t.Context())
	sums, _ := want.Squares(t.Context())
	if !squared && (err != nil || !floats.EqualApprox(slices.Concat(got...), slices.Concat(sums...), 1e-9)) {
		t.Errorf("%s: squares are wrong (error: %v)", what, err)
	}
}

func TestLowRankAgreesWithItsCells(t *testing.T) {
	shape := []int{4, 5, 6, 3}
	fit := randomFit(shape)
	x, _ := FromArray(Axes(shape...), fit.Values(t.Context()), RowMajor)
	cells, squared := Cells{Index: make([][]int32, len(shape))}, fit.Squared()
	for index, v := range x.Stored() {
		if cells.Add(index, v); math.Abs(squared.At(index...)-v*v) > 1e-9 {
			t.Fatalf("the square of cell %v is wrong", index)
		}
	}
	for k := range shape {
		got := make([]float64, len(cells.Values))
		if new(cursor).fill(fit, k, got, cells.Index); !floats.EqualApprox(got, cells.Values, 1e-10) {
			t.Errorf("from mode %d on, the cells are wrong", k)
		}
		refolded := LowRank{Factors: fit.Factors}
		if refolded.Fold(k, fit.Unfold(k)); !slices.Equal(refolded.Core, fit.Core) {
			t.Errorf("folding mode %d does not undo unfolding", k)
		}
	}
}

func TestSplitIsEvenMirroredAndOfHighRank(t *testing.T) {
	const p = 200
	split, signs := NewSplit([]int{p, p}, []int{0, 1}, 3).weighed(0, 0.5, -2), mat.NewDense(p, p, nil)
	signs.Apply(func(i, j int, _ float64) float64 { return weightAt(split, i, j) }, signs)
	var svd mat.SVD
	svd.Factorize(signs, mat.SVDNone)
	if top := svd.Values(nil)[0]; top > 2.1*math.Sqrt(p) || !mat.Equal(signs, signs.T()) {
		t.Errorf("the signs have norm %g, and are symmetric: %t", top, mat.Equal(signs, signs.T()))
	}
}

func TestTransformsKeepSignsZerosAndGaps(t *testing.T) {
	nan := math.NaN()
	x, _ := FromArray(Axes(3, 3), []float64{-4, 0, nan, 1, 1, 1, 0, 0, 0}, RowMajor)
	check := func(what string, y *Tensor, err error, want ...float64) {
		var got []float64
		for _, v := range y.Stored() {
			got = append(got, v)
		}
		if err != nil || fmt.Sprintf("%.6f", got[:len(want)]) != fmt.Sprintf("%.6f", want) {
			t.Errorf("%s: got %v, want %v (error: %v)", what, got, want, err)
		}
	}
	for transform, want := range map[Transform]float64{Log1p: -math.Log(5), Sqrt: -2, Binary: -1} {
		y, err := x.Transform(t.Context(), transform)
		check(string(transform), y, err, want, 0, nan)
	}
	y, err := x.Standardize(t.Context(), 0)
	check("standardize", y, err, -math.Sqrt2, 0, nan, 1, 1, 1, 0, 0, 0)
}
