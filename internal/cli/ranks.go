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
	"github.com/tenmix/tenmix/internal/words"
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
		Short:   "Show what each further community gains, and the number that this suggests",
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
			return t.print(curves(modes))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the ranks, rules, gains and singular values as JSON")
	cmd.Flags().Uint64Var(&opts.Seed, "seed", 0, "seed of the random choices")
	registerFamily(cmd.Flags(), &opts.Family)
	saving.register(cmd.Flags())
	r.register(cmd.Flags())
	return cmd
}

var rules = map[string]string{
	tenmix.HeldOutRule: "no further one predicts held-out cells better",
	tenmix.MarkedRule:  "the most marked level; finer ones exist, but each adds much less",
}

// curves draws each mode's singular values as bars, solid where they are kept, beside what each gains on held-out cells.
func curves(modes []tenmix.RankChoice) string {
	const width = 40
	var text strings.Builder
	var ranks ranksFlag
	for _, m := range modes {
		rows := [][]string{{"", "gain", "strength"}}
		for j, v := range m.Values {
			mark := "█"
			if j >= m.Rank {
				mark = "░"
			}
			bar := strings.Repeat(mark, 1+int(width*v/max(slices.Max(m.Values), math.SmallestNonzeroFloat64)))
			rows = append(rows, []string{strconv.Itoa(j + 1), fmt.Sprintf("%.2f%%", 100*max(0, m.Gains[j])), fmt.Sprintf("%.4g", v), bar})
		}
		fmt.Fprintf(&text, "%s: %s, %s\n%s\n", plain(m.Name), words.Count(m.Rank, "community"), rules[m.Rule], columns(rows))
		ranks = append(ranks, m.Rank)
	}
	return text.String() + "The gain is the fall in the error on held-out cells.\nSuggested: --ranks " + ranks.String() + "\n"
}
