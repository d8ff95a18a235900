package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// A rerun fits one tensor time and again, with no pass small enough to save.
type rerun struct {
	x        *tensor.Tensor
	estimate estimator
	tenmix.Options
}

// run returns the fit and its reports of progress. It is interrupted at the given
// report, if that is above 0, and saves nothing without a folder.
func (r rerun) run(t *testing.T, folder string, stop int) (fit *tenmix.Fit, reports []string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.Progress = func(doing string) {
		if reports = append(reports, doing); len(reports) == stop {
			cancel()
		}
	}
	if folder != "" {
		s := saving{terminal: &terminal{quiet: true, err: os.Stderr}, call: "the same"}
		r.x = s.begin(r.x, folder)
		s.largest = 0
		defer s.end(false)
	}
	fit, err := r.estimate(ctx, r.x, r.Options)
	if stop > 0 && !errors.Is(err, context.Canceled) || stop == 0 && err != nil {
		t.Fatalf("interrupted at report %d: %v", stop, err)
	}
	return fit, reports
}

func readSimulated(t *testing.T, args string, r reading) *tensor.Tensor {
	t.Helper()
	x, err := r.read(t.Context(), &terminal{quiet: true, err: os.Stderr}, []string{simulated(t, args)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	return x
}

func TestSweepsCarryOnFromTheirLoadings(t *testing.T) {
	for _, data := range []string{
		"mixed --size 200,301,20 --cells 3000",
		"mixed --size 20,15,12 --noise 6 --missing 0.3",
		"mixed --size 12,10,9,8 --noise 30",
	} {
		t.Run(data, func(t *testing.T) {
			r := rerun{readSimulated(t, data, reading{}), tenmix.Tucker, tenmix.Options{Ranks: []int{3}, MaxSweeps: 12}}
			want, all := r.run(t, "", 0)
			folder := filepath.Join(t.TempDir(), "out")
			r.run(t, folder, len(all)-2)
			got, again := r.run(t, folder, 0)
			if len(again) >= len(all) {
				t.Errorf("the rerun took %d steps of %d", len(again), len(all))
			}
			if !reflect.DeepEqual(got, want) {
				t.Error("the rerun differs from an unbroken run")
			}
		})
	}
}

func TestNetworksCarryOnFromTheirStages(t *testing.T) {
	t.Run("communities", func(t *testing.T) { checkNetworkStages(t, tenmix.Communities) })
	t.Run("changes", func(t *testing.T) { checkNetworkStages(t, tenmix.Changes) })
}

func checkNetworkStages(t *testing.T, estimate estimator) {
	network := reading{options: tensorio.Options{Network: true, Nodes: []string{"source", "target"}}}
	r := rerun{x: readSimulated(t, "network --size 90 --layers 3 --degree 8", network), estimate: estimate}
	want, all := r.run(t, "", 0)
	folder := filepath.Join(t.TempDir(), "out")
	choosing := func(doing string) bool { return strings.HasPrefix(doing, "trying") }

	r.run(t, folder, 1+slices.IndexFunc(all, choosing))
	r.run(t, folder, 1+slices.Index(all, "raising the likelihood"))
	got, again := r.run(t, folder, 0)
	if slices.ContainsFunc(again, choosing) {
		t.Errorf("an unbroken run reports %q, and the rerun %q", all, again)
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the rerun differs from an unbroken run")
	}

	// A stage that is done again is saved again.
	before, _ := os.ReadFile(folder + ".unfinished")
	if got, _ = r.run(t, folder, 0); !reflect.DeepEqual(got, want) {
		t.Error("a run with every stage saved differs from an unbroken run")
	}
	if after, err := os.ReadFile(folder + ".unfinished"); err != nil || len(after) != len(before) {
		t.Errorf("with every stage saved, the file grew from %d to %d bytes: %v", len(before), len(after), err)
	}
}
