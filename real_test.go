//go:build !race

// Under the race detector these would take minutes.

package tenmix_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// fitReal fits a real tensor with no option but what its absent cells are. It checks that the files that it writes are the fit.
func fitReal(t *testing.T, parts ...string) *tenmix.Fit {
	t.Helper()
	x := must(tensorio.ReadFile(shared(t, parts...), tensorio.Options{Absent: tensorio.AbsentZero}))
	dir := t.TempDir()
	must(result.Write(t.Context(), dir, &result.Result{Fit: mixed(t, x, tenmix.Auto)}))
	fit := must(result.Read(dir)).Fit
	if rebuilt := explained(t, x, must(fit.Fitted())); math.Abs(rebuilt-fit.Explained) > 0.005 {
		t.Errorf("the fit explains %.4f, and its files %.4f", fit.Explained, rebuilt)
	}
	return fit
}

// explained goes by the stored cells, and takes the squares of the fit at the others from its Gram matrices.
func explained(t *testing.T, x *tensor.Tensor, fitted *tensor.LowRank) float64 {
	t.Helper()
	var squares, products float64
	for at, v := range x.Stored() {
		if v != 0 {
			squares, products = squares+v*v, products+v*fitted.At(at...)
		}
	}
	model := (*store.LowRank)(fitted)
	return (2*products - floats.Dot(model.In(t.Context(), model.Factors).Core, model.Core)) / squares
}

// truth returns the rows of a real set's table of labels, in the order of a mode's nodes.
func truth(t *testing.T, set string, m *tenmix.ModeFit) (rows [][]string) {
	t.Helper()
	all := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(shared(t, "real", set, "truth_"+m.Name+".csv"))))).ReadAll())
	for _, label := range m.Labels {
		rows = append(rows, all[slices.IndexFunc(all, func(row []string) bool { return row[0] == label })][1:])
	}
	return rows
}

// mostly returns the community of a node's largest share.
func mostly(m *tenmix.ModeFit, label string) int {
	return floats.MaxIdx(m.Memberships.RawRowView(slices.Index(m.Labels, label)))
}

// members lists the nodes whose largest share is in the same community as a given one's.
func members(m *tenmix.ModeFit, label string) []string {
	return slices.DeleteFunc(slices.Clone(m.Labels), func(other string) bool { return mostly(m, other) != mostly(m, label) })
}

func TestUSFlightsShowTheRegionsAndThePandemic(t *testing.T) {
	fit := fitReal(t, "us-flights", "flights.csv.gz")
	month := fit.Mode("month")
	shares, april := mat.Col(nil, mostly(month, "2020-05"), month.Memberships), slices.Index(month.Labels, "2020-04")
	if before, since := shares[:april], shares[april:april+12]; stat.Mean(before, nil) > 0.2 || stat.Mean(since, nil) < 0.5 || since[0] < 1.5*before[april-1] {
		t.Errorf("the community of May 2020 has the shares %.2f", shares)
	}
	for _, m := range fit.Modes[:2] {
		if mostly(&m, "SEA") != mostly(&m, "LAX") || mostly(&m, "BOS") != mostly(&m, "MCO") || mostly(&m, "BOS") == mostly(&m, "LAX") {
			t.Errorf("%s: LAX goes with %v", m.Name, members(&m, "LAX"))
		}
	}
}

func TestBirdStrikesSetHawaiiApart(t *testing.T) {
	fit := fitReal(t, "real", "birdstrikes", "data.csv.gz")
	if states := members(&fit.Modes[0], "Hawaii"); !slices.Contains(fit.Modes[0].Pure, "Hawaii") || len(states) > 2 || mostly(&fit.Modes[1], "Zebra dove") != mostly(&fit.Modes[1], "Pacific golden-plover") {
		t.Errorf("Hawaii goes with %v", states)
	}
}

func TestBikeShareHasAWeekend(t *testing.T) {
	if days := members(fitReal(t, "real", "bikeshare", "data.csv.gz").Mode("day"), "6-Sat"); !slices.Equal(days, []string{"6-Sat", "7-Sun"}) {
		t.Errorf("Saturday goes with %v", days)
	}
}

func TestAminoAcidsFollowTheirConcentrations(t *testing.T) {
	m := fitReal(t, "real", "amino", "data.csv.gz").Mode("sample")
	if m.Rank != 3 {
		t.Fatalf("%d communities of samples", m.Rank)
	}
	concentrations := truth(t, "amino", m)
	for acid := range 3 {
		var found, known []float64
		for i, row := range concentrations {
			found, known = append(found, m.Scales[i]*m.Memberships.At(i, mostly(m, m.Labels[acid]))), append(known, must(strconv.ParseFloat(row[acid], 64)))
		}
		if stat.Correlation(found, known, nil) < 0.99 {
			t.Errorf("found %.3g, for concentrations of %.3g", found, known)
		}
	}
}

func TestSerologySetsTheNegativeSamplesApart(t *testing.T) {
	m := fitReal(t, "real", "covid-serology", "data.csv.gz").Mode("sample")
	ordered, pairs := make([]float64, m.Rank), 0.0
	status := truth(t, "covid-serology", m)
	for i := range status {
		for j := range status {
			if status[i][0] == "Negative" && status[j][0] != "Negative" {
				pairs++
				for c := range ordered {
					ordered[c] += float64(1+cmp.Compare(m.Memberships.At(i, c), m.Memberships.At(j, c))) / 2
				}
			}
		}
	}
	if auc := max(slices.Max(ordered), pairs-slices.Min(ordered)) / pairs; auc < 0.9 {
		t.Errorf("the AUC is %.3f", auc)
	}
}

func TestCentredPanelsLieInASimplex(t *testing.T) {
	x := must(tensorio.ReadFile(shared(t, "real", "gapminder", "data.csv.gz"), tensorio.Options{Modes: []string{"country", "year"}, Values: []string{"life_expect", "fertility"}}))
	m := mixed(t, must(must(x.Center(t.Context(), 2)).Standardize(t.Context(), 2)), tenmix.Auto).Mode("country")
	if m.Shares != tenmix.Mixture || mostly(m, "Ireland") != mostly(m, "Norway") || mostly(m, "Ireland") == mostly(m, "Iraq") {
		t.Errorf("shares are %s, and Ireland goes with %v", m.Shares, members(m, "Ireland"))
	}
}

func TestBlocksAreCountedAsBlocks(t *testing.T) {
	for _, name := range []string{"sentinels", "levels", "additive"} {
		m := must(tenmix.Blocks(t.Context(), readShared(t, "..", "faults", "fitting", name+".npy"), tenmix.Options{})).Modes[0]
		known := make([]int, len(m.Labels))
		for i := range known {
			known[i] = i % 3
		}
		if ari := must(score.Communities(m.Communities, known)).ARI; m.Rank != 3 || ari < 0.85 {
			t.Errorf("%s: %d blocks, with an adjusted Rand index of %.2f", name, m.Rank, ari)
		}
	}
}
