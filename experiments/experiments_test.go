package main

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !scalar.EqualWithinAbs(got, want, tolerance) {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestIntervals(t *testing.T) {
	a, b := mean([]float64{1, 2, 3, 4, 5}), mean([]float64{2, 4, 6, 8, 10})
	near(t, "the margin", a.margin(), 2.776445*math.Sqrt(0.5), 1e-5)
	near(t, "Welch's degrees of freedom", a.minus(b).df, 100.0/17, 1e-12)
	near(t, "the error of an average", average([]estimate{a, b}).se, math.Sqrt(2.5)/2, 1e-12)
	if far := mean([]float64{11, 12, 13}); !a.agrees(b) || a.agrees(far) {
		t.Errorf("%v should agree with %v, and not with %v", a, b, far)
	}
}

func TestSlopes(t *testing.T) {
	s := series{{8, 4, 2}, {1, 1, 1}, {16, 4, 1}}
	slope := s.power([]float64{1, 2, 4})
	near(t, "the slope", slope.value, -1, 1e-12)
	near(t, "its error", slope.se, 1/math.Sqrt(3), 1e-12)
	first := s.jackknife(func(means []float64) float64 { return means[0] })
	near(t, "the jackknife's error for a plain mean", first.se, mean(s.at(0)).se, 1e-12)
}

func TestSpecimenIsTheSimulatorsDraw(t *testing.T) {
	design := simulate.Design{Shape: []int{8, 8, 8}, Evenness: 0.5, NoiseSpread: 0.3, Level: 7, Seed: 4}
	want := must(must(simulate.Mixed(design)).Tensor(t.Context()))
	got := must(must(newSpecimen(t.Context(), design, 8)).at(7))
	for at, v := range want.Stored() {
		near(t, "a cell", got.At(at...), v, 1e-4)
	}
}

func TestAuthorsScoreMergesTies(t *testing.T) {
	groups := []int{0, 1, 2}
	for degrees, want := range map[[3]float64]float64{{1, 2, 3}: 0, {2, 2, 3}: 1.0 / 3} {
		x := must(tensor.FromArray(tensor.Axes(3, 3), []float64{degrees[0], 0, 0, 0, degrees[1], 0, 0, 0, degrees[2]}, tensor.RowMajor))
		x.Nodes = []int{0, 1}
		near(t, "the score of a perfect answer", authorsScore(x, groups, groups), want, 1e-12)
	}
}

func TestTablesAreRedrawnInPlace(t *testing.T) {
	l := lab{out: t.TempDir(), screen: io.Discard}
	page := func(rows string) string { return "Text.\n\n<!-- table a -->\n" + rows + "\n| other |\n" }
	claimed, loose := newTable("a", "x"), newTable("b", "y")
	claimed.add("1")
	if err := l.save("page.md", []byte(page("| old |\n|---|\n"))); err != nil {
		t.Fatal(err)
	}
	if err := l.show(claimed, loose); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"page.md": page("| x |\n|---|\n| 1 |\n"), "b.md": "| y |\n|---|\n"} {
		if got := string(must(os.ReadFile(filepath.Join(l.out, name)))); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestUnknownExperiment(t *testing.T) {
	if _, err := choose([]string{"rates", "ratse"}); err == nil || !strings.Contains(err.Error(), "ratse") {
		t.Errorf("the error is %v, and should name the experiment", err)
	}
}
