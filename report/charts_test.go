package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// near allows for the page's rounding.
func near(got, want float64) bool { return math.Abs(got-want) <= 2e-3*max(1, math.Abs(want)) }

// checkCore compares the heat maps of a core of order 3 whose rows and columns are the modes a and b.
func checkCore(p tab, c tenmix.Core, a, b int) {
	p.Helper()
	step, seen := dims.Strides((&tensor.Tensor{Modes: c.Modes}).Shape()), 0
	for s, rows := range eval[[][][]float64](p, "cells", "#core") {
		for i, row := range rows {
			for j, got := range row {
				if want := c.Values[i*step[a]+j*step[b]+s*step[3-a-b]]; !near(got, want) {
					p.Errorf("slice %d of the core has %v at %d, %d; want %v", s, got, i, j, want)
				}
				seen++
			}
		}
	}
	if seen != len(c.Values) {
		p.Errorf("the heat maps have %d of %d cells", seen, len(c.Values))
	}
}

func TestMixedChartsShowTheFit(t *testing.T) {
	r := mixedFlights()
	p, origin, hour := open(t, r), r.Fit.Mode("origin"), r.Fit.Mode("hour")
	p.checkFigures(`maps_origin bars_origin simplex_origin spectrum_origin maps_dest bars_dest simplex_dest spectrum_dest
		course_hour bars_hour simplex_hour spectrum_hour core`)
	checkCore(p, r.Fit.Core, 0, 1)

	simplex, overview := p.dots("simplex_origin", 0), p.dots("maps_origin", 1)
	for i, label := range origin.Labels {
		var x, y float64
		shares := origin.Memberships.RawRowView(i)
		for j, pure := range origin.Pure {
			x, y = x+shares[j]*simplex[pure].X, y+shares[j]*simplex[pure].Y
		}
		if got := simplex[label]; math.Hypot(got.X-x, got.Y-y) > 0.2 {
			t.Errorf("%s is at %v in the simplex, want %v, %v", label, got, x, y)
		}
		if want := palette[floats.MaxIdx(shares)]; simplex[label].Fill != want || overview[label].Fill != want {
			t.Errorf("%s is %s in the simplex and %s on the map, want %s", label, simplex[label].Fill, overview[label].Fill, want)
		}
	}

	bars := eval[[][]float64](p, "bars", "#bars_hour")
	for j := range hour.Rank {
		course := p.dots("course_hour", j)
		for i, label := range hour.Labels {
			want := hour.Memberships.At(i, j)
			if got := course[label]; !near(got.U, must(strconv.ParseFloat(label, 64))) || !near(got.V, want) || math.Abs(bars[i][j]-want) > 0.011 {
				t.Errorf("hour %s has %+v in its course and %v in its bar, want %v", label, got, bars[i][j], want)
			}
		}
	}

	level, highest := p.dots("course_hour", hour.Rank), floats.Max(mat.Col(nil, 0, hour.Loadings))
	for i, label := range hour.Labels {
		if want := hour.Loadings.At(i, 0) / highest; !near(level[label].V, want) {
			t.Errorf("hour %s has the level %v, want %v", label, level[label].V, want)
		}
	}

	// In a community's own map, blue deepens from white as the share rises.
	own := p.dots("maps_origin", 2)
	for i, label := range origin.Labels {
		var red int
		share := origin.Memberships.At(i, 0)
		if _, err := fmt.Sscanf(own[label].Fill, "rgb(%d,", &red); share > 0.051 && (err != nil || math.Abs(float64(red)-255*(1-share)) > 1) {
			t.Errorf("%s has the share %v and the colour %q", label, share, own[label].Fill)
		}
	}
	for _, inland := range []string{"DEN", "ATL", "FAI", "ITO", "SJU"} {
		if !overview[inland].OnLand {
			t.Errorf("%s is at sea", inland)
		}
	}
	if sea, mia, fai := overview["SEA"], overview["MIA"], overview["FAI"]; sea.X >= mia.X || sea.Y >= mia.Y || fai.Y <= mia.Y {
		t.Errorf("Seattle is at %v, Miami at %v, and Fairbanks, whose inset lies below both, at %v", sea, mia, fai)
	}
	if got := p.point(eval[[2]float64](p, "reveal", `#maps_origin circle[aria-label="BIS"]`)); got[0] != "BIS" {
		t.Errorf("pointing at BIS gives %q", got)
	}
}

