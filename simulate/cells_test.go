package simulate

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

var small = []int{50, 40, 50}

func draw(t *testing.T, d Design) []float64 { return must(must(Mixed(d)).Values(t.Context())) }

func share(values []float64, is func(float64) bool) float64 {
	return float64(floats.Count(is, values)) / float64(len(values))
}

// Each law is known by its chance of lying within a few bounds.
func TestNoiseFollowsItsLaw(t *testing.T) {
	gaussian := func(bound float64) float64 { return math.Erf(bound / math.Sqrt2) }
	unequal := func(b float64) func(float64) float64 {
		return func(bound float64) (chance float64) {
			for u := 0.0005; u < 1; u += 0.001 {
				chance += 0.001 * distuv.Beta{Alpha: b, Beta: b}.Prob(u) * gaussian(bound/u)
			}
			return chance
		}
	}
	means := draw(t, Design{Shape: small, Noise: None})
	for _, c := range []struct {
		noise    Noise
		evenness float64
		within   func(bound float64) float64
	}{
		{Unequal, 0, unequal(1)},
		{Unequal, 4, unequal(4)},
		{Gaussian, 0, gaussian},
		{Heavy, 0, func(b float64) float64 { return 2*distuv.StudentsT{Sigma: 1 / math.Sqrt(3), Nu: 3}.CDF(b) - 1 }},
		{Outliers, 0, func(b float64) float64 { return 0.99*gaussian(b) + 0.01*gaussian(b/50) }},
	} {
		noise := draw(t, Design{Shape: small, Noise: c.noise, Level: 5, Evenness: c.evenness})
		floats.Sub(noise, means)
		n := float64(len(noise))
		for _, bound := range []float64{0.1, 1, 2, 30} {
			want := c.within(bound)
			got := share(noise, func(e float64) bool { return math.Abs(e) < 5*bound })
			near(t, string(c.noise)+": share within a bound", got, want, 4*math.Sqrt(math.Abs(want*(1-want))/n)+1/n)
		}
		near(t, "share of positive errors", share(noise, func(e float64) bool { return e > 0 }), 0.5, 2/math.Sqrt(n))
		near(t, "correlation of neighbours", stat.Correlation(noise[1:], noise[:len(noise)-1], nil), 0, 4/math.Sqrt(n))
	}
}

func TestSymmetricBeta(t *testing.T) {
	s, draws := newStream(0, forCells, 0), make([]float64, 50000)
	for _, b := range []float64{1e-4, 0.25, 0.75, 30} {
		for i := range draws {
			draws[i] = s.symmetricBeta(b)
		}
		for _, bound := range []float64{0.01, 0.2, 0.45, 0.9} {
			got := share(draws, func(v float64) bool { return v < bound })
			near(t, "share below a bound", got, distuv.Beta{Alpha: b, Beta: b}.CDF(bound), 2/math.Sqrt(float64(len(draws))))
		}
	}
}

func TestNoisyNodes(t *testing.T) {
	noise := draw(t, Design{Shape: small, Noise: Gaussian, NoiseSpread: 0.5})
	floats.Sub(noise, draw(t, Design{Shape: small, Noise: None}))
	var logs []float64
	for slice := range slices.Chunk(noise, stride(small, 0)) {
		logs = append(logs, math.Log(stat.StdDev(slice, nil)))
	}
	near(t, "spread of the nodes' noise", stat.StdDev(logs, nil), 0.5, 3*0.5/math.Sqrt(2*float64(len(logs))))
	if _, err := Mixed(Design{Noise: Poisson, NoiseSpread: 0.5}); err == nil {
		t.Error("counts took a spread of noise")
	}
}

