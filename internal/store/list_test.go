package store

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

func nonzero(v float64) (float64, bool) { return v, v != 0 }

// The gradient in a factor is the projection, times the core.
func checkGradient(t *testing.T, what string, l *List, x *Tensor) {
	t.Helper()
	fit := randomFit(x.Shape())
	got, err := l.Gradient(t.Context(), fit, nil)
	for k := range fit.Factors {
		y, _ := x.Projector()(t.Context(), fit.Factors, k)
		var factor, core mat.Dense
		factor.Mul(y, fit.Unfold(k).T())
		core.Mul(fit.Factors[k].T(), y)
		checkMatrix(t, fmt.Sprint(what, ": factor ", k), got.Factors[k], &factor, err)
		checkMatrix(t, what+": the core", got.Unfold(k), &core, err)
	}
}

func TestListsMatchProjections(t *testing.T) {
	eachTensor(t, func(t *testing.T, xs map[string]*Tensor, _ []int, cells Cells) {
		for name, x := range xs {
			l, _ := x.List(t.Context(), len(cells.Values), nonzero)
			checkGradient(t, name, l, x)
		}
	})
}

// Weighed by the values, the moments of a node times its row are the gradient of half the squares of the fit.
func TestMomentsMatchGradients(t *testing.T) {
	eachTensor(t, func(t *testing.T, xs map[string]*Tensor, shape []int, cells Cells) {
		l, _ := xs["sparse"].List(t.Context(), len(cells.Values), nonzero)
		fit := randomFit(shape)
		moments, err := l.Moments(t.Context(), fit, func(fitted, values []float64) { copy(fitted, values) })
		want, _ := l.Gradient(t.Context(), fit, floats.Mul)
		for k, factor := range fit.Factors {
			got := kernel.NewMatrix(factor.Dims())
			for i := range got.Rows {
				linalg.Packed(moments[0][k].Row(i)).Times(got.Row(i), factor.RawRowView(i))
			}
			checkMatrix(t, fmt.Sprint("mode ", k), got.Dense(), want.Factors[k], err)
		}
	})
}

func TestAListThatMemoryCannotHoldIsPickedAnew(t *testing.T) {
	useSlabsOf(t, 8000)
	xs, _ := storages(t, []int{21, 17, 29}, 0.5)
	want := xs["row-major"]
	x, _ := Stream(want.Modes, AxesOf(RowMajor, 3), sourceOver(laidOut(want, AxesOf(RowMajor, 3))))
	l, _ := x.List(t.Context(), math.MaxInt32, nonzero)
	mapped, _ := l.Map(t.Context(), randomFit(want.Shape()), nil, func(fitted, values, _ []float64) { copy(fitted, values) })
	if l.held != nil {
		t.Error("the list is held")
	}
	checkGradient(t, "in pieces", mapped, want)
}
