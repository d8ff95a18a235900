package result

import (
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
)

const (
	degreesName   = "degrees.csv"
	adjacencyName = "adjacency.csv"
)

func networkFiles(fit *tenmix.Fit) []File {
	return []File{
		{degreesName, func(w io.Writer) error { return writeDegrees(w, fit.Modes[0].Labels, fit.Network) }},
		{adjacencyName, func(w io.Writer) error { return adjacencyTable(fit.Network).write(w) }},
	}
}

// writeDegrees goes without a table, whose columns would repeat every label.
func writeDegrees(w io.Writer, nodes []string, network *tenmix.NetworkFit) error {
	out := newLines(w, []string{"node", "layer", "value"})
	layers := make([]string, len(network.Layers))
	for l, layer := range network.Layers {
		layers[l] = quoted(layer)
	}
	for i := 0; i < len(nodes) && out.err == nil; i++ {
		node := quoted(nodes[i])
		for l, degree := range network.Degrees.RawRowView(i) {
			out.field(node)
			out.field(layers[l])
			out.number(degree)
			out.end()
		}
	}
	return out.flush()
}

// adjacencyTable has a row for each bin: its community, its size, and its weight to every bin.
func adjacencyTable(network *tenmix.NetworkFit) *table {
	var names []string
	var values []float64
	for b, bin := range network.Bins {
		names = append(names, strconv.Itoa(b+1))
		values = append(append(values, float64(bin.Community+1), float64(bin.Nodes)), network.Adjacency.RawRowView(b)...)
	}
	return &table{append([]string{"bin", "community", "nodes"}, names...), [][]string{names}, values}
}

// readNetwork returns nil if the result is not that of a network.
func (f folder) readNetwork(nodes *tenmix.ModeFit) (*tenmix.NetworkFit, error) {
	t, err := f.readTable(degreesName, func(int) int { return 2 })
	if t == nil {
		return nil, err
	}
	n := len(nodes.Labels)
	if n == 0 || t.rows() == 0 || t.rows()%n != 0 || t.width() != 1 {
		return nil, f.altered(degreesName)
	}
	layers := t.rows() / n
	for row, node := range t.labels[0] {
		if node != nodes.Labels[row/layers] || t.labels[1][row] != t.labels[1][row%layers] {
			return nil, f.altered(degreesName)
		}
	}
	network := &tenmix.NetworkFit{Layers: slices.Clone(t.labels[1][:layers]), Degrees: mat.NewDense(n, layers, t.values)}
	return network, f.readAdjacency(network, nodes)
}

func (f folder) readAdjacency(network *tenmix.NetworkFit, nodes *tenmix.ModeFit) error {
	t, err := f.readTable(adjacencyName, func(int) int { return 1 })
	if err != nil {
		return err
	}
	if t == nil || t.rows() == 0 || t.width() != t.rows()+2 {
		return f.altered(adjacencyName)
	}
	network.Adjacency = mat.NewDense(t.rows(), t.rows(), nil)
	for b := range t.rows() {
		row := t.values[b*t.width():][:t.width()]
		if !(1 <= row[0] && row[0] <= float64(nodes.Rank) && 1 <= row[1] && row[1] <= float64(len(nodes.Labels))) {
			return f.altered(adjacencyName)
		}
		network.Bins = append(network.Bins, tenmix.Bin{Community: int(row[0]) - 1, Nodes: int(row[1])})
		network.Adjacency.SetRow(b, row[2:])
	}
	return nil
}
