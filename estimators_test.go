package tenmix_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

var methods = []tenmix.Method{tenmix.Auto, tenmix.Paper, tenmix.HOSVD}

// must returns a value whose error would be a fault in the test itself or in tenmix.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// some returns all the cases, or under -short the first few.
func some[T any](few int, cases []T) []T {
	if testing.Short() {
		return cases[:few]
	}
	return cases
}

// draw returns a model and its cells.
func draw(t *testing.T, d simulate.Design) (*simulate.Model, []float64) {
	t.Helper()
	model := must(simulate.Mixed(d))
	return model, must(model.Values(t.Context()))
}

func dense[T tensor.Float](shape []int, values []T) *tensor.Tensor {
	return must(tensor.FromArray(tensor.Axes(shape...), values, tensor.RowMajor))
}

// sparse lists the cells of x, each moved by move if that is not nil.
func sparse(x *tensor.Tensor, absent tensor.Absent, move func(at []int)) *tensor.Tensor {
	cells := tensor.Cells{Index: make([][]int32, len(x.Modes)), Absent: absent}
	for at, v := range x.Stored() {
		if at = slices.Clone(at); move != nil {
			move(at)
		}
		for k, i := range at {
			cells.Index[k] = append(cells.Index[k], int32(i))
		}
		cells.Values = append(cells.Values, v)
	}
	y := must(tensor.Sparse(context.Background(), x.Modes, cells))
	y.Nodes = x.Nodes
	return y
}

// rowError is the largest row error over all modes.
func rowError(fit *tenmix.Fit, truth []*mat.Dense) float64 {
	worst := 0.0
	for k, m := range fit.Modes {
		worst = max(worst, must(score.Memberships(m.Memberships, truth[k])).Max)
	}
	return worst
}

func TestNoiseFreeTensorsAreRecovered(t *testing.T) {
	for _, d := range []simulate.Design{
		{Shape: []int{40, 31}, Ranks: []int{4, 4}},
		{Shape: []int{30, 41, 22}, Ranks: []int{3, 4, 2}},
		{Shape: []int{70, 50, 2}, Ranks: []int{3, 3, 2}},
		{Shape: []int{3, 3, 3}, Ranks: []int{3, 3, 3}},
		{Shape: []int{20, 9, 15}, Ranks: []int{2, 1, 2}},
		{Shape: []int{70, 60, 50}, Ranks: []int{9, 10, 11}},
		{Shape: []int{12, 13, 14, 5}, Ranks: []int{2, 3, 4, 2}},
		{Shape: []int{8, 7, 9, 6, 10}, Ranks: []int{2, 3, 2, 2, 3}},
	} {
		d.Noise = simulate.None
		model, values := draw(t, d)
		x := dense(d.Shape, values)
		for _, method := range methods {
			for storage, x := range map[string]*tensor.Tensor{"dense": x, "sparse": sparse(x, tensor.Zero, nil)} {
				fit := must(tenmix.Mixed(t.Context(), x, tenmix.Options{Ranks: d.Ranks, Method: method}))
				if e := rowError(fit, model.Memberships); !(e < 1e-9) || !fit.Converged || fit.Explained < 1-1e-12 || fit.Diagnostics.Warnings() != nil {
					t.Errorf("%v, %s, %s: error %g, converged %t, explained %g, warnings %q", d.Shape, method, storage, e, fit.Converged, fit.Explained, fit.Diagnostics.Warnings())
				}
				// Pure nodes come first in a simulation, so their labels number the true communities.
				for at, got := range dense(d.Ranks, fit.Core.Values).Stored() {
					cell := 0
					for k, j := range at {
						cell = cell*d.Ranks[k] + slices.Index(x.Modes[k].Labels, fit.Core.Modes[k].Labels[j])
					}
					if !slices.Contains(d.Ranks, 1) && math.Abs(got-model.Core[cell]) > 1e-8 {
						t.Fatalf("%v, %s, %s: community mean %v is %g, want %g", d.Shape, method, storage, at, got, model.Core[cell])
					}
				}
			}
		}
	}
}

// numbers flattens what a fit found.
func numbers(fit *tenmix.Fit) []float64 {
	all := []float64{fit.Explained}
	for _, m := range fit.Modes {
		for _, part := range []*mat.Dense{m.Loadings, m.Memberships} {
			if part != nil {
				all = append(all, part.RawMatrix().Data...)
			}
		}
		for _, community := range m.Communities {
			all = append(all, float64(community))
		}
	}
	return all
}

type estimator func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error)

func TestNodeOrderChangesNothing(t *testing.T) {
	shape := []int{40, 30, 20}
	_, values := draw(t, simulate.Design{Shape: shape, Noise: simulate.Poisson, Level: 50})
	x := dense(shape, values)
	reversed := sparse(x, tensor.Zero, func(at []int) { at[1] = shape[1] - 1 - at[1] })
	for _, method := range methods {
		opts := tenmix.Options{Ranks: []int{3}, Method: method}
		a, b := must(tenmix.Mixed(t.Context(), x, opts)).Modes[1], must(tenmix.Mixed(t.Context(), reversed, opts)).Modes[1]
		for i := range shape[1] {
			if !floats.EqualApprox(a.Memberships.RawRowView(i), b.Memberships.RawRowView(shape[1]-1-i), 1e-5) {
				t.Fatalf("%s: node %d depends on its place", method, i)
			}
		}
	}
}

