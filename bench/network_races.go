package main

import (
	"slices"

	"github.com/tenmix/tenmix/simulate"
)

func networkRaces() []race { return slices.Concat(communitiesRaces(), blocksRaces()) }

func communitiesRaces() []race {
	type design = simulate.NetworkDesign
	var (
		network = networkInput("network", design{Nodes: 100_000, Communities: 5, Degree: 16, Contrast: 10})
		small   = networkInput("net-small", design{Nodes: 70, Communities: 4, Layers: 5, Contrast: 6})
		thin    = networkInput("net-thin", design{Nodes: 230, Communities: 3, Layers: 2000, Degree: 2})
		single  = networkInput("net-single", design{Nodes: 200_000, Communities: 2, Layers: 1, Degree: 20, Contrast: 5})
		pair    = networkInput("net-pair", design{Nodes: 30_000, Communities: 12, Layers: 2, Degree: 40, Contrast: 15})
		many    = networkInput("net-many", design{Nodes: 6000, Communities: 30, Layers: 6, Degree: 50, Contrast: 25})
		sparse  = networkInput("net-sparse", design{Nodes: 40_000, Communities: 4, Layers: 30, Degree: 1.5, Contrast: 8, Corrections: simulate.Different})
		fickle  = networkInput("net-fickle", design{Nodes: 3000, Communities: 3, Layers: 50, Degree: 12, Affinities: simulate.Different, Corrections: simulate.Different})
		opposed = networkInput("net-opposed", design{Nodes: 20_000, Communities: 4, Layers: 6, Degree: 14, Affinities: simulate.Different, Seed: 1})
		faint   = networkInput("net-faint", design{Nodes: 50_000, Communities: 3, Layers: 2, Degree: 5, Contrast: 4})
		tenth   = networkInput("net-tenth", design{Nodes: 100_000, Communities: 3, Layers: 3, Degree: 8, Contrast: 10})
		million = networkInput("net-million", design{Nodes: 1_000_000, Communities: 3, Layers: 3, Degree: 8, Contrast: 10})
		traffic = trafficInput("net-traffic", design{Nodes: 20_000, Communities: 7, Layers: 8, Degree: 200, Contrast: 10})
		half    = arrayInput("net-half", simulate.Design{Shape: []int{12, 1500, 1500}, Ranks: []int{4}, Noise: simulate.Bernoulli, Level: 0.5})
		cohort  = arrayInput("net-cohort", simulate.Design{Shape: []int{800, 90, 90}, Ranks: []int{6}, Noise: simulate.Poisson, Level: 3})

		auto  = []string{"communities", "--nodes", "source,target"}
		paper = append(slices.Clip(auto), "--method", "paper")
		array = []string{"communities", "--nodes", "2,3"}
		twice = []peer{{"dcmase", 2}}
	)
	return []race{
		{"network", network, "5", paper, wholeRun, []peer{{"dcmase", 3}}, 700, agree},
		{"network-auto", network, "5", auto, wholeRun, []peer{{"dcmase", 1.5}}, 700, noWorse},
		{"net-large", network, "5", auto, theFit, twice, 0, noWorse},
		{"net-small", small, "4", auto, theFit, twice, 0, noWorse},
		{"net-thin", thin, "3", auto, theFit, twice, 0, noWorse},
		{"net-single", single, "2", auto, theFit, twice, 0, noWorse},
		{"net-pair", pair, "12", auto, theFit, twice, 0, noWorse},
		{"net-many", many, "30", auto, theFit, twice, 0, noWorse},
		{"net-sparse", sparse, "4", auto, theFit, twice, 0, noWorse},
		{"net-fickle", fickle, "3", auto, theFit, twice, 0, noWorse},
		{"net-opposed", opposed, "4", auto, theFit, twice, 0, noWorse},
		{"net-faint", faint, "3", auto, theFit, twice, 0, noWorse},
		{"net-crowded", pair, "8", auto, theFit, twice, 0, noWorse}, // fewer than it has, as with most real networks
		{"net-tenth", tenth, "3", auto, theFit, twice, 0, noWorse},
		{"net-million", million, "3", auto, theFit, twice, 0, noWorse},
		{"net-traffic", traffic, "7", auto, theFit, twice, 0, noWorse},
		{"net-half", half, "4", array, theFit, twice, 0, noWorse},
		{"net-cohort", cohort, "6", array, theFit, twice, 0, noWorse},
	}
}

func blocksRaces() []race {
	type design = simulate.Design
	var (
		cube   = blocksInput("blocks-cube", design{Shape: []int{310, 290, 330}, Ranks: []int{4}, Level: 200})
		many   = blocksInput("blocks-many", design{Shape: []int{240, 240, 240}, Ranks: []int{16}, Level: 30})
		long   = blocksInput("blocks-long", design{Shape: []int{150_000, 14, 11}, Ranks: []int{5, 3, 3}, Level: 10})
		counts = blocksInput("blocks-counts", design{Shape: []int{8000, 5000, 60}, Ranks: []int{5}, Cells: 2_000_000})

		blocks = []string{"blocks"}
		twice  = []peer{{"blocks", 2}}
	)
	return []race{
		{"blocks-cube", cube, "4,4,4", blocks, theFit, twice, 0, noWorse},
		{"blocks-many", many, "16,16,16", blocks, theFit, twice, 0, noWorse},
		{"blocks-long", long, "5,3,3", blocks, theFit, twice, 0, noWorse},
		{"blocks-counts", counts, "5,5,5", blocks, theFit, twice, 0, noWorse},
	}
}
