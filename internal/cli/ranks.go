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
				return t.json(map[string][]tenmix.RankChoice{"modes": modes})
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

// ranksFlag is a list of ranks, in which "auto" is 0.
type ranksFlag []int

func (r *ranksFlag) Type() string { return "list" }

func (r *ranksFlag) String() string {
	words := make([]string, len(*r))
	for k, rank := range *r {
		words[k] = "auto"
		if rank > 0 {
			words[k] = strconv.Itoa(rank)
		}
	}
	return strings.Join(words, ",")
}

func (r *ranksFlag) Set(text string) error {
	*r = nil
	for word := range strings.SplitSeq(text, ",") {
		word = strings.TrimSpace(word)
		rank, err := strconv.Atoi(word)
		if word != "auto" && (err != nil || rank < 1) {
			return fmt.Errorf("%q is neither a whole number from 1 up, nor auto", word)
		}
		*r = append(*r, rank)
	}
	return nil
}