func TestHOSVDGivesTheUnfoldingsSingularVectors(t *testing.T) {
	shape := []int{60, 20, 15}
	_, values := draw(t, simulate.Design{Shape: shape, Level: 20})
	var svd mat.SVD
	svd.Factorize(mat.NewDense(60, 300, values), mat.SVDThinU)
	var want mat.Dense
	svd.UTo(&want)
	got := must(tenmix.Tucker(t.Context(), dense(shape, values), tenmix.Options{Ranks: []int{3}, Method: tenmix.HOSVD})).Modes[0].Loadings
	for j := range 3 {
		if cosine := math.Abs(mat.Dot(got.ColView(j), want.ColView(j))); cosine < 1-1e-12 {
			t.Errorf("column %d has cosine %v", j, cosine)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	shape := []int{12, 6, 5}
	_, noisy := draw(t, simulate.Design{Shape: shape})
	_, rankTwo := draw(t, simulate.Design{Shape: shape, Ranks: []int{2}, Noise: simulate.None})
	single := make([]float32, len(rankTwo))
	for i, v := range rankTwo {
		single[i] = float32(v)
	}
	infinite := slices.Clone(noisy)
	infinite[37] = math.Inf(-1)
	for _, c := range []struct {
		x     *tensor.Tensor
		ranks []int
		want  string
	}{
		{dense(shape, noisy), []int{6, 2, 2}, `rank 6 for mode "mode1" exceeds 4, the product of the other ranks; try Options.Ranks "4,2,2"`},
		{dense(shape, noisy), []int{3, 7, 3}, `rank 7 for mode "mode2" exceeds its 6 nodes; try Options.Ranks "3,6,3"`},
		{dense(shape, noisy), []int{2, 2}, "2 ranks for 3 modes"},
		{dense(shape, noisy), []int{2, -1, 2}, "not -1"},
		{dense(shape, noisy), []int{math.MaxInt}, "exceeds its 12 nodes"},
		{dense(shape, rankTwo), []int{3}, `only rank 2 in mode "mode1", not 3; try Options.Ranks "2,2,2"`},
		{dense(shape, single), []int{2, 3, 2}, `only rank 2 in mode "mode2", not 3`},
		{dense(shape, make([]float64, 360)), []int{2}, "every cell is zero"},
		{sparse(dense(shape, make([]float64, 360)), tensor.Zero, nil), []int{2}, "every cell is zero"},
		{dense(shape, infinite), []int{2}, `mode1 "1", mode2 "1", mode3 "2" is infinite`},
	} {
		for _, method := range methods {
			if _, err := tenmix.Mixed(t.Context(), c.x, tenmix.Options{Ranks: c.ranks, Method: method}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %q", method, err, c.want)
			}
		}
	}
}

func hasWarning(fit *tenmix.Fit, text string) bool {
	return slices.ContainsFunc(fit.Diagnostics.Warnings(), func(w string) bool { return strings.Contains(w, text) })
}

func TestAnUnfinishedFitSaysSo(t *testing.T) {
	shape := []int{30, 30, 30}
	_, values := draw(t, simulate.Design{Shape: shape, Level: 40})
	fit := must(tenmix.Mixed(t.Context(), dense(shape, values), tenmix.Options{Ranks: []int{3}, Method: tenmix.Paper, MaxSweeps: 2}))
	if fit.Converged || fit.Sweeps != 2 || !hasWarning(fit, "not converged") {
		t.Errorf("converged %t after %d sweeps, warnings %q", fit.Converged, fit.Sweeps, fit.Diagnostics.Warnings())
	}
}

func TestEmptyAndCutOffNodesKeepTheirRows(t *testing.T) {
	shape := []int{20, 18, 10}
	model, values := draw(t, simulate.Design{Shape: shape, Noise: simulate.None})
	// Node 20 of the first mode is empty. The last node of each mode has one cell, shared with the others.
	wider := make([]float64, 22*19*11)
	for at, v := range dense(shape, values).Stored() {
		wider[(at[0]*19+at[1])*11+at[2]] = v
	}
	wider[len(wider)-1] = 0.1
	for _, method := range methods {
		fit := must(tenmix.Mixed(t.Context(), dense([]int{22, 19, 11}, wider), tenmix.Options{Ranks: []int{3}, Method: method}))
		shares := fit.Modes[0].Memberships
		if !math.IsNaN(shares.At(20, 0)) || !math.IsNaN(shares.At(21, 0)) || !hasWarning(fit, `"20" has no data`) || !hasWarning(fit, `"21" has no link`) {
			t.Errorf("%s: rows %v and %v, warnings %q", method, shares.RawRowView(20), shares.RawRowView(21), fit.Diagnostics.Warnings())
		}
		if e := must(score.Memberships(shares.Slice(0, 20, 0, 3), model.Memberships[0])).Max; !(e < 1e-9) {
			t.Errorf("%s: the other nodes are off by %g", method, e)
		}
	}
}
