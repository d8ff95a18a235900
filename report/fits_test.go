package report

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/example"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type estimator func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error)

// flights fits the demo's data: origin, dest and hour.
func flights(estimate estimator) *result.Result {
	ctx := context.Background()
	x, _, err := tensorio.ReadFrom(ctx, "flights.csv.gz", strings.NewReader(example.Flights), tensorio.Options{})
	return &result.Result{
		Fit:    must(estimate(ctx, must(x, err), tenmix.Options{Ranks: []int{3}, Method: tenmix.Paper, Tolerance: 1e-2})),
		Places: must(tensorio.ReadPlaces(ctx, "airports.csv", strings.NewReader(example.Airports))),
	}
}

var mixedFlights = sync.OnceValue(func() *result.Result { return flights(tenmix.Mixed) })

// network has as many layers as communities, so that labels alone cannot tell the core's modes apart.
func network(t *testing.T) *result.Result {
	model := must(simulate.Network(simulate.NetworkDesign{Nodes: 60, Layers: 3, Contrast: 8, Seed: 1}))
	return &result.Result{Fit: must(tenmix.Communities(t.Context(), must(model.Tensor(t.Context())), tenmix.Options{Ranks: []int{3}}))}
}

// blocks has its ranks chosen from the data. Its last mode is of months, and the last of them is missing.
func blocks(t *testing.T) *result.Result {
	design := simulate.Design{Shape: []int{20, 10, 24}, Ranks: []int{3, 2, 4}, Level: 1}
	cells := must(must(simulate.Blocks(design)).Values(t.Context()))
	for at := 23; at < len(cells); at += 24 {
		cells[at] = math.NaN()
	}
	modes := []tensor.Mode{tensor.Numbered("a", 20, 1), tensor.Numbered("b", 10, 1), {Name: "c", Labels: months(24)}}
	for _, mode := range modes[:2] {
		for i, number := range mode.Labels {
			mode.Labels[i] = mode.Name + number
		}
	}
	return &result.Result{Fit: must(tenmix.Blocks(t.Context(), must(tensor.FromArray(modes, cells, tensor.RowMajor)), tenmix.Options{}))}
}

// madeUp returns mixed memberships of any shape. In each mode the first nodes
// are the pure ones, and the last has no data.
func madeUp(sizes, ranks []int) *result.Result {
	random := rand.New(rand.NewPCG(1, 2))
	fit := &tenmix.Fit{Model: tenmix.MixedModel, Method: tenmix.Auto, Explained: 0.5, Converged: true}
	cells := 1
	for k, n := range sizes {
		r := ranks[k]
		m := tenmix.ModeFit{
			Name: string(rune('a' + k)), Labels: make([]string, n), Rank: r, NoiseEdge: 1.5, RankRule: "edge",
			Memberships: mat.NewDense(n, r, nil), Errors: mat.NewDense(n, r, nil),
		}
		for i := range n {
			m.Labels[i] = fmt.Sprintf("%s%d", m.Name, i)
			shares := m.Memberships.RawRowView(i)
			for j := range shares {
				shares[j] = math.Pow(random.Float64(), 4)
				m.Errors.Set(i, j, random.Float64()/10)
			}
			if i < r {
				clear(shares)
				shares[i] = 1
			} else if i == n-1 {
				shares[0] = math.NaN()
			}
			floats.Scale(1/floats.Sum(shares), shares)
		}
		for j := range r + 2 {
			m.Spectrum = append(m.Spectrum, float64(r+2-j)/2)
		}
		m.Pure = m.Labels[:r]
		fit.Modes, fit.Core.Modes, cells = append(fit.Modes, m), append(fit.Core.Modes, tensor.Mode{Name: m.Name, Labels: m.Pure}), cells*r
	}
	for range cells {
		fit.Core.Values = append(fit.Core.Values, random.NormFloat64())
	}
	return &result.Result{Fit: fit}
}

// months returns labels from January 2019.
func months(n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprintf("%d-%02d", 2019+i/12, 1+i%12)
	}
	return labels
}
