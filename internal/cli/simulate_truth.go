package cli

import (
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/simulate"
	"github.com/tenmix/tenmix/tensor"
)

// A simulation's truth is written as the result of a perfect fit.
const truthMethod tenmix.Method = "truth"

func tensorTruth(m *simulate.Model, model tenmix.Model) *tenmix.Fit {
	truth := &tenmix.Fit{Model: model, Method: truthMethod, Converged: true, Core: tenmix.Core{Values: m.Core}}
	for k, axis := range tensor.Axes(m.Design.Shape...) {
		mode := tenmix.ModeFit{Name: axis.Name, Labels: axis.Labels, Rank: m.Design.Ranks[k], Loadings: m.Loadings(k), Memberships: m.Memberships[k]}
		if m.Design.DegreeSpread > 0 {
			mode.Scales = m.Degrees[k]
		}
		for _, i := range m.Pure[k] {
			mode.Pure = append(mode.Pure, axis.Labels[i])
		}
		communities := tensor.Mode{Name: axis.Name, Labels: mode.Pure}
		if model == tenmix.BlocksModel {
			mode.Communities, mode.Confidence = m.Communities[k], ones(len(axis.Labels))
			communities = tensor.Numbered(axis.Name, mode.Rank, 1)
		}
		truth.Modes, truth.Core.Modes = append(truth.Modes, mode), append(truth.Core.Modes, communities)
	}
	return truth
}

// asPartsOfCounts gives a simulation's memberships the meaning that they have in a fit of counts with hubs.
func asPartsOfCounts(truth *tenmix.Fit) {
	m := simulate.Model{Core: truth.Core.Values}
	for _, mode := range truth.Modes {
		if mode.Scales == nil {
			mode.Scales = ones(len(mode.Labels))
		}
		m.Memberships, m.Degrees = append(m.Memberships, mode.Memberships), append(m.Degrees, mode.Scales)
	}
	for k := range truth.Modes {
		truth.Modes[k].Memberships = m.PartsOfCounts(k)
	}
}

func networkTruth(m *simulate.NetworkModel) *tenmix.Fit {
	d := m.Design
	nodes := tensor.Numbered("node", d.Nodes, 0)
	core := tenmix.Core{Modes: []tensor.Mode{
		tensor.Numbered("layer", d.Layers, 0),
		tensor.Numbered("source", d.Communities, 1),
		tensor.Numbered("target", d.Communities, 1),
	}}
	for layer := range d.Layers {
		affinities := m.Affinities(layer)
		for c := range d.Communities * d.Communities {
			core.Values = append(core.Values, affinities.At(c/d.Communities, c%d.Communities))
		}
	}
	return &tenmix.Fit{
		Model: tenmix.CommunitiesModel, Method: truthMethod, Converged: true, Core: core, Nodes: []int{1, 2},
		Modes: []tenmix.ModeFit{{Name: nodes.Name, Labels: nodes.Labels, Rank: d.Communities, Communities: m.Communities, Confidence: ones(d.Nodes)}},
	}
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }
