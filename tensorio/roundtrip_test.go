package tensorio_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// randomSample has values of every size and sign, and a few that are missing.
func randomSample(random *rand.Rand, f format) sample {
	digits := 17
	if filepath.Ext(f.file) == ".xlsx" {
		digits = 15 // all that a workbook is written with
	}
	s := sample{shape: [3]int{2 + random.IntN(12), 2 + random.IntN(12), 1 + random.IntN(12)}}
	fill := math.Pow(random.Float64(), 2)
	var cells []cell
	for at := range s.shape[0] * s.shape[1] * s.shape[2] {
		c := cell{int32(1 + at/s.shape[2]/s.shape[1]), int32(1 + at/s.shape[2]%s.shape[1]), int32(1 + at%s.shape[2]), math.NaN()}
		if at == 0 || random.IntN(20) > 0 {
			v := random.NormFloat64() * math.Pow(10, float64(random.IntN(61)-30))
			c.Value, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		}
		if f.dense || at == 0 || random.Float64() < fill {
			cells = append(cells, c)
		}
	}
	if !f.dense {
		random.Shuffle(len(cells), func(a, b int) { cells[a], cells[b] = cells[b], cells[a] })
	}
	s.n, s.cells = len(cells), slices.Values(cells)
	return s
}

// byLabels returns the bits of the cells that are not 0, by their labels.
func byLabels(x *tensor.Tensor) map[string]uint64 {
	cells := make(map[string]uint64)
	for at, v := range x.Stored() {
		labels := make([]string, len(at))
		for k, i := range at {
			labels[k] = x.Modes[k].Labels[i]
		}
		if math.IsNaN(v) {
			v = math.NaN() // a float32 has other bits for it
		}
		if v != 0 {
			cells[fmt.Sprintf("%q", labels)] = math.Float64bits(v)
		}
	}
	return cells
}

func TestEveryFormatGivesBackWhatWasWritten(t *testing.T) {
	for _, f := range formats {
		t.Run(f.file, func(t *testing.T) {
			for seed := range uint64(12) {
				s, path := randomSample(rand.New(rand.NewPCG(seed, 1)), f), filepath.Join(t.TempDir(), f.file)
				if seed == 0 && filepath.Ext(f.file) != ".xlsx" {
					s = largeSample(30_000, f.dense) // more than one chunk
				}
				if err := f.save(path, s); err != nil {
					t.Fatal(err)
				}
				x, err := tensorio.ReadFile(path, f.opts)
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				want := make(map[string]uint64)
				for c := range s.cells {
					at := []int32{c.I, c.J, c.K}
					if len(x.Modes) == 2 {
						at = []int32{c.I, (c.J-1)*int32(s.shape[2]) + c.K}
					}
					var labels []string
					for _, i := range at {
						labels = append(labels, strconv.Itoa(int(i)-1+f.first))
					}
					want[fmt.Sprintf("%q", labels)] = math.Float64bits(c.Value)
				}
				if got := byLabels(x); !maps.Equal(got, want) {
					t.Errorf("seed %d: the %d cells differ from the %d written", seed, len(got), len(want))
				}
				if err := x.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestAnyLabelSurvivesAnySeparator(t *testing.T) {
	pieces := []string{"a", "é", "東", "0", "7", "NA", ",", ";", "|", `"`, " ", "\t", "\n", "#", "=", "-", "."}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		rows, want := [][]string{{"first", "second", "value"}}, make(map[string]uint64)
		for len(want) < 30 {
			labels := make([]string, 2)
			for k := range labels {
				for labels[k] == "" || random.IntN(3) > 0 {
					labels[k] = strings.TrimSpace(labels[k] + pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))])
				}
			}
			if key, v := fmt.Sprintf("%q", labels), float64(1+len(want)); want[key] == 0 {
				rows, want[key] = append(rows, append(labels, fmt.Sprint(v))), math.Float64bits(v)
			}
		}
		var text bytes.Buffer
		w := stdcsv.NewWriter(&text)
		w.Comma = rune(",;\t|"[seed%4])
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		x, _, err := tensorio.ReadFrom(t.Context(), "labels", &text, options{Modes: list("first second"), Absent: "zero"})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got := byLabels(x); !maps.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

// The table spans several chunks, and its repeats add up with rounding.
func TestOrderOfRowsAndNumberOfThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := rand.New(rand.NewPCG(3, 3))
	rows, last := make([]string, 40_000), make(map[string]uint64)
	for i := range rows {
		labels, v := []string{fmt.Sprint("a long label ", random.IntN(150)), fmt.Sprint(random.IntN(100))}, random.Float64()
		rows[i], last[fmt.Sprintf("%q", labels)] = fmt.Sprintf("%s,%s,%v\n", labels[0], labels[1], v), math.Float64bits(v)
	}
	read := func(threads int, rule tensorio.Repeats) *tensor.Tensor {
		runtime.GOMAXPROCS(threads)
		x, _, err := tensorio.ReadFrom(t.Context(), "rows", strings.NewReader("a,b,v\n"+strings.Join(rows, "")), options{Repeats: rule, Absent: "zero"})
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	if !maps.Equal(byLabels(read(4, "last")), last) {
		t.Error("--repeats last did not keep the last rows")
	}
	one := read(1, "sum")
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	if other := read(4, "sum"); fmt.Sprint(one.Modes) != fmt.Sprint(other.Modes) || !maps.Equal(byLabels(one), byLabels(other)) {
		t.Error("shuffled rows on 4 threads gave another tensor")
	}
}
