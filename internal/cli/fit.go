package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

// An estimator is one of the library's fits.
type estimator func(context.Context, *tensor.Tensor, tenmix.Options) (*tenmix.Fit, error)

func newMixedCommand(t *terminal) *cobra.Command {
	return newFamilyCommand(t, tenmix.Mixed, &cobra.Command{
		Use:   "mixed FILE...",
		Short: "Find each node's share in each community, for every mode",
		Example: `  tenmix mixed flights.csv
  tenmix mixed flights.csv --ranks 3,3,4 --method paper
  tenmix mixed panel.csv --modes company,quarter --value revenue,profit,assets --absent missing --standardize variable`,
	})
}

func newBlocksCommand(t *terminal) *cobra.Command {
	return newFamilyCommand(t, tenmix.Blocks, &cobra.Command{
		Use:     "blocks FILE...",
		Short:   "Find one community for each node, for every mode",
		Example: "  tenmix blocks expression.npy\n  tenmix blocks sales.csv --ranks 4,3,2",
	})
}

func newTuckerCommand(t *terminal) *cobra.Command {
	cmd := newFitCommand(t, new(reading), tenmix.Tucker, &cobra.Command{
		Use:     "tucker FILE...",
		Short:   "Find orthonormal loadings and a core",
		Example: "  tenmix tucker scans.npy --ranks 10,10,4",
	})
	cmd.Flag("resample").Hidden = true
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if cmd.Flag("resample").Changed {
			return usageError{errors.New("loadings have no communities to --resample")}
		}
		return nil
	}
	return cmd
}

// newFamilyCommand is newFitCommand for an estimator that has families.
func newFamilyCommand(t *terminal, estimate estimator, cmd *cobra.Command) *cobra.Command {
	var family tenmix.Family
	newFitCommand(t, new(reading), func(ctx context.Context, x *tensor.Tensor, opts tenmix.Options) (*tenmix.Fit, error) {
		opts.Family = family
		return estimate(ctx, x, opts)
	}, cmd)
	registerFamily(cmd.Flags(), &family)
	return cmd
}

func registerFamily(flags *pflag.FlagSet, family *tenmix.Family) {
	flags.StringVar((*string)(family), "family", string(tenmix.AutoFamily), "decide from the values, or take the cells for measurements or for counts: `auto|gaussian|counts`")
}

// newFitCommand makes cmd read its files, fit them and write the result.
func newFitCommand(t *terminal, r *reading, estimate estimator, cmd *cobra.Command) *cobra.Command {
	f := &fitting{estimate: estimate}
	f.register(cmd.Flags())
	r.register(cmd.Flags())
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		return f.run(cmd.Context(), t, paths, func() (*tensor.Tensor, error) {
			x, err := r.read(cmd.Context(), t, paths)
			if err == nil {
				f.maps.offer(r.about.Places)
			}
			return x, err
		})
	}
	return cmd
}
