package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/simulate"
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

func newSimulateTensorCommand(t *terminal, name, short string, model tenmix.Model) *cobra.Command {
	var (
		d           simulate.Design
		s           simulation
		csv, single bool
	)
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	flags := cmd.Flags()
	s.register(flags)
	flags.IntSliceVar(&d.Shape, "size", []int{100, 100, 100}, "nodes in each mode")
	flags.IntSliceVar(&d.Ranks, "ranks", []int{3}, "communities in each mode; one number serves all")
	flags.Float64Var(&d.Signal, "signal", 0, "the least singular value of any unfolding of the core (default 10)")
	flags.BoolVar(&d.FlatMargins, "flat-margins", false, "leave no signal in the tensor's margins")
	draw := simulate.Blocks
	if model == tenmix.MixedModel {
		draw = simulate.Mixed
		flags.Float64Var(&d.Concentration, "concentration", 0, "of the Dirichlet memberships; smaller is purer (default 1, or 0.2 with --cells)")
	}
	flags.Float64Var(&d.DegreeSpread, "degree-spread", 0, "the sd of the logarithm of the nodes' degrees")
	flags.StringVar((*string)(&d.Noise), "noise-kind", "", fmt.Sprintf("one of %v (default %s)", simulate.Noises(), simulate.Unequal))
	flags.Float64Var(&d.Level, "noise", 0, "the noise's largest sd (unequal: default 6), its sd (4), or the mean (poisson: 1, bernoulli: 0.25)")
	flags.Float64Var(&d.Evenness, "evenness", 0, "b in the Beta(b, b) law of unequal noise's sd (default 1)")
	flags.IntSliceVar(&d.Symmetric, "symmetric", nil, "two modes, numbered from 1, in which the tensor is symmetric")
	flags.Float64Var(&d.NoiseSpread, "noise-spread", 0, "the sd of the logarithm of the nodes' factors on the noise")
	flags.Float64Var(&d.Missing, "missing", 0, "the share of cells that are missing")
	flags.Float64Var(&d.MissingSpread, "missing-spread", 0, "the sd of the logarithm of the nodes' rates of missing cells")
	flags.IntVar(&d.Cells, "cells", 0, "draw sparse counts that add up to about this number, as data.csv")
	flags.BoolVar(&csv, "csv", false, "write data.csv, with a row for each cell, in place of data.npy")
	flags.BoolVar(&single, "float32", false, "write data.npy in single precision")
	_ = cmd.RegisterFlagCompletionFunc("noise-kind", choices(simulate.Noises())) // the flag is there
	cmd.MarkFlagsMutuallyExclusive("float32", "csv")
	cmd.MarkFlagsMutuallyExclusive("float32", "cells")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.Changed("noise") && d.Level == 0 {
			switch d.Noise {
			case "", simulate.Unequal, simulate.Gaussian, simulate.Heavy, simulate.Outliers:
				d.Noise = simulate.None
			case simulate.Poisson, simulate.Bernoulli:
				return usageError{fmt.Errorf("--noise must be above 0: it is the mean of %s data", d.Noise)}
			}
		}
		for i := range d.Symmetric {
			d.Symmetric[i]--
		}
		slices.Sort(d.Symmetric)
		d.Seed = s.seed
		m, err := draw(d)
		if err := errors.Join(err, refuseZeros(cmd, "signal", "concentration", "evenness", "cells")); err != nil {
			return usageError{err}
		}
		precision := simulate.Float64
		if single {
			precision = simulate.Float32
		}
		data := result.File{Name: "data.npy", Write: func(w io.Writer) error { return m.WriteNPY(cmd.Context(), w, precision) }}
		if csv || d.Cells > 0 {
			data = result.File{Name: "data.csv", Write: func(w io.Writer) error { return m.WriteCSV(cmd.Context(), w) }}
		}
		return s.write(cmd.Context(), t, tensorTruth(m, model), data)
	}
	return cmd
}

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
		data := result.File{Name: "data.csv", Write: func(w io.Writer) error { return m.WriteCSV(cmd.Context(), w) }}
		return s.write(cmd.Context(), t, networkTruth(m), data)
	}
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
