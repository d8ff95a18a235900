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
	trajectoriesName = "trajectories.csv"
	volumesName      = "volumes.csv"
)

var (
	trajectoryColumns = []string{"community", "confidence"}

	changesList = list{"changes.csv", []string{"layer", "size", "p", "kind"}}
	shiftsList  = list{"shifts.csv", []string{"layer", "from", "to", "edges", "ratio"}}
	movesList   = list{"moves.csv", []string{"node", "layer", "from", "to", "confidence"}}

	changeKinds = []string{string(tenmix.AffinityChange), string(tenmix.MembershipChange), string(tenmix.BothChange)}
	signs       = map[bool]string{false: "positive", true: "negative"}
)

func timelineFiles(nodes []string, line *tenmix.Timeline) []File {
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
	community := func(c int) string { return strconv.Itoa(c + 1) }
	var changes, shifts, moves [][]string
	for _, c := range line.Changes {
		changes = append(changes, []string{line.Layers[c.Layer], number(c.Size), number(c.P), string(c.Kind)})
		for _, s := range c.Shifts {
			shifts = append(shifts, []string{line.Layers[c.Layer], community(s.From), community(s.To), signs[s.Negative], number(s.Ratio)})
		}
	}
	for _, m := range line.Moves {
		moves = append(moves, []string{nodes[m.Node], line.Layers[m.Layer], community(m.From), community(m.To), number(m.Confidence)})
	}
	volumes := &table{oneMode("layer", line.Layers), []string{"volume"}, line.Volumes}
	return []File{changesList.file(changes), shiftsList.file(shifts), movesList.file(moves), trajectoriesTable(nodes, line).file(trajectoriesName), volumes.file(volumesName)}
}

func trajectoriesTable(nodes []string, line *tenmix.Timeline) *table {
	t := &table{modes: []tensor.Mode{{Name: "node", Labels: nodes}, {Name: "layer", Labels: line.Layers}}, columns: trajectoryColumns}
	t.values = slices.Repeat([]float64{math.NaN()}, t.rows()*len(t.columns))
	for l, communities := range line.Communities {
		for i, c := range communities {
			if row := t.row(i*len(line.Layers) + l); c >= 0 {
				row[0], row[1] = float64(c+1), line.Confidence.At(i, l)
			}
		}
	}
	return t
}

// readTimeline does nothing if the result has none.
func (f folder) readTimeline(ctx context.Context, fit *tenmix.Fit) error {
	nodes := &fit.Modes[0]
	t, err := f.readTable(ctx, trajectoriesName, layout{2, nodes.Labels})
	if t == nil || err != nil {
		return err
	}
	if nodes.Labels == nil || fit.Network == nil || !slices.Equal(t.columns, trajectoryColumns) {
		return f.altered(trajectoriesName)
	}
	layers := t.modes[1].Labels
	line := &tenmix.Timeline{Layers: layers, Confidence: mat.NewDense(len(nodes.Labels), len(layers), nil)}
	for l := range layers {
		communities := slices.Repeat([]int{-1}, len(nodes.Labels))
		for i := range communities {
			row := t.row(i*len(layers) + l)
			if line.Confidence.Set(i, l, row[1]); row[0] < 1 || row[0] > float64(nodes.Rank) {
				return f.altered(trajectoriesName)
			} else if !math.IsNaN(row[0]) {
				communities[i] = int(row[0]) - 1
			}
		}
		line.Communities = append(line.Communities, communities)
	}
	volumes, err := f.readTable(ctx, volumesName, layout{1, layers})
	if volumes == nil || err != nil {
		return cmp.Or(err, f.altered(volumesName))
	}
	fit.Timeline, line.Volumes = line, volumes.values
	return f.readEvents(line, nodes.Labels)
}

// readEvents leaves it to the fit's own check whether the communities exist.
func (f folder) readEvents(line *tenmix.Timeline, labels []string) error {
	nodes, layers, kinds := placesOf(labels), placesOf(line.Layers), placesOf(changeKinds)
	changed := map[string]int{}
	return cmp.Or(
		f.readList(changesList, func(r *record) {
			changed[r.fields[0]] = len(line.Changes)
			line.Changes = append(line.Changes, tenmix.Change{Layer: r.place(layers), Size: r.number(), P: r.number(), Kind: tenmix.ChangeKind(changeKinds[r.place(kinds)])})
		}),
		f.readList(shiftsList, func(r *record) {
			c, shift := r.place(changed), tenmix.Shift{From: r.community(), To: r.community(), Negative: r.next() == signs[true], Ratio: r.number()}
			if !r.faulty {
				line.Changes[c].Shifts = append(line.Changes[c].Shifts, shift)
			}
		}),
		f.readList(movesList, func(r *record) {
			line.Moves = append(line.Moves, tenmix.Move{Node: r.place(nodes), Layer: r.place(layers), From: r.community(), To: r.community(), Confidence: r.number()})
		}))
}
