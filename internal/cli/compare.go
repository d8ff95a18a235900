package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/result"
)

func newCompareCommand(t *terminal) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compare DIR MODE A B",
		Short: "Test whether two nodes have the same memberships",
		Long: `Test whether two nodes have the same memberships.

DIR is a result of 'tenmix mixed'. Put -- before labels that start with a minus sign.`,
		Example:           "  tenmix demo\n  tenmix compare demo.tenmix origin BOS DCA",
		ValidArgsFunction: completeComparison,
		Args:              cobra.ExactArgs(4),
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := result.Read(args[0])
			if err != nil {
				return err
			}
			m, err := findMode(r.Fit, args[1])
			if err != nil {
				return err
			}
			c, err := m.Compare(args[2], args[3])
			if err != nil {
				return err
			}
			if r.Fit.Diagnostics.Has(tenmix.Misfit) {
				t.warnf(tenmix.Misfit, "the fit's residuals hold more structure, not only noise, so this p-value is too small")
			}
			if asJSON {
				return printJSON(t, c)
			}
			return t.print(comparison(m, args[2:], c))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the statistic, df and p as JSON")
	return cmd
}

// completeComparison offers a folder, then its result's modes, and then that mode's nodes.
func completeComparison(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completion("DIR")(cmd, args, typed)
	}
	var names []string
	if r, err := result.Read(args[0]); err == nil && len(args) == 1 {
		names = modeNames(r.Fit)
	} else if err == nil && len(args) < 4 {
		if m, err := findMode(r.Fit, args[1]); err == nil {
			names = m.Labels
		}
	}
	return choices(names)(cmd, args, typed)
}

func comparison(m *tenmix.ModeFit, labels []string, c tenmix.Comparison) string {
	rows := [][]string{{plain(m.Name)}}
	for _, pure := range m.Pure {
		rows[0] = append(rows[0], plain(pure))
	}
	for _, label := range labels {
		i, row := slices.Index(m.Labels, label), []string{plain(label)}
		for j := range m.Pure {
			row = append(row, fmt.Sprintf("%.3f ± %.3f", m.Memberships.At(i, j), m.Errors.At(i, j)))
		}
		rows = append(rows, row)
	}
	verdict := "differ"
	if c.P >= 0.05 {
		verdict = "cannot be told apart"
	}
	return columns(rows) + fmt.Sprintf("\nWald statistic %.4g on %s of freedom, p = %.3g.\nAt the 5%% level, their memberships %s.\n",
		c.Statistic, words.Count(c.DF, "degree"), c.P, verdict)
}
