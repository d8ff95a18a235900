package tenmix_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/report"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// TestPromises runs one suite over every estimator and method.
func TestPromises(t *testing.T) {
	shape := []int{64, 50, 45}
	_, values := draw(t, simulate.Design{Shape: shape, Ranks: []int{3, 2, 4}, Level: 3})
	for name, estimate := range map[string]estimator{"Mixed": tenmix.Mixed, "Tucker": tenmix.Tucker, "Blocks": tenmix.Blocks} {
		for _, method := range methods {
			t.Run(fmt.Sprint(name, "/", method), func(t *testing.T) {
				checkPromises(t, estimate, tenmix.Options{Ranks: []int{3, 2, 4}, Method: method}, shape, nil, values)
			})
		}
	}
	_, counts := draw(t, simulate.Design{Shape: []int{50, 40, 9}, Ranks: []int{3, 2, 2}, Noise: simulate.Poisson, Level: 2, Concentration: 0.2, DegreeSpread: 1})
	for name, estimate := range map[string]estimator{"Mixed": tenmix.Mixed, "Blocks": tenmix.Blocks} {
		t.Run(name+"/counts", func(t *testing.T) {
			checkPromises(t, estimate, tenmix.Options{Ranks: []int{3, 2, 2}, Family: tenmix.Counts}, []int{50, 40, 9}, nil, counts)
		})
	}
	const layers, n = 4, 90
	network, _ := drawNetwork(t, simulate.NetworkDesign{Nodes: n, Layers: layers, Communities: 3, Degree: 20, Contrast: 5})
	weight, edges := weightsOf(network), make([]float64, layers*n*n)
	for c := range edges {
		edges[c] = weight(c/n/n, c/n%n, c%n)
	}
	for _, method := range methods[:2] {
		t.Run(fmt.Sprint("Communities/", method), func(t *testing.T) {
			checkPromises(t, tenmix.Communities, tenmix.Options{Ranks: []int{3}, Method: method}, []int{layers, n, n}, []int{1, 2}, edges)
		})
	}
}

func checkPromises(t *testing.T, estimate estimator, opts tenmix.Options, shape, nodes []int, values []float64) {
	t.Helper()
	run := func(x *tensor.Tensor) *tenmix.Fit {
		x.Nodes = nodes
		return must(estimate(t.Context(), x, opts))
	}
	own := slices.Clone(values)
	x := dense(shape, own)
	want := run(x)
	if !slices.Equal(own, values) {
		t.Error("the input was written to")
	}

	for storage, x := range map[string]*tensor.Tensor{"dense": x, "sparse": sparse(x, tensor.Zero, nil)} {
		opts.Threads = 1
		one := run(x)
		opts.Threads = 3
		three := run(x)
		if one.ErrorsTook = three.ErrorsTook; !reflect.DeepEqual(one, three) {
			t.Errorf("%s: the thread count changes the result", storage)
		}
		if !floats.EqualApprox(numbers(one), numbers(want), 1e-9) {
			t.Errorf("%s: the storage changes the result", storage)
		}
	}

	for _, scale := range []float64{1e-250, 1e250} {
		got := run(dense(shape, floats.ScaleTo(own, scale, values)))
		floats.Scale(1/scale, got.Core.Values)
		if !floats.EqualApprox(numbers(got), numbers(want), 1e-9) || !floats.EqualApprox(got.Core.Values, want.Core.Values, 1e-9) {
			t.Errorf("a scale of %g changes the result", scale)
		}
	}

	single := make([]float32, len(values))
	for i, v := range values {
		single[i] = float32(v)
	}
	if !floats.EqualApprox(numbers(run(dense(shape, single))), numbers(want), 1e-5) {
		t.Error("float32 changes the result")
	}

	for _, empty := range []*tensor.Tensor{nil, {}, {Modes: x.Modes, Nodes: nodes}} {
		if _, err := estimate(t.Context(), empty, opts); err == nil || !strings.Contains(err.Error(), "has no cells") {
			t.Errorf("a tensor without cells gives %v", err)
		}
	}
	failing := opts
	failing.Progress = func(string) { panic(io.ErrClosedPipe) }
	if _, err := estimate(t.Context(), x, failing); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a panic comes back as %v", err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := estimate(cancelled, x, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit returns %v", err)
	}
}

func TestAModeNamedNodeIsNotTakenForTheTiedOnes(t *testing.T) {
	shape := []int{8, 8, 8}
	model, _ := drawTensor(t, simulate.Design{Shape: shape, Ranks: []int{2}})
	shares := []*mat.Dense{model.Memberships[0], model.Memberships[1], model.Memberships[1]}
	_, x := drawTensor(t, simulate.Design{Shape: shape, Ranks: []int{2}, Memberships: shares, Noise: simulate.None})
	x.Modes[0].Name, x.Nodes = "node", []int{1, 2}
	if got := must(mixed(t, x, tenmix.Auto, 2).Predict("3", "5", "7")); math.Abs(got-x.At(3, 5, 7)) > 1e-6 {
		t.Errorf("predicted %g, want %g", got, x.At(3, 5, 7))
	}
}

