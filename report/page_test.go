package report

import (
	"bytes"
	"html"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func TestTheSummarySaysWhatHappened(t *testing.T) {
	r := madeUp([]int{1200, 4}, []int{3, 1})
	r.Fit.Converged = false
	r.Fit.Diagnostics.Note(tenmix.RankHeldOut, "", "ranks were chosen")
	r.Fit.Diagnostics.Warn(tenmix.EmptyNodes, "", `"a9" has no data`)
	r.Run = result.Run{
		Inputs: []string{"data/my file.csv"}, Reading: []string{"Read my file.csv", "the header is skipped"},
		Call: []string{"tenmix", "mixed", "data/my file.csv", "--threads", "2", "--where", "who=O'Hare", "--threads=3"},
	}
	header := regexp.MustCompile(`(?s)<header>.*</header>`).Find(render(r))
	text := strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(header), ""))), " ")
	for _, want := range []string{
		"Mixed memberships my file.csv",
		"Read my file.csv. The header is skipped.",
		"3 communities among the 1,200 nodes of a, led by a0, a1, a2. 1 community among the 4 nodes of b",
		"It explains 50.0% of the data’s sum of squares. Method auto did not converge. Choices Ranks were chosen.",
		`Warnings "a9" has no data.`,
		`To repeat tenmix mixed 'data/my file.csv' --where 'who=O'\''Hare' The charts`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the summary lacks %q:\n%s", want, text)
		}
	}
}

func TestTheFolderAloneGivesTheSamePage(t *testing.T) {
	for name, r := range map[string]*result.Result{"mixed": mixedFlights(), "tucker": flights(tenmix.Tucker), "network": network(t)} {
		dir := filepath.Join(t.TempDir(), name)
		must(result.Write(t.Context(), dir, r))
		if !bytes.Equal(render(must(result.Read(dir))), render(r)) {
			t.Errorf("%s: the page changed on its way through a folder", name)
		}
	}
}

func TestAPageHoldsItsLicencesAndOnlyTheOutlinesItNeeds(t *testing.T) {
	for want, r := range map[string]*result.Result{"states": mixedFlights(), "": network(t)} {
		page := string(render(r))
		var got []string
		for _, match := range regexp.MustCompile(`id="outline-(\w+)"`).FindAllStringSubmatch(page, -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, strings.Fields(want)) || !strings.Contains(page, "== @observablehq/plot") || len(page) > 600<<10 {
			t.Errorf("a page of %d bytes has the outlines %v, want %q, or lacks a licence", len(page), got, want)
		}
	}
}

func TestMapsAreFramedToThePlaces(t *testing.T) {
	seattle, boston, honolulu, paris := point{-122, 47}, point{-71, 42}, point{-158, 21}, point{2, 49}
	for name, c := range map[string]struct {
		places     []point
		outlines   string
		views      int
		west, east float64
	}{
		"the states":    {[]point{seattle, boston}, "states", 1, -125, -66.5},
		"with an inset": {[]point{seattle, boston, honolulu, {174, 52}}, "states", 3, -125, -66.5},
		"one coast":     {[]point{seattle, {-118, 34}}, "countries states", 1, -122, -118},
		"the Atlantic":  {[]point{seattle, boston, paris}, "countries states", 1, -122, 2},
		"the date line": {[]point{{175, -37}, {-172, -14}}, "countries", 1, 175, 188},
		"the world":     {[]point{seattle, boston, paris, {104, 1}, {151, -34}}, "world", 1, -180, 180},
	} {
		a := newAtlas(c.places)
		if b := a.Views[0].Box; strings.Join(a.Outlines, " ") != c.outlines || len(a.Views) != c.views || b.West != c.west || b.East != c.east {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestNumbersAreNotPlacedByCoincidence(t *testing.T) {
	places := map[string]tensorio.Place{"north": {}, "south": {}}
	stations, hours := tensor.Numbered("station", 100, 1), tensor.Numbered("hour", 24, 1)
	for _, label := range stations.Labels {
		places[label] = tensorio.Place{}
	}
	fit := &tenmix.Fit{Modes: []tenmix.ModeFit{{Labels: hours.Labels}, {Labels: stations.Labels}, {Labels: []string{"north", "south"}}, {Labels: []string{"x"}}}}
	if got := Placed(fit, places); !slices.Equal(got, []*tenmix.ModeFit{&fit.Modes[1], &fit.Modes[2]}) {
		t.Errorf("placed %v", got)
	}
}

func TestIndicesHaveAnOrderOnlyIfTheFitShowsOne(t *testing.T) {
	m := madeUp([]int{50}, []int{2}).Fit.Modes[0]
	m.Labels = tensor.Numbered("", 50, 0).Labels
	ordered := func(name string) bool {
		m.Name = name
		return newMode(m, nil).Axis != nil
	}
	if !ordered("age") || ordered("mode1") {
		t.Error("unrelated neighbours: want an order for ages, and none for indices")
	}
	for i := range 50 {
		m.Memberships.SetRow(i, []float64{float64(i) / 49, 1 - float64(i)/49})
	}
	if !ordered("mode1") {
		t.Error("indices along which the shares drift have no order")
	}
}

func TestACommunityHasOneColour(t *testing.T) {
	r := madeUp([]int{5, 5, 5, 9}, []int{3, 3, 2, 5})
	copy(r.Fit.Modes[1].Labels, []string{"a2", "b1", "a0"})
	var got [][]int
	for _, m := range must(newPage(r)).Modes {
		var colors []int
		for _, g := range m.Groups {
			colors = append(colors, slices.Index(palette[:], g.Color))
		}
		got = append(got, colors)
	}
	if want := [][]int{{0, 1, 2}, {2, 3, 0}, {4, 5}, {0, 1, 2, 3, 4}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the colours are %v, want %v", got, want)
	}
}

func TestALargeCoreShowsItsStrongestSlices(t *testing.T) {
	r := madeUp([]int{9, 9, 12, 12}, []int{2, 2, 10, 10})
	r.Fit.Core.Values[97] = 1000
	c := must(newPage(r)).Core
	if len(c.Slices) != 48 || c.Total != 100 || !slices.ContainsFunc(c.Slices, func(s slice) bool { return s.Title == "c: c9, d: d7" && s.Values[0] == 1000 }) {
		t.Errorf("%d of %d slices: %v", len(c.Slices), c.Total, c.Slices)
	}
}

func benchmarkResults() map[string]*result.Result {
	return map[string]*result.Result{"demo": mixedFlights(), "million": madeUp([]int{1_000_000, 100, 50}, []int{3, 3, 3})}
}

func BenchmarkWrite(b *testing.B) {
	for name, r := range benchmarkResults() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := Write(io.Discard, r); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(render(r)))/1e6, "MB")
		})
	}
}

// BenchmarkOpen times a new tab until its last chart is drawn.
func BenchmarkOpen(b *testing.B) {
	for name, r := range benchmarkResults() {
		b.Run(name, func(b *testing.B) {
			address := save(b, r)
			for b.Loop() {
				openFile(b, address)
			}
		})
	}
}