func TestCountsHaveTheirMeanAndVariance(t *testing.T) {
	for noise, variance := range map[Noise]func(float64) float64{
		Poisson:   func(mean float64) float64 { return mean },
		Bernoulli: func(mean float64) float64 { return mean * (1 - mean) },
	} {
		m := must(Mixed(Design{Shape: small, Ranks: []int{2}, Noise: noise, Level: 0.7}))
		values := must(m.Values(t.Context()))
		near(t, "mean", stat.Mean(values, nil), 0.7, 0.01)
		near(t, "share of whole numbers", share(values, func(v float64) bool { return v >= 0 && v == math.Round(v) }), 1, 0)
		var squares, expected float64
		for position, v := range values {
			mean := definition(m, position)
			squares, expected = squares+(v-mean)*(v-mean), expected+variance(mean)
		}
		near(t, "variance over that expected", squares/expected, 1, 0.025)
	}
}

func TestMirrorsAreOneDraw(t *testing.T) {
	shape := []int{34, 34, 34}
	for _, tied := range [][]int{{0, 1}, {0, 2}, {1, 2}} {
		m := must(Mixed(Design{Shape: shape, Symmetric: tied, Missing: 0.2, MissingSpread: 1, DegreeSpread: 1}))
		values := must(m.Values(t.Context()))
		for position, v := range values {
			at := locate(position, shape)
			at[tied[0]], at[tied[1]] = at[tied[1]], at[tied[0]]
			if mirror := values[positionOf(at, shape)]; math.Float64bits(mirror) != math.Float64bits(v) {
				t.Fatalf("modes %v: cell %v is %g, and its mirror %g", tied, at, mirror, v)
			}
		}
		if nodes := must(m.Tensor(t.Context())).Nodes; !slices.Equal(nodes, tied) {
			t.Errorf("the tensor's nodes are modes %v, want %v", nodes, tied)
		}
	}
}

func TestMissingCells(t *testing.T) {
	whole := draw(t, Design{Shape: small})
	for _, d := range []Design{{Missing: 0.3}, {Missing: 0.05, MissingSpread: 0.5}, {Missing: 0.95, MissingSpread: 0.5}} {
		d.Shape = small
		values := draw(t, d)
		near(t, "share missing", share(values, math.IsNaN), d.Missing, 0.005)
		for c, v := range values {
			if !math.IsNaN(v) && v != whole[c] {
				t.Fatalf("cell %d is %g, but %g when none is missing", c, v, whole[c])
			}
		}
		var logRates []float64
		for slice := range slices.Chunk(values, stride(small, 0)) {
			rate := share(slice, math.IsNaN)
			logRates = append(logRates, math.Log(min(rate, 1-rate)))
		}
		near(t, "spread of the nodes' rates", stat.StdDev(logRates, nil), d.MissingSpread, 0.15)
	}
}

func TestSparseCountsArePoisson(t *testing.T) {
	m := must(Mixed(Design{Shape: []int{12, 10, 8}, Ranks: []int{3, 2, 4}, DegreeSpread: 0.5, Cells: 100_000}))
	var total, pearson float64
	for at, v := range must(m.Tensor(t.Context())).Stored() {
		mean := definition(m, positionOf(at, m.Design.Shape))
		total, pearson = total+v, pearson+(v-mean)*(v-mean)/mean
	}
	near(t, "total", total, 100_000, 4*math.Sqrt(100_000))
	near(t, "Pearson's statistic", pearson, 960, 4*math.Sqrt(2*960))
}

func TestSparseCountsVisitNoZeros(t *testing.T) {
	m := must(Mixed(Design{Shape: []int{15000, 15000, 10000}, Cells: 30_000}))
	census := must(must(m.Tensor(t.Context())).Census(t.Context()))
	near(t, "cells", float64(census.Nonzero), 30_000, 4*math.Sqrt(30_000))
}

