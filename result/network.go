package result

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

const (
	degreesName   = "degrees.csv"
	levelsName    = "levels_node.csv"
	adjacencyName = "adjacency.csv"
)

// degreeColumns are those of a directed network. Another has only the first.
var degreeColumns = []string{"value", "in", "out"}

func networkFiles(fit *tenmix.Fit) []File {
	nodes, network := fit.Modes[0].Labels, fit.Network
	files := []File{degreesTable(nodes, network).file(degreesName), adjacencyTable(network).file(adjacencyName)}
	if network.Levels != nil {
		files = append(files, levelsTable(nodes, network.Levels).file(levelsName))
	}
	return files
}

func degreesTable(nodes []string, network *tenmix.NetworkFit) *table {
	t := &table{[]tensor.Mode{{Name: "node", Labels: nodes}, {Name: "layer", Labels: network.Layers}}, degreeColumns[:1], rowByRow(network.Degrees)}
	if network.In != nil {
		columns := mat.NewDense(len(degreeColumns), t.rows(), slices.Concat(t.values, rowByRow(network.In), rowByRow(network.Out)))
		t.columns, t.values = degreeColumns, rowByRow(mat.DenseCopyOf(columns.T()))
	}
	return t
}

// levelsTable has a column for each level, headed by its number of communities.
func levelsTable(nodes []string, levels []tenmix.Partition) *table {
	t := &table{modes: oneMode("node", nodes), values: slices.Repeat([]float64{math.NaN()}, len(nodes)*len(levels))}
	for l, level := range levels {
		t.columns = append(t.columns, strconv.Itoa(level.Rank))
		for i, community := range level.Communities {
			if community >= 0 {
				t.values[i*len(levels)+l] = float64(community + 1)
			}
		}
	}
	return t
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
	if t == nil || err != nil {
		return err
	}
	directed := slices.Equal(t.columns, degreeColumns)
	if nodes.Labels == nil || len(t.columns) != 1 && !directed {
		return f.altered(degreesName)
	}
	network := cmp.Or(fit.Network, new(tenmix.NetworkFit)) // a sparse core has begun it
	fit.Network, network.Layers = network, t.modes[1].Labels
	column := func(j int) *mat.Dense {
		return mat.NewDense(len(nodes.Labels), len(network.Layers), mat.Col(nil, j, mat.NewDense(t.rows(), len(t.columns), t.values)))
	}
	if network.Degrees = column(0); directed {
		network.In, network.Out = column(1), column(2)
	}
	return cmp.Or(f.readLevels(ctx, network, nodes), f.readAdjacency(ctx, network, nodes))
}

func (f folder) readLevels(ctx context.Context, network *tenmix.NetworkFit, nodes *tenmix.ModeFit) error {
	t, err := f.readTable(ctx, levelsName, layout{1, nodes.Labels})
	if t == nil || err != nil {
		return err
	}
	for l, name := range t.columns {
		rank, err := strconv.Atoi(name)
		level := tenmix.Partition{Rank: rank, Communities: slices.Repeat([]int{-1}, t.rows())}
		for i := range level.Communities {
			if number := t.row(i)[l]; err != nil || number < 1 || number > float64(rank) {
				return f.altered(levelsName)
			} else if !math.IsNaN(number) {
				level.Communities[i] = int(number) - 1
			}
		}
		network.Levels = append(network.Levels, level)
	}
	return nil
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
