package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func newAssignCommand(t *terminal) *cobra.Command {
	var r reading
	cmd := &cobra.Command{
		Use:   "assign DIR MODE FILE...",
		Short: "Place new nodes in a fit, without refitting",
		Long: `Place new nodes of one mode in a fit, without refitting.

The files are read as the fit's were, but for any flags. Its transforms, centres and divisors apply.
The answer is CSV, in the form of the mode's memberships, communities or loadings.`,
		Example: "  tenmix mixed flights.csv --ranks 3 --where 'origin!=BOS'\n  tenmix assign flights.tenmix origin flights.csv",
		Args:    cobra.MinimumNArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			saved, err := result.ReadContext(ctx, args[0])
			if err != nil {
				return err
			}
			m, err := findDataMode(saved.Fit, args[1])
			if err != nil {
				return err
			}
			if r.options, err = layoutFor(saved, m, r.options); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			x, err := r.read(ctx, t, args[2:])
			if err != nil {
				return err
			}
			if err := checkAxes(saved.Fit, m, x, r.about); err != nil {
				return errors.Join(err, x.Close())
			}
			placed, err := saved.Fit.Assign(ctx, m.Name, x)
			if err = errors.Join(err, x.Close()); err != nil {
				return err
			}
			t.warn(placed.Diagnostics...)
			return result.WriteNodes(ctx, t, &placed.ModeFit)
		},
	}
	r.registerLayout(cmd.Flags())
	return cmd
}

// checkAxes holds an array to the fit's sizes. It has no labels to say which slices it lacks.
func checkAxes(fit *tenmix.Fit, m *tenmix.ModeFit, x *tensor.Tensor, about *tensorio.Description) error {
	known := fit.DataModes()
	for k := 0; k < len(known) && len(known) == len(x.Modes) && about.Rows == 0; k++ {
		labels := x.Modes[k].Labels
		if fit.ModeAt(k) != m && len(labels) != len(known[k].Labels) && slices.Equal(labels, tensor.Numbered("", len(labels), 0).Labels) {
			return fmt.Errorf("the array has %d slices in mode %q, and the fit has %d; fill those that it lacks with NaN", len(labels), known[k].Name, len(known[k].Labels))
		}
	}
	return nil
}

// findDataMode is findMode, but also knows tied modes by their own names.
func findDataMode(fit *tenmix.Fit, ref string) (*tenmix.ModeFit, error) {
	for _, k := range fit.Nodes {
		if k < len(fit.Core.Modes) && fit.Mode(ref) == nil && words.Named(ref)(fit.Core.Modes[k].Name) {
			return fit.ModeAt(k), nil
		}
	}
	return findMode(fit, ref)
}

// layoutFor returns how a result's inputs were read, less the conditions that would drop new nodes of a mode. Flags override it.
func layoutFor(saved *result.Result, m *tenmix.ModeFit, flags tensorio.Options) (opts tensorio.Options, err error) {
	if saved.Run.Layout == nil {
		if saved.Run.Call != nil {
			err = errors.New("the result does not say how its input was read; if it has format 1, fit the data again")
		}
		return flags, err
	}
	if err := json.Unmarshal(saved.Run.Layout, &opts); err != nil {
		return opts, err
	}
	var columns []string
	for k, mode := range saved.Fit.Core.Modes {
		if saved.Fit.ModeAt(k) != m {
			continue
		}
		if columns = append(columns, strings.Split(mode.Name, "+")...); k < len(opts.Modes) {
			columns = append(columns, strings.Split(opts.Modes[k], "+")...)
		}
	}
	opts.Where = slices.DeleteFunc(opts.Where, func(c tensorio.Condition) bool { return slices.ContainsFunc(columns, words.Named(c.Column)) })
	given, err := json.Marshal(flags) // which leaves out those that were not
	err = errors.Join(err, json.Unmarshal(given, &opts))
	return opts, err
}
