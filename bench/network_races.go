package main

import "github.com/tenmix/tenmix/simulate"

func networkRaces() []race {
	var (
		network = networkInput("network", simulate.NetworkDesign{Nodes: 100_000, Communities: 5, Degree: 16, Contrast: 10})

		paper = []string{"communities", "--nodes", "source,target", "--method", "paper"}
		auto  = []string{"communities", "--nodes", "source,target"}
	)
	return []race{
		{"network", network, "5", paper, wholeRun, []peer{{"dcmase", 3}}, 700, agree},
		{"network-auto", network, "5", auto, wholeRun, []peer{{"dcmase", 1.5}}, 700, noWorse},
	}
}
