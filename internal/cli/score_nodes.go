package cli

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
)

// commonNodes returns the rows of the labels that both sides have.
func (p modePair) commonNodes() (ours, theirs []int) {
	if slices.Equal(p.estimate.Labels, p.truth.Labels) { // as is usual, and spares a large map
		ours = make([]int, len(p.truth.Labels))
		for i := range ours {
			ours[i] = i
		}
		return ours, ours
	}
	rows := make(map[string]int, len(p.truth.Labels))
	for j, label := range p.truth.Labels {
		rows[label] = j
	}
	for i, label := range p.estimate.Labels {
		if j, ok := rows[label]; ok {
			ours, theirs = append(ours, i), append(theirs, j)
		}
	}
	return ours, theirs
}

// selectNodes keeps some rows of what can be scored. Where a mode has only
// memberships, a node's community is that of its largest share.
func selectNodes(mode *tenmix.ModeFit, rows []int) tenmix.ModeFit {
	kept := tenmix.ModeFit{Memberships: selectRows(mode.Memberships, rows), Loadings: selectRows(mode.Loadings, rows)}
	if communities := mode.Partition(); communities != nil {
		for _, i := range rows {
			kept.Communities = append(kept.Communities, communities[i])
		}
	}
	return kept
}

func selectRows(m *mat.Dense, rows []int) *mat.Dense {
	if m == nil {
		return nil
	}
	kept := mat.NewDense(len(rows), m.RawMatrix().Cols, nil)
	for to, from := range rows {
		kept.SetRow(to, m.RawRowView(from))
	}
	return kept
}