func TestTuckerChartsShowTheFit(t *testing.T) {
	r := flights(tenmix.Tucker)
	p, hour := open(t, r), r.Fit.Mode("hour")
	p.checkFigures(`maps_origin loadings_origin embedding_origin spectrum_origin maps_dest loadings_dest embedding_dest spectrum_dest
		loadings_hour embedding_hour spectrum_hour core`)
	checkCore(p, r.Fit.Core, 0, 1)
	for j := range hour.Rank {
		drawn := p.dots("loadings_hour", j)
		for i, label := range hour.Labels {
			if !near(drawn[label].V, hour.Loadings.At(i, j)) {
				t.Errorf("hour %s has the loading %v, want %v", label, drawn[label].V, hour.Loadings.At(i, j))
			}
		}
	}
}

func TestNetworkChartsShowTheFit(t *testing.T) {
	r := network(t)
	p, nodes, net := open(t, r), &r.Fit.Modes[0], r.Fit.Network
	p.checkFigures("embedding_node spectrum_node adjacency_node hubs_node affinities core")
	checkCore(p, r.Fit.Core, 1, 2)

	embedding := p.dots("embedding_node", 1)
	for i, label := range nodes.Labels {
		if got := embedding[label]; !near(got.U, nodes.Loadings.At(i, 0)) || !near(got.V, nodes.Loadings.At(i, 1)) || got.Fill != palette[nodes.Communities[i]] {
			t.Errorf("node %s of community %d is drawn as %+v, want %v", label, nodes.Communities[i], got, nodes.Loadings.RawRowView(i))
		}
	}

	got := eval[[]float64](p, "heights", `#affinities svg:nth-child(2) [aria-description="Community 2"] path`)
	if means := r.Fit.Core.Values; !slices.EqualFunc(got, []float64{means[1], means[10], means[19]}, near) {
		t.Errorf("the means between communities 1 and 2 are drawn as %v, of %v", got, means)
	}

	degrees := net.MeanDegrees()
	members, _ := nodes.Leaders(len(nodes.Labels))
	hub := slices.MaxFunc(members[0], func(a, b int) int { return int(math.Copysign(1, degrees[a]-degrees[b])) })
	if got := p.point(eval[[2]float64](p, "reveal", "#hubs_node rect[aria-label]")); got[0] != nodes.Labels[hub] {
		t.Errorf("the first hub is %q, want %s", got, nodes.Labels[hub])
	}

	weights := net.Adjacency.RawRowView(0)
	for _, column := range []int{floats.MinIdx(weights), floats.MaxIdx(weights)} {
		cell := eval[struct {
			At      [2]float64 `json:"at"`
			Painted bool       `json:"painted"`
		}](p, "adjacencyCell", "0", strconv.Itoa(column))
		if got := p.point(cell.At); cell.Painted != (weights[column] > 0) || got[0] != fmt.Sprint("Mean weight ", weights[column]) {
			t.Errorf("the weight %v is drawn as %+v and told as %q", weights[column], cell, got)
		}
	}
}

func TestBlockChartsShowTheFit(t *testing.T) {
	r := blocks(t)
	months := &r.Fit.Modes[2]
	if months.Communities[23] >= 0 || len(months.Spectrum) <= months.Rank {
		t.Fatalf("the fit has no month without data, or no singular value that was turned down: %+v", months)
	}
	p := open(t, r)
	p.checkFigures("spectrum_a spectrum_b course_c spectrum_c core")
	checkCore(p, r.Fit.Core, 0, 1)

	course := p.dots("course_c", 0)
	for i, label := range months.Labels {
		got, drawn := course[label]
		date := must(time.Parse("2006-01", label))
		if drawn != (months.Communities[i] >= 0) || drawn && (int(got.V) != months.Communities[i] || time.UnixMilli(int64(got.U)).Sub(date).Abs() > time.Hour) {
			t.Errorf("%s, of community %d, is drawn as %+v", label, months.Communities[i], got)
		}
	}
	spectrum := p.dots("spectrum_c", 0)
	for j, value := range months.Spectrum {
		if got := spectrum[fmt.Sprintf("%.4g", value)]; !near(got.U, float64(j+1)) || !near(got.V, value) || (got.Fill == "white") != (j >= months.Rank) {
			t.Errorf("singular value %d, which is %v, is drawn as %+v", j+1, value, got)
		}
	}
	if notes := p.texts("#spectrum_c text"); !slices.Contains(notes, "rank 4") || !slices.Contains(notes, "noise edge") {
		t.Errorf("the spectrum says only %q", notes)
	}
}

