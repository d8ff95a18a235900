package tenmix

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

func blank(row []float64) {
	for j := range row {
		row[j] = math.NaN()
	}
}

func (f *Fit) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// warnOfNodes names the first few of the nodes, if any, and what they have.
func (f *Fit) warnOfNodes(m *ModeFit, nodes []int, have string) {
	const most = 10
	if len(nodes) == 0 {
		return
	}
	var names []string
	for _, i := range nodes[:min(most, len(nodes))] {
		names = append(names, strconv.Quote(m.Labels[i]))
	}
	list, verb := strings.Join(names, ", "), "have"
	if len(nodes) > most {
		list += fmt.Sprintf(" and %d more", len(nodes)-most)
	} else if len(nodes) == 1 {
		verb = "has"
	}
	f.warn("in mode %q, %s %s %s", m.Name, list, verb, have)
}

func (f *Fit) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// warnOfLoneCorners names the pure nodes that have a direction of the loadings
// nearly to themselves.
func (f *Fit) warnOfLoneCorners(m *ModeFit, u kernel.Matrix, pure []int) {
	if len(m.Labels) >= 4*m.Rank {
		lone := slices.DeleteFunc(slices.Clone(pure), func(i int) bool { return sumOfSquares(u.Row(i)) < 0.9 })
		f.warnOfNodes(m, lone, "a community with no other real member: a lone outlier, perhaps; check the data, or try --transform log1p")
	}
}

// warnOfScale names a slice that outweighs the rest of its mode.
func (f *Fit) warnOfScale(set *nodeSet) {
	top := floats.MaxIdx(set.squares)
	largest, total := set.squares[top], linalg.Sum(set.squares)
	others := slices.DeleteFunc(slices.Clone(set.squares), func(square float64) bool { return square == 0 })
	if len(set.modes) > 1 || largest < total/2 {
		return
	}
	if typical := quantile(others, 0.5); largest > 100*typical {
		f.warn("in mode %q, %q is %.3g times the size of a typical slice and drowns the rest; if their units differ, try --standardize %s",
			set.Name, set.Labels[top], math.Sqrt(largest/typical), set.Name)
	}
}

// describe says what was chosen for a decomposition, and what is doubtful about it.
func (p *problem) describe(f *Fit, d *decomposition) {
	switch {
	case d.converged:
	case math.IsNaN(d.moved):
		f.warn("not converged: nodes were still changing community; raise --max-sweeps, or lower --ranks")
	case d.sweeps == 0:
		f.warn("the singular vectors did not converge; raise --max-sweeps, or lower --ranks")
	default:
		f.warn("not converged: the loadings still moved by %.2g in sweep %d; raise --max-sweeps, or lower --ranks", d.moved, d.sweeps)
	}
	var simplex, cone, weak []string
	for s := range p.sets {
		set := &p.sets[s]
		f.warnOfScale(set)
		if f.Modes[s].Rank == 1 {
			continue
		}
		if d.anchored[s] {
			simplex = append(simplex, set.Name)
		} else {
			cone = append(cone, set.Name)
		}
		if slices.Min(d.ordered.values[s]) < p.trusted(set, p.ranks, d.variance) {
			weak = append(weak, set.Name)
		}
	}
	if weak != nil && !p.isUneven(d.tucker, d.variance) {
		f.warn("in %s, the weakest community barely stands out from the noise: the signal is too weak to trust; try lower --ranks", list(weak))
	}
	if d.choice != nil {
		d.choice.describe(f)
	}
	if p.gaps != nil {
		f.note("%.3g%% of the cells are missing, and were left out of the fit.", 100*(1-p.gaps.rate))
	}
	if p.Method != Auto {
		return
	}
	if simplex != nil && f.Model != BlocksModel {
		f.note("In %s, the nodes have one scale, and were fitted as a simplex.", list(simplex))
	}
	if cone != nil && f.Model == BlocksModel {
		f.warn("in %s, the nodes differ in scale, so the blocks may sort them by size, whatever their confidence; mixed and communities allow for hubs", list(cone))
	} else if cone != nil {
		f.note("In %s, the nodes differ in scale, and were fitted as a cone: shares are relative to the scales of the pure nodes.", list(cone))
	}
	if d.loss.width != 0 {
		f.note("The noise has heavy tails, so residuals beyond %.2g were given less weight.", p.inUnits(d.loss.width)[0])
	} else {
		f.note("The loss is least squares.")
	}
}

// list joins names as in a sentence.
func list(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
