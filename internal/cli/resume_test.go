package cli

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

func mustRun(t *testing.T, args ...string) call {
	t.Helper()
	c := callTenmix(t, args...)
	if c.status != 0 {
		t.Fatalf("%v: exit status %d:\n%s", args, c.status, c.stderr)
	}
	return c
}

// simulated returns the data file that a call of simulate writes.
func simulated(t *testing.T, args string) string {
	t.Helper()
	truth := filepath.Join(t.TempDir(), "truth")
	mustRun(t, append(strings.Fields("simulate "+args), "--out", truth)...)
	data, _ := filepath.Glob(filepath.Join(truth, "data.*"))
	return data[0]
}

// checkSameTables compares two results: their words exactly, and their numbers within 1e-6.
func checkSameTables(t *testing.T, got, want string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(want, "*.csv"))
	if len(paths) == 0 {
		t.Fatalf("%s has no tables", want)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		these, those := slices.Concat(mustReadCSV(t, filepath.Join(got, name))...), slices.Concat(mustReadCSV(t, path)...)
		if len(these) != len(those) {
			t.Fatalf("%s has %d fields, not %d", name, len(these), len(those))
		}
		for i, field := range these {
			a, errA := strconv.ParseFloat(field, 64)
			b, errB := strconv.ParseFloat(those[i], 64)
			if field != those[i] && (errA != nil || errB != nil || !(math.Abs(a-b) <= 1e-6*max(1, math.Abs(b)))) {
				t.Fatalf("%s has %s for %s", name, field, those[i])
			}
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// interrupt runs mixed until its second sweep begins.
func interrupt(t *testing.T, args []string) {
	t.Helper()
	screen := &terminal{quiet: true, err: os.Stderr, call: slices.Concat([]string{"tenmix"}, args)}
	cmd := newFitCommand(screen, new(reading), func(ctx context.Context, x *tensor.Tensor, opts tenmix.Options) (*tenmix.Fit, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		opts.Progress = func(doing string) {
			if doing == "sweep 2" {
				cancel()
			}
		}
		return tenmix.Mixed(ctx, x, opts)
	}, &cobra.Command{SilenceErrors: true, SilenceUsage: true})
	cmd.SetArgs(args[1:])
	if cmd.ExecuteContext(t.Context()) == nil {
		t.Fatal("the fit ended before it could be interrupted")
	}
}

func TestAnInterruptedFitCarriesOn(t *testing.T) {
	data, dir := simulated(t, "mixed --size 30,25,20 --noise 2 --missing 0.1"), t.TempDir()
	unbroken, out := filepath.Join(dir, "unbroken"), filepath.Join(dir, "new", "out")
	state, args := out+".unfinished", []string{"mixed", data, "--out", out}
	mustRun(t, "mixed", data, "--out", unbroken)

	if interrupt(t, args); exists(state) {
		t.Fatal("a short fit has saved its progress")
	}
	if interrupt(t, append(args, "--save-after", "0")); !exists(state) || exists(out) {
		t.Fatalf("saved: %t; result: %t", exists(state), exists(out))
	}
	if c := mustRun(t, append(args, "--seed", "1")...); !strings.Contains(c.stderr, "is not used") || !exists(state) {
		t.Errorf("with other flags, the state is kept: %t\n%s", exists(state), c.stderr)
	}
	if c := mustRun(t, append(args, "--no-report")...); !strings.Contains(c.stderr, "Carrying on") || exists(state) {
		t.Errorf("with the same flags, the state is kept: %t\n%s", exists(state), c.stderr)
	}
	checkSameTables(t, out, unbroken)

	interrupt(t, append(args, "--save-after=0"))
	if err := os.Chtimes(data, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if c := mustRun(t, args...); !strings.Contains(c.stderr, "is not used") {
		t.Errorf("with other data:\n%s", c.stderr)
	}
}

func TestAResumedFitDoesNotRepeatItsPasses(t *testing.T) {
	const p = 20
	passes := 0
	x, _ := store.Stream(tensor.Axes(p, p, p), []int{0, 1, 2}, func(_ context.Context, cells []float64, first int) error {
		for c := range cells {
			cells[c] = math.Sin(float64((first + c) * (first + c)))
		}
		if len(cells) > 1 {
			passes++
		}
		return nil
	})
	folder, counts := filepath.Join(t.TempDir(), "out"), []int{}
	for range 2 {
		s := saving{terminal: &terminal{quiet: true, err: os.Stderr}, call: "the same"}
		passes = 0
		if _, err := tenmix.Tucker(t.Context(), s.begin((*tensor.Tensor)(x), folder), tenmix.Options{Ranks: []int{2}, MaxSweeps: 5}); err != nil {
			t.Fatal(err)
		}
		s.end(false)
		counts = append(counts, passes)
	}
	if counts[0] == 0 || counts[1] != 0 {
		t.Errorf("the two runs made %v passes", counts)
	}
}

func TestAFitOfCountsCarriesOn(t *testing.T) {
	data, dir := simulated(t, "mixed --size 90,70,12 --cells 20000 --degree-spread 1"), t.TempDir()
	unbroken, out := filepath.Join(dir, "unbroken"), filepath.Join(dir, "out")
	args := []string{"mixed", data, "--absent", "zero", "--save-after", "0", "--out"}
	mustRun(t, append(args, unbroken)...)
	interrupt(t, append(args, out))
	if said := mustRun(t, append(args, out)...).stderr; !strings.Contains(said, "Carrying on") {
		t.Error(said)
	}
	checkSameTables(t, out, unbroken)
}
