package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// sixDesigns returns the simulated networks of Agterberg, Lubberts and Arroyo.
func sixDesigns(layers int) (designs []simulate.NetworkDesign) {
	for _, affinities := range []simulate.Variation{simulate.Same, simulate.Different} {
		for _, corrections := range []simulate.Variation{simulate.Same, simulate.Different, simulate.Alternating} {
			designs = append(designs, simulate.NetworkDesign{Layers: layers, Affinities: affinities, Corrections: corrections})
		}
	}
	return designs
}

// A networkFit is how one fit of a network did.
type networkFit struct {
	score.CommunityErrors
	rank        int
	communities []int
}

// fitNetwork fits x once for each of the options. truth is negative where unknown.
func fitNetwork(ctx context.Context, x *tensor.Tensor, truth []int, options ...tenmix.Options) ([]networkFit, error) {
	fits := make([]networkFit, len(options))
	for i, opts := range options {
		fit, err := tenmix.Communities(ctx, x, opts)
		if err != nil {
			return nil, err
		}
		fits[i].rank, fits[i].communities = fit.Modes[0].Rank, fit.Modes[0].Communities
		if fits[i].CommunityErrors, err = score.Communities(fits[i].communities, truth); err != nil {
			return nil, err
		}
	}
	return fits, nil
}

func drawNetwork(ctx context.Context, d simulate.NetworkDesign) (x *tensor.Tensor, truth []int, err error) {
	model, err := simulate.Network(d)
	if err != nil {
		return nil, nil, err
	}
	x, err = model.Tensor(ctx)
	return x, model.Communities, err
}

func fitDrawnNetwork(ctx context.Context, d simulate.NetworkDesign, options ...tenmix.Options) ([]networkFit, error) {
	x, truth, err := drawNetwork(ctx, d)
	if err != nil {
		return nil, err
	}
	return fitNetwork(ctx, x, truth, options...)
}

func paperAndAuto(k int) []tenmix.Options {
	return []tenmix.Options{{Ranks: []int{k}, Method: tenmix.Paper}, {Ranks: []int{k}}}
}

func networkDesigns(ctx context.Context, l *lab) error {
	published, err := l.published("dcmase_by_layers.csv", 4)
	if err != nil {
		return err
	}
	t := newTable("network-designs", "Layers", "Affinities", "Degrees", "Published", "`paper`", "Difference, in s.e.", "`auto`", "Ratio")
	draws := effort(l, 100, 2)
	for _, layers := range effort(l, []int{5, 10}, []int{5}) {
		var allPaper, allAuto []float64
		for number, d := range sixDesigns(layers) {
			fits, err := repeat(ctx, draws, func(i int) ([]networkFit, error) {
				d := d
				d.Seed = uint64((layers*6+number)*draws + i)
				return fitDrawnNetwork(ctx, d, paperAndAuto(3)...)
			})
			if err != nil {
				return err
			}
			paper := each(fits, func(f []networkFit) float64 { return f[0].Misclustering })
			auto := each(fits, func(f []networkFit) float64 { return f[1].Misclustering })
			theirs, difference := "", ""
			if e := published.dcmase(d, float64(layers)); !math.IsNaN(e.value) {
				ours := mean(paper)
				theirs, difference = e.interval(3), fmt.Sprintf("%+.1f", (ours.value-e.value)/math.Hypot(ours.se, e.se))
			}
			t.add(strconv.Itoa(layers), string(d.Affinities), string(d.Corrections), theirs, mean(paper).interval(3), difference, mean(auto).interval(3), "")
			allPaper, allAuto = append(allPaper, paper...), append(allAuto, auto...)
		}
		paper, auto := mean(allPaper), mean(allAuto)
		t.add(strconv.Itoa(layers), "**all**", "", "", paper.interval(4), "", auto.interval(4), fmt.Sprintf("**%.1f**", paper.value/auto.value))
	}
	return l.show(t)
}

