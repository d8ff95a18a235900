package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func newPredictCommand(t *terminal) *cobra.Command {
	var r reading
	cmd := &cobra.Command{
		Use:   "predict DIR CELLS",
		Short: "Give the fit at any cells, in the input's own units",
		Long: `Give the fit at any cells, in the input's own units.

CELLS is a table with a column of labels for each mode, or - for standard input.
It is printed as CSV, with one more column: fitted.`,
		Example: "  tenmix demo\n  printf 'origin,dest,hour\\nBOS,DCA,8\\n' | tenmix predict demo.tenmix -",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			saved, err := result.ReadContext(ctx, args[0])
			if err != nil {
				return err
			}
			r.options.Stdin = t.in
			if err := r.options.Check(); err != nil {
				return usageError{err}
			}
			fields, err := tensorio.ReadColumns(ctx, args[1], nil, r.options)
			if err != nil {
				return err
			}
			table, labels, err := findColumns(fields, saved.Fit.DataModes())
			if err != nil {
				return fmt.Errorf("%s: %w", args[1], err)
			}
			fitted, err := saved.Fit.PredictCells(ctx, labels)
			if err != nil {
				return err
			}
			return result.WriteCells(ctx, t, table, fitted)
		},
	}
	r.registerText(cmd.Flags())
	return cmd
}

// findColumns returns a table's columns, and those that hold each mode's labels. They go by the
// header. Without one, the table must have the modes in order, and nothing else.
func findColumns(fields [][]string, modes []tensor.Mode) (table []tensor.Mode, labels [][]string, err error) {
	var header []string
	for _, column := range fields {
		header, table = append(header, column[0]), append(table, tensor.Mode{Name: column[0], Labels: column[1:]})
	}
	if slices.EqualFunc(header, modes, func(field string, mode tensor.Mode) bool {
		return field != mode.Name && slices.Contains(mode.Labels, field)
	}) {
		for k, mode := range modes {
			table[k] = tensor.Mode{Name: mode.Name, Labels: fields[k]}
		}
		return table, fields, nil
	}
	for _, mode := range modes {
		c := slices.Index(header, mode.Name)
		if c < 0 {
			c = slices.IndexFunc(header, words.Named(mode.Name))
		}
		if c < 0 {
			return nil, nil, fmt.Errorf("no column is named %q, as a mode of the fit is; there are %s", mode.Name, words.List(header))
		}
		labels = append(labels, table[c].Labels)
	}
	return table, labels, nil
}
