package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// A networkStudy is one of the authors' tables: a setting varies in all six designs.
type networkStudy struct {
	name, setting string
	grid, ticks   []float64
	set           func(d *simulate.NetworkDesign, x float64)
}

// A networkResult holds one design's misclustering along a study's grid.
type networkResult struct {
	design      simulate.NetworkDesign
	paper, auto series
	asAuthors   series // paper again, scored by [authorsScore]
	published   []estimate
}

func (r networkResult) name() string {
	return fmt.Sprintf("%s B, %s θ", r.design.Affinities, r.design.Corrections)
}

func byLayers(ctx context.Context, l *lab) error {
	study := networkStudy{
		name: "layers", setting: "Layers", grid: append([]float64{1}, steps(5, effort(l, 50.0, 10), 5)...),
		ticks: steps(10, 50, 10), set: func(d *simulate.NetworkDesign, x float64) { d.Layers = int(x) },
	}
	results, err := study.run(ctx, l)
	if err != nil {
		return err
	}
	return l.show(decay(study.grid, results))
}

func byDegree(ctx context.Context, l *lab) error {
	study := networkStudy{
		name: "degree", setting: "Average degree", grid: steps(2, 24, effort(l, 2.0, 10)),
		ticks: steps(4, 24, 4), set: func(d *simulate.NetworkDesign, x float64) { d.Degree = x },
	}
	_, err := study.run(ctx, l)
	return err
}

func (s networkStudy) run(ctx context.Context, l *lab) (results []networkResult, err error) {
	theirs, err := l.published("dcmase_by_"+s.name+".csv", 4)
	if err != nil {
		return nil, err
	}
	draws := effort(l, 100, 2)
	for i, design := range sixDesigns(20) {
		outcomes, err := along(ctx, draws, s.grid, func(draw uint64, x float64) (networkOutcome, error) {
			d := design
			d.Seed = uint64(i*draws) + draw
			s.set(&d, x)
			return networkTrial(ctx, d)
		})
		if err != nil {
			return nil, err
		}
		results = append(results, networkResult{
			design:    design,
			paper:     measure(outcomes, func(o networkOutcome) float64 { return o.paper }),
			auto:      measure(outcomes, func(o networkOutcome) float64 { return o.auto }),
			asAuthors: measure(outcomes, func(o networkOutcome) float64 { return o.asAuthors }),
			published: each(s.grid, func(x float64) estimate { return theirs.dcmase(design, x) }),
		})
	}
	if err := l.draw(s.figure(results)); err != nil {
		return nil, err
	}
	return results, l.show(s.summary(results), s.inFull(results))
}

type networkOutcome struct{ paper, auto, asAuthors float64 }

func networkTrial(ctx context.Context, d simulate.NetworkDesign) (o networkOutcome, err error) {
	x, truth, err := drawNetwork(ctx, d)
	if err != nil {
		return o, err
	}
	fits, err := fitNetwork(ctx, x, truth, paperAndAuto(rank)...)
	if err != nil {
		return o, err
	}
	return networkOutcome{fits[0].Misclustering, fits[1].Misclustering, authorsScore(x, fits[0].communities, truth)}, nil
}

// authorsScore is misclustering as the authors' code finds it. That numbers the
// communities by the rank of their total degree, so two that tie become one. It
// then matches each community to its majority, which need not be one to one, from
// either side, and takes the worse.
func authorsScore(x *tensor.Tensor, found, truth []int) float64 {
	var degrees [rank]float64
	for at, weight := range x.Stored() {
		degrees[found[at[x.Nodes[0]]]] += weight
	}
	var byFound, byTruth [rank][rank]float64
	for i, c := range found {
		if c >= 0 {
			c = slices.Index(degrees[:], degrees[c])
			byFound[c][truth[i]]++
			byTruth[truth[i]][c]++
		}
	}
	majorities := func(counts [rank][rank]float64) (nodes float64) {
		for _, row := range counts {
			nodes += floats.Max(row[:])
		}
		return nodes
	}
	return 1 - min(majorities(byFound), majorities(byTruth))/float64(len(truth))
}

func (s networkStudy) figure(results []networkResult) figure {
	return figure{
		name: s.name, columns: 3, x: axis{label: s.setting, ticks: s.ticks},
		y: axis{label: "Misclustering", log: true, ticks: []float64{0.0001, 0.001, 0.01, 0.1, 0.5}},
		panels: each(results, func(r networkResult) panel {
			return panel{r.name(), []curve{
				{"published", s.grid, values(r.published), grey, quoted},
				{"paper", s.grid, values(r.paper.means()), blue, measured},
				{"auto", s.grid, values(r.auto.means()), red, measured},
			}}
		}),
	}
}

// summary averages over the designs, and counts those that agree with the published figure.
func (s networkStudy) summary(results []networkResult) *table {
	t := newTable(s.name, s.setting, "Published", "`paper`, scored as the authors do", "Designs that agree", "`paper`", "`auto`")
	for point, x := range s.grid {
		overall := func(of func(networkResult) estimate) string { return average(each(results, of)).interval(4) }
		agreeing, compared := 0, 0
		for _, r := range results {
			if mean(r.asAuthors.at(point)).agrees(r.published[point]) {
				agreeing++
			}
			if r.published[point].known() {
				compared++
			}
		}
		t.add(plain(x),
			overall(func(r networkResult) estimate { return r.published[point] }),
			overall(func(r networkResult) estimate { return mean(r.asAuthors.at(point)) }),
			fmt.Sprintf("%d of %d", agreeing, compared),
			overall(func(r networkResult) estimate { return mean(r.paper.at(point)) }),
			overall(func(r networkResult) estimate { return mean(r.auto.at(point)) }))
	}
	return t
}

func (s networkStudy) inFull(results []networkResult) *table {
	t := newTable(s.name+"-full", append([]string{s.setting}, each(results, networkResult.name)...)...)
	for point, x := range s.grid {
		t.add(append([]string{plain(x)}, each(results, func(r networkResult) string {
			return r.published[point].rounded(3) + " / " + mean(r.paper.at(point)).rounded(3) + " / " + mean(r.auto.at(point)).rounded(3)
		})...)...)
	}
	return t
}

// decay fits log error to a line in the number of layers, and for contrast in its logarithm.
func decay(layers []float64, results []networkResult) *table {
	t := newTable("decay", "Design", "Method", "Layers", "Slope of log error", "R², exponential", "R², power law")
	for _, r := range results {
		t.add(append([]string{r.name(), "`paper`"}, fitDecay(layers, r.paper)...)...)
		t.add(append([]string{"", "`auto`"}, fitDecay(layers, r.auto)...)...)
	}
	return t
}

func fitDecay(layers []float64, errs series) []string {
	// The logarithm of a mean that rests on a few draws is mostly noise.
	const fewestDraws = 5
	n := 0
	for n < len(layers) && floats.Count(func(e float64) bool { return e > 0 }, errs.at(n)) >= fewestDraws {
		n++
	}
	if n < 3 {
		return []string{"too few errors", "", "", ""}
	}
	layers = layers[:n]
	slope := errs.jackknife(func(means []float64) float64 {
		_, slope := stat.LinearRegression(layers, logs(means[:n]), nil, false)
		return slope
	})
	explained := func(x []float64) string {
		return fmt.Sprintf("%.3f", math.Pow(stat.Correlation(x, logs(values(errs.means()[:n])), nil), 2))
	}
	return []string{fmt.Sprintf("%g to %g", layers[0], layers[n-1]), slope.interval(3), explained(layers), explained(logs(layers))}
}
