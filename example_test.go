package tenmix_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/example"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func ExampleMixed() {
	ctx := context.Background()
	x, _, err := tensorio.ReadFrom(ctx, "flights.csv.gz", strings.NewReader(example.Flights), tensorio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := tenmix.Mixed(ctx, x, tenmix.Options{Ranks: []int{3, 3, 3}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Mode("origin").Pure)
	// Output: [ORD MSY LAX]
}

func ExampleTucker() {
	// A table of products, with one gap.
	x, err := tensor.FromArray(tensor.Axes(3, 3), []float64{1, 2, 3, 2, 4, 6, 3, 6, math.NaN()}, tensor.RowMajor)
	if err != nil {
		log.Fatal(err)
	}
	fit, err := tenmix.Tucker(context.Background(), x, tenmix.Options{Ranks: []int{1}})
	if err != nil {
		log.Fatal(err)
	}
	gap, err := fit.Predict("2", "2")
	fmt.Printf("%.3f %v\n", gap, err)
	// Output: 9.000 <nil>
}

func ExampleBlocks() {
	x, err := tensor.FromArray(tensor.Axes(5, 3), []float64{
		9, 8, 1,
		1, 2, 7,
		8, 9, 2,
		9, 9, 1,
		2, 1, 8,
	}, tensor.RowMajor)
	if err != nil {
		log.Fatal(err)
	}
	fit, err := tenmix.Blocks(context.Background(), x, tenmix.Options{Ranks: []int{2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Modes[0].Communities, fit.Modes[1].Communities)
	// Output: [0 1 0 0 1] [0 0 1]
}

func ExampleRanks() {
	ctx := context.Background()
	model, err := simulate.Mixed(simulate.Design{Shape: []int{50, 40, 30}, Ranks: []int{4, 3, 2}, Level: 2})
	if err != nil {
		log.Fatal(err)
	}
	x, err := model.Tensor(ctx)
	if err != nil {
		log.Fatal(err)
	}
	modes, err := tenmix.Ranks(ctx, x, tenmix.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, mode := range modes {
		fmt.Println(mode.Name, mode.Rank)
	}
	// Output:
	// mode1 4
	// mode2 3
	// mode3 2
}
