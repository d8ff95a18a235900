package cli

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
)

// A crossTable says how known groups fall among a fit's communities.
type crossTable struct {
	Communities []string `json:"communities"`
	// OfShares says that a row holds mean shares, and not numbers of nodes.
	OfShares bool       `json:"of_shares"`
	Rows     []groupRow `json:"rows"`
}

type groupRow struct {
	Group  string    `json:"group"`
	Nodes  int       `json:"nodes"`
	Values []float64 `json:"values"`
}

// newCrossTable takes a pair's rows for the nodes that both sides have.
func newCrossTable(p modePair, estimate, truth *tenmix.ModeFit) *crossTable {
	t := &crossTable{Communities: p.estimate.CommunityNames(), OfShares: estimate.Memberships != nil}
	for _, group := range p.truth.Pure {
		t.Rows = append(t.Rows, groupRow{Group: group})
	}
	for i, group := range truth.Communities {
		if group < 0 || estimate.Communities[i] < 0 {
			continue
		}
		row := &t.Rows[group]
		if row.Nodes++; row.Values == nil {
			row.Values = make([]float64, len(t.Communities))
		}
		if t.OfShares {
			floats.Add(row.Values, estimate.Memberships.RawRowView(i))
		} else {
			row.Values[estimate.Communities[i]]++
		}
	}
	t.Rows = slices.DeleteFunc(t.Rows, func(row groupRow) bool { return row.Nodes == 0 })
	for i := 0; i < len(t.Rows) && t.OfShares; i++ {
		floats.Scale(1/float64(t.Rows[i].Nodes), t.Rows[i].Values)
	}
	return t
}

// mostListed is how many rows, columns or nodes a score prints. Its JSON has all.
const mostListed = 24

func (t *crossTable) summary() string {
	if t == nil {
		return ""
	}
	title, digits, width := "nodes of each group, by community", 0, min(len(t.Communities), mostListed)
	if t.OfShares {
		title, digits = "mean shares of each group", 2
	}
	rows := [][]string{{"group", "nodes"}}
	for _, name := range t.Communities[:width] {
		rows[0] = append(rows[0], plain(name))
	}
	for _, row := range t.Rows[:min(len(t.Rows), mostListed)] {
		cells := []string{plain(row.Group), strconv.Itoa(row.Nodes)}
		for _, v := range row.Values[:width] {
			cells = append(cells, strconv.FormatFloat(v, 'f', digits, 64))
		}
		rows = append(rows, cells)
	}
	if max(len(t.Rows), len(t.Communities)) > mostListed {
		title += " (the first; --json has all)"
	}
	return "  " + title + ":\n" + columns(rows)
}

func differences(labels []string) string {
	if labels == nil {
		return ""
	}
	var names []string
	for _, label := range labels[:min(len(labels), mostListed)] {
		names = append(names, plain(label))
	}
	if len(labels) > mostListed {
		names = append(names, fmt.Sprintf("%d more", len(labels)-mostListed))
	}
	return fmt.Sprintf("  %s in another community: %s\n", words.Count(len(labels), "node"), words.And(names))
}
