package simulate

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// Pairs are binned by their chance of an edge; every bin must hold as many edges as its chances add up to.
func TestEdgesFollowTheirChances(t *testing.T) {
	for _, affinities := range []Variation{Same, Different} {
		for _, corrections := range []Variation{Same, Different, Alternating} {
			m := must(Network(NetworkDesign{Layers: 20, Affinities: affinities, Corrections: corrections}))
			_, edges := readCSV(written(t, m.WriteCSV))
			var excess, variance [11]float64
			for layer := range 20 {
				b, theta := m.Affinities(layer), m.Corrections(layer)
				for j, zj := range m.Communities {
					for i, zi := range m.Communities[:j] {
						chance := min(theta[i]*theta[j]*b.At(zi, zj), 1)
						bin := int(10 * math.Sqrt(chance))
						excess[bin] += edges[[3]int{layer, i, j}] - chance
						variance[bin] += chance * (1 - chance)
					}
				}
			}
			for bin := range excess {
				near(t, "edges in a bin, less those expected", excess[bin], 0, 4*math.Sqrt(variance[bin]))
			}
			near(t, "average degree", 2*float64(len(edges))/(150*20), 10, 0.5)
		}
	}
}

func TestThePublishedDesigns(t *testing.T) {
	same := must(Network(NetworkDesign{}))
	b := same.Affinities(3)
	near(t, "affinity within over between", b.At(1, 1)/b.At(0, 2), 2.5, 1e-12)
	near(t, "expected degree", 50*(b.At(0, 0)+2*b.At(0, 1)), 10, 1e-12)
	if !slices.Equal(same.Corrections(0), same.Corrections(1)) {
		t.Error("the same corrections differ between layers")
	}

	different := must(Network(NetworkDesign{Affinities: Different, Corrections: Different}))
	if different.Affinities(0).At(0, 0) == different.Affinities(1).At(0, 0) || different.Corrections(0)[0] == different.Corrections(1)[0] {
		t.Error("different layers are the same")
	}

	alternating := must(Network(NetworkDesign{Corrections: Alternating}))
	even, odd := alternating.Corrections(0), alternating.Corrections(1)
	for i := range even {
		near(t, "low correction", min(even[i], odd[i]), 0.15/0.475, 1e-12)
		near(t, "high correction", max(even[i], odd[i]), 0.8/0.475, 1e-12)
	}
}

func TestTheTensorHoldsEachEdgeBothWays(t *testing.T) {
	m := must(Network(NetworkDesign{Nodes: 400, Communities: 7, Layers: 3}))
	header, edges := readCSV(written(t, m.WriteCSV))
	x := must(m.Tensor(t.Context()))
	for at, v := range x.Stored() {
		if i, j := at[1], at[2]; i == j || v != 1 || edges[[3]int{at[0], min(i, j), max(i, j)}] != 1 {
			t.Fatalf("cell %v = %g is not an edge of the file", at, v)
		}
	}
	near(t, "cells", must(x.Census(t.Context())).Sum, float64(2*len(edges)), 0)
	if header != "layer,source,target,weight" || !slices.Equal(x.Nodes, []int{1, 2}) {
		t.Errorf("header %q, nodes %v", header, x.Nodes)
	}
}

func TestImpossibleNetworks(t *testing.T) {
	for want, d := range map[string]NetworkDesign{
		"nodes, not 1":       {Nodes: 1},
		"layers, not -1":     {Layers: -1},
		"cannot form 200":    {Communities: 200},
		"degree is 150":      {Degree: 150},
		"take no contrast":   {Affinities: Different, Contrast: 3},
		"affinities are":     {Affinities: Alternating},
		"degree corrections": {Corrections: "random"},
	} {
		if _, err := Network(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
}

func BenchmarkNetworkCSV(b *testing.B) {
	m := must(Network(NetworkDesign{Nodes: 100_000, Communities: 5, Degree: 16}))
	for b.Loop() {
		if err := m.WriteCSV(b.Context(), io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
