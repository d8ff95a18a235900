package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/simulate"
)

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
		data := result.File{Name: "data.npy", Write: func(ctx context.Context, w io.Writer) error { return m.WriteNPY(ctx, w, precision) }}
		if csv || d.Cells > 0 {
			data = result.File{Name: "data.csv", Write: func(ctx context.Context, w io.Writer) error { return m.WriteCSV(ctx, w) }}
		}
		return s.write(cmd.Context(), t, tensorTruth(m, model), data)
	}
	return cmd
}
