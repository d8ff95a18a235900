package result

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
)

// validate fails if what was read cannot be a fit.
func (f folder) validate(fit *tenmix.Fit) error {
	err := fit.Check()
	for k, stem := range Stems(fit) {
		if err == nil {
			err = checkValues(&fit.Modes[k], stem)
		}
	}
	if err == nil {
		err = checkNetworkCore(fit)
	}
	if err != nil {
		return fmt.Errorf("the result %s is damaged: %w", f.dir, err)
	}
	return nil
}

// rounding is how far a share may be from its value in a file that a spreadsheet has saved with three decimals.
const rounding = 5e-4

// rowFaults say, by the name of a part, what is wrong with a row that has no empty cell.
var rowFaults = map[string]func(row []float64) string{
	"memberships": func(row []float64) string {
		if sum := floats.Sum(row); slices.Min(row) < 0 || math.Abs(sum-1) > rounding*float64(len(row)) {
			return "shares must lie between 0 and 1, and add up to 1"
		}
		return ""
	},
	"errors": func(row []float64) string { return faultIf(slices.Min(row) < 0, "a standard error is negative") },
	"communities": func(row []float64) string {
		return faultIf(row[1] < 0 || row[1] > 1+rounding, "the confidence is not between 0 and 1")
	},
}

func faultIf(wrong bool, fault string) string {
	if wrong {
		return fault
	}
	return ""
}

// checkValues lets a node without data have an empty row.
func checkValues(m *tenmix.ModeFit, stem string) error {
	for i, community := range m.Communities {
		if community < 0 && m.Confidence[i] > 0 {
			return fmt.Errorf("communities_%s.csv: %q has no community from 1 to %d", stem, m.Labels[i], m.Rank)
		}
	}
	for _, p := range parts {
		if values := p.get(m); values != nil {
			if i, fault := firstFault(values, rowFaults[p.name]); fault != "" {
				return fmt.Errorf("%s: in the row of %q, %s", p.file(stem), m.Labels[i], fault)
			}
		}
	}
	return nil
}

func firstFault(values *mat.Dense, judge func(row []float64) string) (node int, fault string) {
	for node := range values.RawMatrix().Rows {
		switch row := values.RawRowView(node); floats.Count(math.IsNaN, row) {
		case len(row):
		case 0:
			if judge != nil {
				fault = judge(row)
			}
		default:
			fault = "only some cells are empty"
		}
		if fault != "" {
			return node, fault
		}
	}
	return 0, ""
}

// checkNetworkCore fails unless the core spans every pair of communities in every layer, whether or not it lists them all.
func checkNetworkCore(fit *tenmix.Fit) error {
	if fit.Network == nil || len(fit.Core.Modes) < 2 {
		return nil
	}
	if rank := fit.Modes[0].Rank; (&table{modes: fit.Core.Modes}).rows() != rank*rank*len(fit.Network.Layers) {
		return fmt.Errorf("%s %w", coreName, errEdited)
	}
	return nil
}
