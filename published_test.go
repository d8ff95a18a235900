package tenmix_test

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// shared returns the path of real data, which lie beside the repository.
func shared(t *testing.T, parts ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{"..", "shared", "data"}, parts...)...)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

func readShared(t *testing.T, parts ...string) *tensor.Tensor {
	t.Helper()
	return must(tensorio.ReadFile(shared(t, parts...), tensorio.Options{}))
}

// checkAuthors compares each mode with the output of the authors' R code.
func checkAuthors(t *testing.T, set string, fit *tenmix.Fit) {
	t.Helper()
	for _, m := range fit.Modes {
		file := must(os.Open(shared(t, set, "expected", "memberships_"+m.Name+".csv")))
		rows := must(csv.NewReader(file).ReadAll())
		if err := file.Close(); err != nil || !slices.Equal(m.Pure, rows[0][1:]) || len(rows) != 1+len(m.Labels) {
			t.Fatalf("%s: pure nodes %q of %d, want %q of %d (%v)", m.Name, m.Pure, len(m.Labels), rows[0][1:], len(rows)-1, err)
		}
		worst := 0.0
		for _, row := range rows[1:] {
			for j, got := range m.Memberships.RawRowView(slices.Index(m.Labels, row[0])) {
				worst = max(worst, math.Abs(got-must(strconv.ParseFloat(row[1+j], 64))))
			}
		}
		if t.Logf("%s: largest difference %.2g", m.Name, worst); !(worst < 1e-4) {
			t.Errorf("%s: memberships differ by %g", m.Name, worst)
		}
	}
}

func TestPaperMatchesTheAuthors(t *testing.T) {
	for _, c := range []struct {
		set, file string
		ranks     []int
		explained float64
	}{
		{"us-flights", "flights.csv.gz", []int{3, 3, 4}, 0.7458839773},
		{"world-flights", "routes.csv", []int{5, 5, 5}, 0.393085232},
		{"fao-trade", "trade13.csv.gz", []int{5, 4, 4}, 0.6579360532},
	} {
		t.Run(c.set, func(t *testing.T) {
			fit := must(tenmix.Mixed(t.Context(), readShared(t, c.set, c.file), tenmix.Options{Ranks: c.ranks, Method: tenmix.Paper}))
			checkAuthors(t, c.set, fit)
			if math.Abs(fit.Explained-c.explained) > 1e-8 || !fit.Converged {
				t.Errorf("explained %v, converged %t", fit.Explained, fit.Converged)
			}
		})
	}
}

func TestThePapersElbowGivesTheAuthorsRanks(t *testing.T) {
	fit := must(tenmix.Mixed(t.Context(), readShared(t, "us-flights", "flights.csv.gz"), tenmix.Options{Method: tenmix.Paper}))
	checkAuthors(t, "us-flights", fit)
	if fit.Diagnostics.Warnings() != nil || fit.Modes[0].RankRule != tenmix.ElbowRule || !fit.Diagnostics.Has(tenmix.Misfit) {
		t.Errorf("warnings %q, notes %q", fit.Diagnostics.Warnings(), fit.Diagnostics.Notes())
	}
}
