package tenmix_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/tensorio"
)

// sharedRows reads a table of real data, less its header.
func sharedRows(t *testing.T, parts ...string) [][]string {
	t.Helper()
	return must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(shared(t, parts...)))))).ReadAll())[1:]
}

// agreement is the ARI between a fit and rows of a node and its group, which may be blank.
func agreement(m tenmix.ModeFit, rows [][]string) float64 {
	groups := slices.Repeat([]int{-1}, len(m.Labels))
	for _, row := range rows {
		if row[1] != "" {
			groups[slices.Index(m.Labels, row[0])] = slices.IndexFunc(rows, func(other []string) bool { return other[1] == row[1] })
		}
	}
	return must(score.Communities(m.Communities, groups)).ARI
}

func TestDCMASEMatchesTheAuthors(t *testing.T) {
	x := must(tensorio.ReadFile(shared(t, "us-flights", "flights.csv.gz"), tensorio.Options{Network: true}))
	m := communitiesOf(t, x, 4, tenmix.Paper).Modes[0]
	ari, worst := agreement(m, sharedRows(t, "us-flights", "expected", "dcmase_communities.csv")), 0.0
	for _, row := range sharedRows(t, "us-flights", "expected", "dcmase_embedding.csv") {
		for j, got := range m.Loadings.RawRowView(slices.Index(m.Labels, row[0])) {
			worst = max(worst, math.Abs(math.Abs(got)-math.Abs(must(strconv.ParseFloat(row[1+j], 64)))))
		}
	}
	if t.Logf("ARI %.4f, embedding within %.2g", ari, worst); ari < 0.95 || worst > 1e-3 {
		t.Errorf("ARI %.3f, and the embedding differs by %g", ari, worst)
	}
}

func TestKnownGroupsAreFound(t *testing.T) {
	for _, c := range []struct {
		set, file string
		k         int
		goal      float64
		reading   tensorio.Options
	}{
		{"aucs", "aucs.mpx", 7, 0.80, tensorio.Options{}},
		{"polblogs", "links.csv.gz", 2, 0.80, tensorio.Options{}},
		{"workplace", "workplace_InVS15_tij.dat.gz", 12, 0.65, tensorio.Options{
			Header: tensorio.NoHeader, Modes: []string{"1", "2", "3"}, Nodes: []string{"2", "3"}, Bins: []tensorio.Bin{{Mode: "1", Width: "86400"}},
		}},
	} {
		c.reading.Network = true
		fit := communitiesOf(t, must(tensorio.ReadFile(shared(t, c.set, c.file), c.reading)), c.k, tenmix.Auto)
		if ari := agreement(fit.Modes[0], sharedRows(t, c.set, "expected", "labels_binary.csv")); ari < c.goal {
			t.Errorf("%s: ARI %.3f, want %.2f", c.set, ari, c.goal)
		}
	}
}
