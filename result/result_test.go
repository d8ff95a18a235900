package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

func sample(names ...string) *Result {
	nan, labels := math.NaN(), []string{"=1+1", "-3", "007", "a,\"b\"\nc"}
	fit := &tenmix.Fit{Model: tenmix.MixedModel, Method: tenmix.Paper, Explained: 0.5, Sweeps: 3, Diagnostics: tenmix.Diagnostics{{Code: tenmix.WeakSignal, Level: tenmix.Warning, Mode: "row", Message: "mind"}}}
	fit.Core.Values = make([]float64, 1<<len(names))
	fit.Core.Values[1] = 1e-300
	for _, name := range names {
		fit.Modes = append(fit.Modes, tenmix.ModeFit{
			Name: name, Labels: labels, Rank: 2, Pure: labels[:2], Spectrum: []float64{2, 1},
			Memberships: mat.NewDense(4, 2, []float64{1, 0, 0, 1, 1.0 / 3, 2.0 / 3, nan, nan}),
			Loadings:    mat.NewDense(4, 2, []float64{1, 2, 3, 4, 5, -6, nan, nan}),
			Scales:      []float64{1, 1, 0.5, nan},
			Communities: []int{0, 1, 1, -1}, Confidence: []float64{1, 1, 0.7, nan},
		})
		fit.Core.Modes = append(fit.Core.Modes, tensor.Mode{Name: name, Labels: labels[:2]})
	}
	return &Result{Fit: fit, Run: Run{Call: []string{"tenmix", "mixed"}, Seed: 7}}
}

// spell prints a result with the matrices behind its pointers. NaNs compare equal that way.
func spell(r *Result) string {
	fit := *r.Fit
	var text string
	for _, m := range fit.Modes {
		for _, p := range parts {
			if values := p.get(&m); values != nil {
				text += fmt.Sprint(p.name, values.RawMatrix())
			}
		}
		text += fmt.Sprint(m.Name, m.Labels, m.Rank, m.Pure, m.Spectrum)
	}
	fit.Modes = nil
	return text + fmt.Sprint(fit, r.Run)
}

func write(t testing.TB, dir string, r *Result, more ...File) {
	t.Helper()
	if _, err := Write(t.Context(), dir, r, more...); err != nil {
		t.Fatal(err)
	}
}

func checkHolds(t *testing.T, dir string, want *Result) {
	t.Helper()
	got, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	if spell(got) != spell(want) {
		t.Errorf("read\n%s\nwant\n%s", spell(got), spell(want))
	}
	if beside, _ := os.ReadDir(filepath.Dir(dir)); len(beside) != 1 {
		t.Errorf("left beside the result: %v", beside)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestResultsComeBackAsWritten(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), sample("city", "CITY", "../../x", "", "@x", strings.Repeat("語", 200))
	write(t, dir, r)
	checkHolds(t, dir, r)
	if got, want := Stems(r.Fit)[:5], []string{"city", "CITY_2", ".._.._x", "_4", "_x"}; !slices.Equal(got, want) {
		t.Errorf("stems %q, want %q", got, want)
	}
	text, _ := os.ReadFile(filepath.Join(dir, "memberships_city.csv"))
	if want := "city,'=1+1,-3\n'=1+1,1,0\n-3,0,1\n007,0.3333333333333333,0.6666666666666666\n\"a,\"\"b\"\"\nc\",,\n"; string(text) != want {
		t.Errorf("memberships:\n%s\nwant:\n%s", text, want)
	}
}

func TestEscapingIsReversible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.StringOf(rapid.SampledFrom([]rune("'=+-@ \t1.eInfx"))).Draw(t, "label")
		if got := unescape(escape(label)); got != label {
			t.Fatalf("%q came back as %q", label, got)
		}
	})
	for label, want := range map[string]string{"-3": "-3", "+1e5": "+1e5", "-Inf": "'-Inf", "-1+2": "'-1+2", "'s": "'s", "'=x": "''=x", "@a": "'@a"} {
		if got := escape(label); got != want {
			t.Errorf("%q is written as %q, want %q", label, got, want)
		}
	}
}

func TestOnlyAnEarlierResultIsReplaced(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	write(t, dir, sample("a", "b"))
	put(t, filepath.Join(dir, "notes.txt"), "mine")
	write(t, dir, sample("c", "d"))
	checkHolds(t, dir, sample("c", "d"))
	if notes, _ := os.ReadFile(filepath.Join(dir, "notes.txt")); string(notes) != "mine" {
		t.Error("the user's file is lost")
	}
	if _, err := os.Stat(filepath.Join(dir, "memberships_a.csv")); err == nil {
		t.Error("a file of the earlier result remains")
	}
	if err := Check(dir, []string{filepath.Join(dir, "core.csv")}); err == nil {
		t.Error("an input would be replaced")
	}

	other := t.TempDir()
	put(t, filepath.Join(other, "result.json"), `{"format": 1}`)
	for _, place := range []string{other, filepath.Join(other, "result.json")} {
		if _, err := Write(t.Context(), place, sample("a", "b")); err == nil || !strings.Contains(err.Error(), "another folder") {
			t.Errorf("writing over %s: %v", place, err)
		}
	}
}

func TestAFailedWriteLeavesTheEarlierResultWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	write(t, dir, sample("a", "b"))
	put(t, filepath.Join(dir, "notes.txt"), "mine")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for _, file := range []File{
		{"full", func(context.Context, io.Writer) error { return errors.New("no space left on device") }},
		{"notes.txt", func(context.Context, io.Writer) error { return nil }},
		{"interrupted", func(context.Context, io.Writer) error { interrupt(); return nil }},
	} {
		if _, err := Write(ctx, dir, sample("c", "d"), file); err == nil {
			t.Errorf("%s: no error", file.Name)
		}
		checkHolds(t, dir, sample("a", "b"))
	}
}

func TestAnEditedResultIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"memberships_a.csv": "a,x,y\n1,0,1\n", "loadings_b.csv": "", "core.csv": "a,b,value\nx,y,1\ny,x,2\n",
		"result.json": `{"format": 3, "command": "mixed", "modes": [{}]}`,
	} {
		dir := filepath.Join(t.TempDir(), "out")
		write(t, dir, sample("a", "b"))
		put(t, filepath.Join(dir, name), text)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
