package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/simulate"
)

// trafficInput makes a simulated network look like traffic. Edges are thinned
// until the degrees follow a power law, and each gets a direction and a log-normal weight.
func trafficInput(name string, d simulate.NetworkDesign) input {
	in := networkInput(name, d)
	in.write = func(ctx context.Context, w io.Writer) error {
		m, err := simulate.Network(d)
		if err != nil {
			return err
		}
		x, err := m.Tensor(ctx)
		if err != nil {
			return err
		}
		random, activity := rand.New(rand.NewPCG(d.Seed, 1)), make([]float64, d.Nodes)
		for i := range activity {
			activity[i] = min(1, 0.1/math.Pow(random.Float64(), 2.0/3))
		}
		return shuffled(ctx, w, func(_ context.Context, w io.Writer) error {
			table := []byte("layer,source,target,weight\n")
			for at := range x.Stored() {
				if random.Float64() < activity[at[1]]*activity[at[2]]/2 {
					table = fmt.Appendf(table, "%d,%d,%d,%.0f\n", at[0], at[1], at[2], math.Ceil(3*math.Exp(random.NormFloat64())))
				}
			}
			_, err := w.Write(table)
			return err
		})
	}
	return in
}

// blocksInput is a tensor blockmodel: an array, or with d.Cells a table of counts.
func blocksInput(name string, d simulate.Design) input {
	in := tensorInput(name, d, float64s)
	in.write = func(ctx context.Context, w io.Writer) error {
		m, err := simulate.Blocks(d)
		if err != nil {
			return err
		}
		if d.Cells > 0 {
			return shuffled(ctx, w, m.WriteCSV)
		}
		return m.WriteNPY(ctx, w, simulate.Float64)
	}
	in.truth = func(bool) (answer, error) {
		m, err := simulate.Blocks(d)
		if err != nil {
			return answer{}, err
		}
		return trueBlocks(m.Memberships), nil
	}
	return in
}

// arrayInput is an array of full symmetric layers, whose nodes lie in blocks.
func arrayInput(name string, d simulate.Design) input {
	d.Symmetric = []int{1, 2}
	in := blocksInput(name, d)
	allModes := in.truth
	in.truth = func(bool) (answer, error) {
		truth, err := allModes(false)
		if err == nil {
			truth.modes = truth.modes[1:2]
		}
		return truth, err
	}
	return in
}

func trueBlocks(modes []*mat.Dense) answer {
	truth := answer{hard: true}
	for _, memberships := range modes {
		rows := map[string][]float64{}
		for i := range memberships.RawMatrix().Rows {
			rows[strconv.Itoa(i)] = []float64{float64(floats.MaxIdx(memberships.RawRowView(i)))}
		}
		truth.modes = append(truth.modes, rows)
	}
	return truth
}
