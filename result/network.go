package result

import (
	"context"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

const (
	degreesName   = "degrees.csv"
	adjacencyName = "adjacency.csv"
)

func networkFiles(fit *tenmix.Fit) []File {
	modes := []tensor.Mode{{Name: "node", Labels: fit.Modes[0].Labels}, {Name: "layer", Labels: fit.Network.Layers}}
	degrees := &table{modes, []string{"value"}, rowByRow(fit.Network.Degrees)}
	return []File{degrees.file(degreesName), adjacencyTable(fit.Network).file(adjacencyName)}
}

// adjacencyTable has a row for each bin: its community, its size, and its weight to every bin.
func adjacencyTable(network *tenmix.NetworkFit) *table {
	var names []string
	var values []float64
	for b, bin := range network.Bins {
		names = append(names, strconv.Itoa(b+1))
		values = append(append(values, float64(bin.Community+1), float64(bin.Nodes)), network.Adjacency.RawRowView(b)...)
	}
	return &table{oneMode("bin", names), append([]string{"community", "nodes"}, names...), values}
}

// readNetwork does nothing if the result is not that of a network.
func (f folder) readNetwork(ctx context.Context, fit *tenmix.Fit) error {
	nodes := &fit.Modes[0]
	t, err := f.readTable(ctx, degreesName, layout{2, nodes.Labels})
	if t == nil {
		return err
	}
	if nodes.Labels == nil || len(t.columns) != 1 {
		return f.altered(degreesName)
	}
	layers := t.modes[1].Labels
	fit.Network = &tenmix.NetworkFit{Layers: layers, Degrees: mat.NewDense(len(nodes.Labels), len(layers), t.values)}
	return f.readAdjacency(ctx, fit.Network, nodes)
}

func (f folder) readAdjacency(ctx context.Context, network *tenmix.NetworkFit, nodes *tenmix.ModeFit) error {
	t, err := f.readTable(ctx, adjacencyName, layout{modes: 1})
	if err != nil {
		return err
	}
	if t == nil || t.rows() == 0 || len(t.columns) != t.rows()+2 {
		return f.altered(adjacencyName)
	}
	network.Adjacency = mat.NewDense(t.rows(), t.rows(), nil)
	for b := range t.rows() {
		row := t.row(b)
		if !(1 <= row[0] && row[0] <= float64(nodes.Rank) && 1 <= row[1] && row[1] <= float64(len(nodes.Labels))) {
			return f.altered(adjacencyName)
		}
		network.Bins = append(network.Bins, tenmix.Bin{Community: int(row[0]) - 1, Nodes: int(row[1])})
		network.Adjacency.SetRow(b, row[2:])
	}
	return nil
}