func TestCommunitiesBeginAtTheStart(t *testing.T) {
	// Four cliques in a ring fall into two halves in two ways that are equally likely.
	x := networkOf(1, 40, func(_, i, j int) float64 {
		if apart := (i/10 - j/10 + 4) % 4; i != j && (apart == 0 || apart != 2 && (i+j)%2 == 0) {
			return 1
		}
		return 0
	})
	start := communitiesOf(t, x, 2, tenmix.Auto)
	for turn := range 2 {
		for i := range 40 {
			start.Modes[0].Communities[i] = (i/10 + turn) % 4 / 2
		}
		got := must(tenmix.Communities(t.Context(), x, tenmix.Options{Start: start})).Modes[0].Communities
		if must(score.Communities(got, start.Modes[0].Communities)).ARI != 1 {
			t.Errorf("from %v\n  to %v", start.Modes[0].Communities, got)
		}
	}
	if _, err := tenmix.Communities(t.Context(), x, tenmix.Options{Start: start, Ranks: []int{3}}); !errors.As(err, new(tenmix.OptionError)) {
		t.Errorf("a start with another number of communities gives %v", err)
	}
}

func TestMisuseIsAnErrorAndNotAPanic(t *testing.T) {
	_, x := drawTensor(t, simulate.Design{Shape: []int{9, 8, 7}})
	opts := tenmix.Options{Ranks: []int{2}}
	loadings, blocks, shares := must(tenmix.Tucker(t.Context(), x, opts)), must(tenmix.Blocks(t.Context(), x, opts)), mixed(t, x, tenmix.Auto, 2)
	if leaders, sizes := loadings.Modes[0].Leaders(3); leaders != nil || sizes != nil {
		t.Errorf("loadings have the leaders %v", leaders)
	}
	if leaders, _ := shares.Modes[0].Leaders(-1); len(leaders) != 2 || len(leaders[0]) != 0 {
		t.Errorf("fewer than no leaders are %v", leaders)
	}
	cut := *shares
	cut.Core.Values = cut.Core.Values[1:]
	relabelled := *x
	relabelled.Modes = tensor.Axes(9, 8, 70)
	var none *tenmix.Fit
	for call, err := range map[string]error{
		"Compare in no mode":             errorOf(shares.Mode("none").Compare("0", "1")),
		"Compare in no fit":              errorOf(none.Mode("none").Compare("0", "1")),
		"Predict with no fit":            errorOf(none.Predict("0", "0", "0")),
		"Predict with a cut core":        errorOf(cut.Predict("0", "0", "0")),
		"PredictCells of ragged columns": errorOf(shares.PredictCells(t.Context(), [][]string{{"0", "1"}, {"0"}, {"0"}})),
		"Assign with no fit":             errorOf(none.Assign(t.Context(), "mode1", x)),
		"Assign of nil":                  errorOf(shares.Assign(t.Context(), "mode1", nil)),
		"Assign of a matrix":             errorOf(shares.Assign(t.Context(), "mode1", dense([]int{1, 2}, []float64{1, 2}))),
		"Describe with no fit":           errorOf(inspect.Describe(t.Context(), x, none)),
		"Holdout of nil":                 errorOf(inspect.Holdout(t.Context(), nil, shares, 0.1, opts)),
		"Resample of loadings":           inspect.Resample(t.Context(), x, loadings, 2, opts),
		"Ranks of nil":                   errorOf(tenmix.Ranks(t.Context(), nil, opts)),
		"Mixed with more labels":         errorOf(tenmix.Mixed(t.Context(), &relabelled, opts)),
		"Mixed from an empty start":      errorOf(tenmix.Mixed(t.Context(), x, tenmix.Options{Start: &tenmix.Fit{}})),
		"result.Write of nil":            errorOf(result.Write(t.Context(), t.TempDir(), nil)),
		"result.Write with no fit":       errorOf(result.Write(t.Context(), t.TempDir(), &result.Result{})),
		"result.Write of a cut core":     errorOf(result.Write(t.Context(), t.TempDir(), &result.Result{Fit: &cut})),
		"report.Write of nil":            report.Write(io.Discard, nil),
		"report.Write with no fit":       report.Write(io.Discard, &result.Result{}),
		"score.Memberships of blocks":    errorOf(score.Memberships(blocks.Modes[0].Memberships, shares.Modes[0].Memberships)),
		"score.Loadings of nil":          errorOf(score.Loadings(nil, loadings.Modes[0].Loadings)),
	} {
		if err == nil || errors.As(err, new(*parallel.Panic)) {
			t.Errorf("%s: %v", call, err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
