package result

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/internal/pieces"
	"github.com/tenmix/tenmix/tensor"
)

// sparseCoreFile is the core of a network of many communities, less the pairs that have no edge. It keeps
// each layer's first cell, which names the layer, and the very last, which shows that the file is whole.
func sparseCoreFile(fit *tenmix.Fit) File {
	t := &table{modes: fit.Core.Modes, columns: []string{"value"}}
	kept, strides := []int{0}, stridesOf(t.modes)
	for k, mode := range t.modes {
		for _, corner := range kept {
			for j := 1; j < len(mode.Labels) && !slices.Contains(fit.Nodes, k); j++ {
				kept = append(kept, corner+j*strides[k])
			}
		}
	}
	means := slices.Clone(fit.Network.Means)
	for _, cell := range append(kept, t.rows()-1) {
		if _, found := slices.BinarySearchFunc(fit.Network.Means, tenmix.Mean{Cell: cell}, byCell); !found {
			means = append(means, tenmix.Mean{Cell: cell})
		}
	}
	slices.SortFunc(means, byCell)
	runs := slices.Collect(slices.Chunk(means, t.run()))
	return File{coreName, func(ctx context.Context, w io.Writer) error {
		return pieces.Write(ctx, w, appendRow(nil, t.header(), nil), len(runs), func(text []byte, piece int) []byte {
			labels := make([]string, len(t.modes))
			for _, mean := range runs[piece] {
				t.label(labels, mean.Cell)
				text = appendRow(text, labels, []float64{mean.Value})
			}
			return text
		})
	}}
}

func byCell(a, b tenmix.Mean) int { return a.Cell - b.Cell }

func stridesOf(modes []tensor.Mode) []int {
	return dims.Strides((&tensor.Tensor{Modes: modes}).Shape())
}

// readSparseCore reads such a file, whose modes have the given names.
func (f folder) readSparseCore(names []string, fit *tenmix.Fit) error {
	text, err := f.readText(coreName)
	if err != nil {
		return err
	}
	modes, places := make([]tensor.Mode, len(names)), make([]map[string]int, len(names))
	for k, name := range names {
		if modes[k].Name, places[k] = name, map[string]int{}; slices.Contains(fit.Nodes, k) {
			modes[k] = tensor.Numbered(name, fit.Modes[0].Rank, 1)
		}
		for j, label := range modes[k].Labels {
			places[k][label] = j
		}
	}
	index, values, sound := parseListed(text, modes, places)
	for k, mode := range modes {
		sound = sound && (len(mode.Labels) == fit.Modes[0].Rank || !slices.Contains(fit.Nodes, k))
	}
	strides, last := stridesOf(modes), -1
	var means []tenmix.Mean
	for row, value := range values {
		cell := dims.Offset(index[row*len(modes):], strides)
		if sound, last = sound && cell > last, cell; value != 0 {
			means = append(means, tenmix.Mean{Cell: cell, Value: value})
		}
	}
	if !sound || last != (&table{modes: modes}).rows()-1 {
		return f.altered(coreName)
	}
	if fit.Core, fit.Network.Means = tenmix.NetworkCore(modes, means); fit.Core.Values != nil {
		return f.altered(coreName) // a core this small is written in full
	}
	return nil
}

// parseListed returns each row's place in each mode, and its value. It adds to the modes the labels that are new.
func parseListed(text string, modes []tensor.Mode, places []map[string]int) (index []int, values []float64, sound bool) {
	rows := delimited.Dialect{Separator: ',', Exact: true}.Records(text)
	var fields []string
	for row := 1; row < rows.Count(); row++ {
		if fields = rows.Fields(fields[:0], row); len(fields) != len(modes)+1 {
			return nil, nil, false
		}
		for k := range modes {
			label := unescape(fields[k])
			if _, known := places[k][label]; !known {
				places[k][label], modes[k].Labels = len(modes[k].Labels), append(modes[k].Labels, strings.Clone(label))
			}
			index = append(index, places[k][label])
		}
		value, err := strconv.ParseFloat(fields[len(modes)], 64)
		if err != nil || math.IsNaN(value-value) {
			return nil, nil, false
		}
		values = append(values, value)
	}
	return index, values, strings.HasSuffix(text, "\n")
}
