package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
)

func newRanksCommand(t *terminal) *cobra.Command {
	var (
		r      reading
		opts   = tenmix.Options{Progress: func(doing string) { t.progress(doing, 0, 0) }}
		asJSON bool
		saving saving
	)
	cmd := &cobra.Command{
		Use:     "ranks FILE...",
		Short:   "Show each mode's spectrum, and the number of communities it suggests",
		Example: "  tenmix ranks flights.csv",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			saving.identify(t, paths)
			x, err := r.read(cmd.Context(), t, paths)
			if err != nil {
				return err
			}
			modes, err := tenmix.Ranks(cmd.Context(), saving.begin(x, defaultFolder(paths)+".ranks"), opts)
			saving.end(err == nil)
			if err = errors.Join(err, x.Close()); err != nil {
				return err
			}
			if asJSON {
				return printJSON(t, byMode[tenmix.RankChoice]{modes})
			}
			return t.print(spectra(modes))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the ranks, rules and singular values as JSON")
	cmd.Flags().Uint64Var(&opts.Seed, "seed", 0, "seed of the random choices")
	saving.register(cmd.Flags())
	r.register(cmd.Flags())
	return cmd
}

// spectra draws each mode's singular values as bars, solid where they are kept.
func spectra(modes []tenmix.RankChoice) string {
	const width = 40
	var text strings.Builder
	var ranks ranksFlag
	for _, m := range modes {
		rule := fmt.Sprintf("confirmed by held-out cells; noise reaches %.4g", m.NoiseEdge)
		if m.Rule == tenmix.ElbowRule {
			rule = "by the elbow, a rule of thumb: no noise floor is in reach"
		}
		var rows [][]string
		for j, v := range m.Values {
			mark := "█"
			if j >= m.Rank {
				mark = "░"
			}
			bar := strings.Repeat(mark, 1+int(width*v/max(slices.Max(m.Values), math.SmallestNonzeroFloat64)))
			rows = append(rows, []string{strconv.Itoa(j + 1), fmt.Sprintf("%.4g", v), bar})
		}
		fmt.Fprintf(&text, "%s: rank %d, %s\n%s\n", plain(m.Name), m.Rank, rule, columns(rows))
		ranks = append(ranks, m.Rank)
	}
	return text.String() + "Suggested: --ranks " + ranks.String() + "\n"
}
