package main

import "github.com/tenmix/tenmix/simulate"

// survey sets the default method against the fastest peer on shapes, ranks and storages of every kind.
func survey() []race {
	type design = simulate.Design
	const gaussian, poisson, heavy = simulate.Gaussian, simulate.Poisson, simulate.Heavy
	ints := func(n ...int) []int { return n }
	row := func(name string, d design, peerName string, stored storage) race {
		command := []string{"mixed"}
		if d.Cells > 0 {
			command = append(command, "--absent", "zero")
		}
		return race{name, tensorInput(name, d, stored), joined(d.Ranks, ","), command, theFit, []peer{{peerName, 2}}, 0, noWorse}
	}
	array := func(name string, d design) race { return row(name, d, "numpy", float64s) }
	table := func(name string, d design) race { return row(name, d, "scipy", float64s) }
	return []race{
		array("odd", design{Shape: ints(257, 131, 389), Ranks: ints(2, 5, 4), Noise: gaussian}),
		array("short-first", design{Shape: ints(5, 2500, 3001), Ranks: ints(3, 3, 3), Noise: gaussian, Level: 2}),
		array("short-middle", design{Shape: ints(2900, 4, 2700), Ranks: ints(4, 2, 4), Noise: heavy, Level: 2}),
		array("short-last", design{Shape: ints(3000, 3000, 3), Ranks: ints(3, 3, 3)}),
		array("long", design{Shape: ints(1_000_000, 6, 6), Ranks: ints(3, 3, 3), Level: 1}),
		array("layers", design{Shape: ints(60, 60, 5000), Ranks: ints(4, 4, 3), Noise: poisson, Level: 5}),
		array("hubs", design{Shape: ints(330, 370, 290), Ranks: ints(4, 4, 3), Noise: gaussian, DegreeSpread: 0.5}),
		array("hub-counts", design{Shape: ints(2600, 2400, 5), Ranks: ints(4, 4, 2), Noise: poisson, Level: 5, DegreeSpread: 0.7}),
		array("rank-8", design{Shape: ints(400, 390, 410), Ranks: ints(8, 8, 8), Level: 2}),
		array("rank-13", design{Shape: ints(310, 420, 270), Ranks: ints(13, 11, 9), Noise: heavy, Level: 0.5}),
		array("rank-20", design{Shape: ints(300, 300, 300), Ranks: ints(20, 20, 20), Level: 0.2}),
		array("rank-30", design{Shape: ints(350, 340, 330), Ranks: ints(30, 30, 30), Noise: gaussian, Level: 0.05}),
		array("order-2", design{Shape: ints(9000, 7000), Ranks: ints(5, 5), Noise: gaussian, Level: 1}),
		array("order-4", design{Shape: ints(90, 80, 70, 60), Ranks: ints(3, 4, 3, 2)}),
		array("order-5", design{Shape: ints(40, 35, 33, 31, 29), Ranks: ints(3, 3, 2, 2, 3), Noise: gaussian}),
		row("float32", design{Shape: ints(450, 500, 550), Ranks: ints(4, 4, 4)}, "numpy", float32s),
		row("fortran", design{Shape: ints(420, 380, 350), Ranks: ints(3, 5, 3), Noise: gaussian}, "numpy", fortran),
		array("missing", design{Shape: ints(280, 300, 260), Ranks: ints(3, 3, 3), Noise: gaussian, Missing: 0.3}),
		array("large", design{Shape: ints(800, 790, 700), Ranks: ints(4, 4, 4), Noise: gaussian, Level: 10}),
		table("fill-1e-7", design{Shape: ints(100_000, 100_000, 3000), Ranks: ints(3, 3, 3), Cells: 3_000_000, DegreeSpread: 2}),
		table("fill-1e-4", design{Shape: ints(9000, 7000, 300), Ranks: ints(5, 5, 3), Cells: 2_000_000, DegreeSpread: 0.7}),
		table("fill-0.02", design{Shape: ints(900, 1100, 150), Ranks: ints(8, 8, 4), Cells: 3_000_000, DegreeSpread: 0.7}),
		row("fill-0.5", design{Shape: ints(300, 250, 120), Ranks: ints(4, 4, 3), Cells: 8_000_000, DegreeSpread: 0.5}, "numpy", float64s),
	}
}