func TestTheTableSearchesAndSorts(t *testing.T) {
	r := madeUp([]int{25, 4}, []int{2, 2})
	m := &r.Fit.Modes[0]
	m.Labels[12] = "São Paulo"
	p := open(t, r)
	check := func(after string, want ...string) {
		t.Helper()
		if got := p.texts("#mode-0 td:first-child"); !slices.Equal(got, want) {
			t.Errorf("after %s the table has %q, want %q", after, got, want)
		}
	}
	check("opening", m.Labels[:10]...)
	p.click("#mode-0 .next")
	check("turning the page", m.Labels[10:20]...)

	rising := make([]int, 24) // the last node has no data
	floats.Argsort(mat.Col(nil, 1, m.Memberships)[:24], rising)
	sorted := pick(m.Labels, rising)
	p.click("#mode-0 th:nth-child(3) button")
	slices.Reverse(sorted)
	check("sorting", sorted[:10]...)
	p.click("#mode-0 th:nth-child(3) button")
	slices.Reverse(sorted)
	check("sorting again", sorted[:10]...)

	p.click("#mode-0 input")
	p.do(chromedp.KeyEvent("SAO"))
	check("searching", "São Paulo")
	if got, want := p.texts("#mode-0 td")[2], fmt.Sprintf("%.2f ± %.3f", m.Memberships.At(12, 1), m.Errors.At(12, 1)); got != want {
		t.Errorf("its share is %q, want %q", got, want)
	}
	p.do(chromedp.KeyEvent("x"))
	check("searching in vain")
}

func TestLabelsStayText(t *testing.T) {
	const markup = `</script><b>x`
	labels := []string{markup, strings.Repeat("very long ", 40) + "end", "東京 مطار", `"><img src=x onerror=alert(1)>`, "<!--<script>", "{{.}}&amp;\u2028"}
	r := madeUp([]int{8, 4}, []int{4, 2})
	m := &r.Fit.Modes[0]
	copy(m.Labels, labels)
	m.Labels[6] = "bell\a\xff"
	m.Name, r.Fit.Core.Modes[0].Name, r.Run.Inputs, r.Run.Call = markup, markup, labels, labels
	for _, label := range labels {
		r.Fit.Diagnostics.Warn(tenmix.EmptyNodes, markup, "%s", label)
	}
	p := open(t, r)
	p.checkFigures("")

	if strays := p.texts("b, img"); len(strays) > 0 {
		t.Errorf("labels became markup: %q", strays)
	}
	if got := p.texts("#mode-0 td:first-child"); !slices.Equal(got[:len(labels)], labels) {
		t.Errorf("the table has %q", got)
	}
	if got := p.texts("#mode-0 h4 bdi"); !slices.Equal(got, m.Pure) {
		t.Errorf("the cards have %q", got)
	}
	for _, label := range m.Pure {
		at := eval[[2]float64](p, "((label) => reveal(`#mode-0 [data-chart=simplex] circle[aria-label=${CSS.escape(label)}]`))", label)
		if got := p.point(at); got[0] != label || !strings.HasPrefix(got[1], label+"1.00") {
			t.Errorf("pointing at %q gives %q", label, got)
		}
	}

	for _, chart := range []string{"bars", "simplex", "core"} {
		file := eval[[2]string](p, "saved", "[data-chart="+chart+"]")
		if name := file[0]; !strings.HasPrefix(name, chart) || !strings.HasSuffix(name, ".svg") || strings.ContainsAny(name, `</\>`) {
			t.Errorf("%s is saved as %q", chart, name)
		}
		if texts := svgTexts(t, file[1]); !slices.Contains(texts, markup) || !slices.Contains(texts, labels[2]) {
			t.Errorf("the saved %s has only %q", chart, texts)
		}
	}
}

// svgTexts fails unless the file is well-formed and all SVG.
func svgTexts(t *testing.T, file string) (texts []string) {
	for decoder := xml.NewDecoder(strings.NewReader(file)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			if token.Name.Space != "http://www.w3.org/2000/svg" {
				t.Errorf("the SVG file holds %v", token.Name)
			}
		}
	}
}

