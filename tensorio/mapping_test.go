//go:build unix

package tensorio_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensorio"
)

func TestAMappedFileThatChangesIsAnError(t *testing.T) {
	values, random := make([]float64, 50*50*50), rand.New(rand.NewPCG(1, 1))
	for i := range values {
		values[i] = random.Float64()
	}
	array := npyFile("<f8", false, []int{50, 50, 50}, encode(binary.LittleEndian, values...))
	for name, change := range map[string]func(path string) error{
		"cut short": func(path string) error { return os.Truncate(path, 200) },
		"rewritten": func(path string) error {
			return os.WriteFile(path, []byte(array[:len(array)-8]+strings.Repeat("\x00", 8)), 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := files{"x.npy": array}.save(t)[0]
			if err := os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)); err != nil {
				t.Fatal(err)
			}
			x, err := tensorio.ReadFile(path, options{})
			if err != nil || x.Err() != nil {
				t.Fatal(err, x.Err())
			}
			if err := change(path); err != nil {
				t.Fatal(err)
			}
			cells := 0
			for range x.Stored() {
				cells++
			}
			if cut := name == "cut short"; cut != (cells < len(values)) || cut != math.IsNaN(x.At(49, 49, 49)) {
				t.Errorf("%d cells, of which the last is %g", cells, x.At(49, 49, 49))
			}
			_, counting := x.Census(t.Context())
			_, centring := x.Center(t.Context(), 0)
			defer parallel.CatchFaults()()
			_, fitting := tenmix.Tucker(tenmix.WithThreads(t.Context(), 4), x, tenmix.Options{Ranks: []int{2}})
			for _, err := range []error{x.Err(), counting, centring, fitting} {
				if err == nil || !strings.Contains(err.Error(), "x.npy: the file has changed") {
					t.Error(err)
				}
			}
			if err := x.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
