package main

import (
	"slices"

	"github.com/tenmix/tenmix/simulate"
)

// A race sets one tenmix command against its peers, on one input.
type race struct {
	name    string
	input   input
	ranks   string
	command []string // tenmix's arguments, but for the input, the ranks and the result folder
	clock   clock
	peers   []peer
	memory  int // tenmix's goal in MB, or 0 for none
	judge   judge
}

// A peer is a command of peers.py, and how many times as fast tenmix means to be.
type peer struct {
	name string
	goal float64
}

// A clock says which time a race compares.
type clock string

const (
	theFit   clock = "fit"     // from the data being open to the answer being known
	wholeRun clock = "command" // from the start of the process to its end
)

func allRaces(flights string) []race {
	return slices.Concat(tensorRaces(flights), survey(), networkRaces())
}

func tensorRaces(flights string) []race {
	var (
		cube        = tensorInput("cube", simulate.Design{Shape: []int{500, 500, 500}, Level: 26}, float64s)
		oblong      = tensorInput("oblong", simulate.Design{Shape: []int{2000, 1000, 64}, Level: 26}, float64s)
		counts      = tensorInput("counts", simulate.Design{Shape: []int{10_000, 10_000, 100}, Ranks: []int{4}, Cells: 5_000_000}, float64s)
		cubeTenth   = tensorInput("cube-tenth", simulate.Design{Shape: []int{232, 232, 232}, Level: 26}, float64s)
		countsTenth = tensorInput("counts-tenth", simulate.Design{Shape: []int{3200, 3200, 100}, Ranks: []int{4}, Cells: 500_000}, float64s)

		mixedPaper = []string{"mixed", "--method", "paper"}
		mixed      = []string{"mixed"}
	)
	return []race{
		{"dense", cube, "3,3,3", mixedPaper, theFit, []peer{{"numpy", 3}, {"tensorly", 10}}, 0, agree},
		{"flights", unzippedInput("flights", flights), "3,3,4", mixedPaper, wholeRun, []peer{{"numpy", 8}}, 0, agree},
		{"sparse", counts, "4,4,4", mixedPaper, wholeRun, []peer{{"scipy", 4}}, 500, agree},
		{"auto", cube, "3,3,3", mixed, theFit, []peer{{"numpy", 2}}, 0, noWorse},
		{"auto-tenth", cubeTenth, "3,3,3", mixed, theFit, []peer{{"numpy", 2}}, 0, noWorse},
		{"sparse-tenth", countsTenth, "4,4,4", mixedPaper, wholeRun, []peer{{"scipy", 4}}, 500, agree},
		{"auto-oblong", oblong, "3,3,3", mixed, theFit, []peer{{"numpy", 2}}, 0, noWorse},
	}
}