func networkRanks(ctx context.Context, l *lab) error {
	t := newTable("network-ranks", "Affinities", "K = 1", "2", "3", "4", "5", "6", "7", "8", "2 to 8", "Too few", "Too many")
	draws, nodes := effort(l, 12, 1), effort(l, 150, 24)
	for half, designs := range slices.Collect(slices.Chunk(sixDesigns(10), 3)) {
		row := []string{string(designs[0].Affinities)}
		var right, few, many int
		for k := 1; k <= 8; k++ {
			fits, err := repeat(ctx, draws, func(i int) ([]networkFit, error) {
				d := designs[i%len(designs)]
				d.Nodes, d.Communities, d.Seed = nodes, k, uint64((2*k+half)*draws+i)
				return fitDrawnNetwork(ctx, d, tenmix.Options{})
			})
			if err != nil {
				return err
			}
			var counts [3]int // too few, right, too many
			for _, f := range fits {
				counts[1+min(max(f[0].rank-k, -1), 1)]++
			}
			if row = append(row, strconv.Itoa(counts[1])); k > 1 {
				few, right, many = few+counts[0], right+counts[1], many+counts[2]
			}
		}
		t.add(append(row, fmt.Sprintf("%.0f%%", 100*float64(right)/float64(7*draws)), strconv.Itoa(few), strconv.Itoa(many))...)
	}
	return l.show(t)
}

func realNetworks(ctx context.Context, l *lab) error {
	t := newTable("network-real", "Network", "K", "`paper`", "`auto`", "`auto`, seeds 0 to 9", "K chosen", "`auto` with it")
	for _, set := range []struct {
		name, file string
		k          int
		reading    tensorio.Options
	}{
		{"aucs", "aucs.mpx", 7, tensorio.Options{}},
		{"workplace", "workplace_InVS15_tij.dat.gz", 12, tensorio.Options{
			Header: tensorio.NoHeader, Modes: []string{"1", "2", "3"}, Nodes: []string{"2", "3"}, Bins: []tensorio.Bin{{Mode: "1", Width: "86400"}},
		}},
		{"polblogs", "links.csv.gz", 2, tensorio.Options{}},
	} {
		path, found := l.find(set.name + "/" + set.file)
		groups, known := l.find(set.name + "/expected/labels_binary.csv")
		if !found || !known {
			continue
		}
		set.reading.Network = true
		x, err := tensorio.ReadFile(path, set.reading)
		if err != nil {
			return err
		}
		truth, err := readGroups(groups, x.Modes[x.Nodes[0]].Labels)
		if err != nil {
			return err
		}
		options := append([]tenmix.Options{{}}, paperAndAuto(set.k)...)
		for seed := range effort[uint64](l, 9, 0) {
			options = append(options, tenmix.Options{Ranks: []int{set.k}, Seed: seed + 1})
		}
		fits, err := fitNetwork(ctx, x, truth, options...)
		if err != nil {
			return err
		}
		chosen, paper, auto := fits[0], fits[1], each(fits[2:], func(f networkFit) float64 { return f.ARI })
		t.add(set.name, strconv.Itoa(set.k), fmt.Sprintf("%.3f", paper.ARI), fmt.Sprintf("%.3f", auto[0]),
			fmt.Sprintf("%.3f to %.3f", slices.Min(auto), slices.Max(auto)), strconv.Itoa(chosen.rank), fmt.Sprintf("%.3f", chosen.ARI))
	}
	return l.show(t)
}

// readGroups numbers the group of each node, from a file of nodes and their groups.
func readGroups(path string, nodes []string) ([]int, error) {
	records, err := readRecords(path)
	if err != nil {
		return nil, err
	}
	groups, names := slices.Repeat([]int{-1}, len(nodes)), each(records, func(r []string) string { return r[1] })
	for _, record := range records {
		if i := slices.Index(nodes, record[0]); i >= 0 && record[1] != "" {
			groups[i] = slices.Index(names, record[1])
		}
	}
	return groups, nil
}