func TestNPYHoldsTheValues(t *testing.T) {
	m := must(Mixed(Design{Shape: small, Missing: 0.1}))
	values := must(m.Values(t.Context()))
	singles := make([]float32, len(values))
	for c, v := range values {
		singles[c] = float32(v)
	}
	for precision, cells := range map[Precision][]byte{
		Float64: must(binary.Append(nil, binary.LittleEndian, values)),
		Float32: must(binary.Append(nil, binary.LittleEndian, singles)),
	} {
		var file bytes.Buffer
		if err := m.WriteNPY(t.Context(), &file, precision); err != nil {
			t.Fatal(err)
		}
		want := "\x93NUMPY\x01\x00\x76\x00{'descr': '<f" + strconv.Itoa(int(precision)) + "', 'fortran_order': False, 'shape': (50, 40, 50), }"
		if header := string(file.Next(128)); header != want+strings.Repeat(" ", 127-len(want))+"\n" {
			t.Errorf("header %q", header)
		}
		if !bytes.Equal(file.Bytes(), cells) {
			t.Errorf("the cells of %d bytes differ from those in memory", precision)
		}
	}
}

type writeFunc func(context.Context, io.Writer) error

func written(t *testing.T, write writeFunc) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	if err := write(t.Context(), &file); err != nil {
		t.Fatal(err)
	}
	return &file
}

// readCSV returns the header and the cells of a table of order 3.
func readCSV(file io.Reader) (header string, cells map[[3]int]float64) {
	rows := must(csv.NewReader(file).ReadAll())
	cells = map[[3]int]float64{}
	for _, row := range rows[1:] {
		at := [3]int{must(strconv.Atoi(row[0])), must(strconv.Atoi(row[1])), must(strconv.Atoi(row[2]))}
		cells[at] += must(strconv.ParseFloat(row[3], 64))
	}
	return strings.Join(rows[0], ","), cells
}

func TestCSVHoldsTheTensor(t *testing.T) {
	for _, d := range []Design{{Shape: []int{40, 30, 30}}, {Shape: []int{5000, 300, 20}, Cells: 5000}} {
		m := must(Mixed(d))
		header, cells := readCSV(written(t, m.WriteCSV))
		for at, v := range must(m.Tensor(t.Context())).Stored() {
			if got := cells[[3]int(at)]; got != v {
				t.Fatalf("cell %v is %g in the file, and %g in memory", at, got, v)
			}
			delete(cells, [3]int(at))
		}
		if header != "mode1,mode2,mode3,value" || len(cells) > 0 {
			t.Errorf("header %q, and %d rows too many", header, len(cells))
		}
	}
}

func TestOnlyTheSeedChangesTheData(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, source := range map[string]func(seed uint64) writeFunc{
		"dense":   func(seed uint64) writeFunc { return must(Mixed(Design{Shape: small, Seed: seed})).WriteCSV },
		"sparse":  func(seed uint64) writeFunc { return must(Blocks(Design{Cells: 5000, Seed: seed})).WriteCSV },
		"network": func(seed uint64) writeFunc { return must(Network(NetworkDesign{Seed: seed})).WriteCSV },
	} {
		file := func(threads int, seed uint64) string {
			runtime.GOMAXPROCS(threads)
			return written(t, source(seed)).String()
		}
		first := file(1, 1)
		if file(3, 1) != first {
			t.Errorf("%s: the number of threads changes the data", name)
		}
		if file(3, 2) == first {
			t.Errorf("%s: the seed changes nothing", name)
		}
	}
}

// A fullDisk takes one write, and refuses the rest.
type fullDisk struct{ writes int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.writes++; d.writes > 1 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestAFailedWriteStopsTheStream(t *testing.T) {
	m := must(Mixed(Design{Shape: []int{10000, 10000, 10000}}))
	if err := m.WriteNPY(t.Context(), new(fullDisk), Float64); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the writer's error", err)
	}
}

func BenchmarkWriteNPY(b *testing.B) {
	m := must(Mixed(Design{Shape: []int{500, 500, 500}}))
	b.SetBytes(int64(8 * m.size()))
	for b.Loop() {
		if err := m.WriteNPY(b.Context(), io.Discard, Float64); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkSparseCSV(b *testing.B) {
	m := must(Mixed(Design{Shape: []int{10000, 10000, 100}, Ranks: []int{4}, Cells: 5_000_000}))
	for b.Loop() {
		if err := m.WriteCSV(b.Context(), io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