func TestEveryShapeFitsADeskAPhoneAndPaper(t *testing.T) {
	for name, shape := range map[string]struct{ sizes, ranks []int }{
		"one community": {[]int{1, 5}, []int{1, 1}},
		"thirty":        {[]int{90, 40}, []int{30, 30}},
		"order five":    {[]int{9, 9, 4, 9, 9}, []int{2, 5, 4, 7, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			r := madeUp(shape.sizes, shape.ranks)
			copy(r.Fit.Modes[1].Labels, months(len(r.Fit.Modes[1].Labels)))
			r.Places = map[string]tensorio.Place{}
			for i, label := range r.Fit.Modes[0].Labels {
				r.Fit.Modes[0].Labels[i] = strings.Repeat("W", 30*(i%3)) + label
				r.Places[r.Fit.Modes[0].Labels[i]] = tensorio.Place{Latitude: float64(50 - i), Longitude: float64(i*47%360 - 100)}
			}
			p := open(t, r)
			p.checkFigures("")
			fitted := `[...document.querySelectorAll(".panels > svg")].every((svg) => svg.width.baseVal.value <= %d)`
			if !eval[bool](p, `dispatchEvent(new Event("beforeprint")), `+fmt.Sprintf(fitted, 680)) {
				t.Error("a chart is wider than the paper")
			}
			eval[bool](p, `dispatchEvent(new Event("afterprint"))`)
			p.do(chromedp.EmulateViewport(360, 700))
			p.await(fmt.Sprintf(fitted, 360) + ` && document.body.ariaBusy === "false"`)
			p.checkFigures("")
		})
	}
}

func TestMapsPutCitiesOnLand(t *testing.T) {
	for name, cities := range map[string][][2]float64{
		"Europe":      {{40.4, -3.7}, {48.9, 2.35}, {52.2, 21}, {60.4, 15.4}},
		"world":       {{-15.8, -47.9}, {39.7, -105}, {-1.3, 36.8}, {-23.7, 133.9}},
		"date line":   {{-43.6, 171.5}, {-17.8, 178}, {-13.6, -172.45}, {-33, 147}},
		"territories": {{45, -120}, {43, -73}, {13.42, 144.75}, {-14.32, -170.76}},
	} {
		t.Run(name, func(t *testing.T) {
			r := madeUp([]int{5, 3}, []int{1, 1})
			r.Places = map[string]tensorio.Place{}
			for i, city := range cities {
				r.Places[r.Fit.Modes[0].Labels[i]] = tensorio.Place{Latitude: city[0], Longitude: city[1]}
			}
			drawn := open(t, r).dots("maps_a", 0)
			for label, place := range r.Places {
				if !drawn[label].OnLand {
					t.Errorf("%v is drawn at sea: %+v", place, drawn[label])
				}
			}
		})
	}
}

func TestALongModeIsDrawnAsASample(t *testing.T) {
	n := 1_000_000
	if testing.Short() {
		n = 50_000
	}
	r := madeUp([]int{n, 5}, []int{3, 3})
	if size := len(render(r)); size > 2<<20 {
		t.Errorf("the page has %d bytes", size)
	}
	p := open(t, r)
	p.checkFigures("")
	drawn := p.dots("simplex_a", 0)
	if said, want := p.texts(".sample"), "a sample of "+number(len(drawn))+" of the "+number(n); len(said) != 1 || !strings.Contains(said[0], want) {
		t.Errorf("the page says %q, want %q", said, want)
	}
	for _, leader := range p.texts("#mode-0 li bdi") {
		if _, ok := drawn[leader]; !ok {
			t.Errorf("the sample lacks the leading member %s", leader)
		}
	}
}

func TestChangesAreDrawn(t *testing.T) {
	// Of two cliques, five nodes change sides on day 4.
	const days, n = 8, 40
	values := make([]float64, days*n*n)
	for cell := range values {
		day, i, j := cell/n/n, cell/n%n, cell%n
		side := func(node int) bool { return node >= n/2 || node < 5 && day >= 4 }
		if i != j && side(i) == side(j) {
			values[cell] = 1
		}
	}
	x := must(tensor.FromArray(tensor.Axes(days, n, n), values, tensor.RowMajor))
	x.Nodes, x.Modes[1].Labels[0], x.Modes[2].Labels[0] = []int{1, 2}, "<b>0</b>", "<b>0</b>"
	p := open(t, &result.Result{Fit: must(tenmix.Changes(t.Context(), x, tenmix.Options{}))})
	p.checkFigures("")
	if dots := p.dots("timeline", 1); len(dots) != 1 || math.Abs(dots["4"].U-4) > 0.01 {
		t.Errorf("the changes are drawn at %v", dots)
	}
	labels := func(selector string) string {
		return strings.Join(eval[[]string](p, `((selector) => all(selector).map((mark) => mark.ariaLabel).sort())`, selector), "; ")
	}
	if got, want := labels(`#alluvial [aria-label="flows"] path`), "1 to 1: 20; 2 to 1: 5; 2 to 2: 15"; got != want {
		t.Errorf("the ribbons are %s, want %s", got, want)
	}
	if got, want := labels("#movers rect[aria-label]"), "1; 1; 2; 2; 3; 3; 4; 4; <b>0</b>; <b>0</b>"; got != want {
		t.Errorf("the movers' stays are %s, want %s", got, want)
	}
}
