package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
)

func newSimulateCommand(t *terminal) *cobra.Command {
	cmd := newSimulateTensorCommand(t, "simulate", "Draw data with a known answer", tenmix.MixedModel)
	cmd.Long = `Draw data with a known answer: mixed (the default), blocks or network.

The folder gets the data, and the truth in the form of a result for 'tenmix score'.`
	cmd.Example = `  tenmix simulate mixed --size 100,100,100 --ranks 3 --noise 26 --out truth
  tenmix mixed truth/data.npy --ranks 3 --out fit
  tenmix score fit truth`
	mixed := newSimulateTensorCommand(t, "mixed", "Draw a tensor whose nodes have shares in the communities", tenmix.MixedModel)
	mixed.Example = `  tenmix simulate mixed --size 60,50,40 --ranks 4,3,2 --noise-kind heavy --missing 0.1 --out gaps
  tenmix simulate mixed --size 2000,2000,50 --cells 100000 --out counts`
	blocks := newSimulateTensorCommand(t, "blocks", "Draw a tensor whose nodes each have one community", tenmix.BlocksModel)
	blocks.Example = "  tenmix simulate blocks --size 40,40,10 --symmetric 1,2 --noise-kind bernoulli --csv --out truth"
	cmd.AddCommand(mixed, blocks, newSimulateNetworkCommand(t))
	return cmd
}

// refuseZeros stops a 0 that was typed from passing for a design's default.
func refuseZeros(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flags := cmd.Flags(); flags.Changed(name) && flags.Lookup(name).Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	return nil
}

// A simulation holds the flags that all kinds share.
type simulation struct {
	dir    string
	asJSON bool
	seed   uint64
}

func (s *simulation) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&s.dir, "out", "simulated.tenmix", "the `folder` for the data and the truth")
	flags.BoolVar(&s.asJSON, "json", false, "print result.json in place of the summary")
	flags.Uint64Var(&s.seed, "seed", 0, "fixes the truth and the data")
}

func (s *simulation) write(ctx context.Context, t *terminal, truth *tenmix.Fit, data result.File) error {
	t.progress("drawing "+data.Name, 0, 0)
	run := result.Run{Version: version(), Call: t.call, Seed: s.seed}
	index, err := result.Write(ctx, s.dir, &result.Result{Fit: truth, Run: run}, data)
	switch {
	case err != nil:
		return err
	case s.asJSON:
		return t.print(string(index))
	case t.quiet:
		return nil
	}
	return t.print(fmt.Sprintf("Wrote %s, with the truth beside it.\n", filepath.Join(s.dir, data.Name)))
}
