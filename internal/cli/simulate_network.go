package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/simulate"
)

func newSimulateNetworkCommand(t *terminal) *cobra.Command {
	var (
		d    simulate.NetworkDesign
		s    simulation
		size []int
	)
	cmd := &cobra.Command{
		Use:     "network",
		Short:   "Draw a multilayer network with communities and hubs",
		Example: "  tenmix simulate network --size 500 --layers 5 --corrections alternating --out truth",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	s.register(flags)
	flags.IntSliceVar(&size, "size", []int{150}, "nodes; or nodes,nodes,layers")
	flags.IntVar(&d.Layers, "layers", 10, "layers")
	flags.IntVar(&d.Communities, "ranks", 3, "communities")
	flags.Float64Var(&d.Degree, "degree", 10, "each layer's average degree")
	flags.StringVar((*string)(&d.Affinities), "affinities", string(simulate.Same), "the communities' affinities from layer to layer: `same|different`")
	flags.Float64Var(&d.Contrast, "contrast", 0, "the affinity within communities over that between, if the same in all layers (default 2.5)")
	flags.StringVar((*string)(&d.Corrections), "corrections", string(simulate.Same), "the degree corrections from layer to layer: `same|different|alternating`")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(size) == 3 && size[0] == size[1] && size[2] > 0 && !flags.Changed("layers") {
			size, d.Layers = size[:1], size[2]
		}
		if len(size) != 1 || size[0] == 0 {
			return usageError{errors.New("give a network's size as --size 150 --layers 10, or as --size 150,150,10")}
		}
		d.Nodes, d.Seed = size[0], s.seed
		m, err := simulate.Network(d)
		if err := errors.Join(err, refuseZeros(cmd, "layers", "ranks", "degree", "contrast")); err != nil {
			return usageError{err}
		}
		data := result.File{Name: "data.csv", Write: func(ctx context.Context, w io.Writer) error { return m.WriteCSV(ctx, w) }}
		return s.write(cmd.Context(), t, networkTruth(m), data)
	}
	return cmd
}
