package result

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/internal/pieces"
	"github.com/tenmix/tenmix/tensor"
)

// DescriptionFiles returns flows.csv and the profiles of a fit, to be written with it.
func DescriptionFiles(fit *tenmix.Fit, d *inspect.Description) (files []File) {
	if d == nil || fit.Check() != nil {
		return nil
	}
	files = append(files, File{"flows.csv", func(ctx context.Context, w io.Writer) error { return writeFlows(ctx, w, &d.Flows) }})
	for s, stem := range Stems(fit)[:min(len(fit.Modes), len(d.Profiles))] {
		files = append(files, File{"profiles_" + stem + ".csv", func(ctx context.Context, w io.Writer) error { return writeProfiles(ctx, w, d.Profiles[s]) }})
	}
	return files
}

func writeFlows(ctx context.Context, w io.Writer, flows *inspect.Flows) error {
	t := &table{modes: flows.Modes, columns: []string{"total"}}
	return writeRows(ctx, w, t.header(), len(flows.Totals), func(labels []string, i int) float64 {
		t.label(labels, flows.Totals[i].Cell)
		return flows.Totals[i].Value
	})
}

func writeProfiles(ctx context.Context, w io.Writer, profiles []inspect.Profile) error {
	header := appendRow(nil, []string{"community", "mode", "label", "mean", "overall"}, nil)
	for _, p := range profiles {
		t := &table{modes: []tensor.Mode{{Labels: p.Communities}, {Labels: []string{p.Other.Name}}, p.Other}, columns: []string{"mean", "overall"}}
		for j := range p.Communities {
			for i, overall := range p.Overall {
				t.values = append(t.values, p.Means.At(i, j), overall)
			}
		}
		if err := t.writeUnder(ctx, w, header); err != nil {
			return err
		}
		header = nil
	}
	return nil
}

// WriteCells writes columns of labels as CSV, and after them the column "fitted".
func WriteCells(ctx context.Context, w io.Writer, columns []tensor.Mode, fitted []float64) error {
	if slices.ContainsFunc(columns, func(column tensor.Mode) bool { return len(column.Labels) != len(fitted) }) {
		return errors.New("the columns differ in length")
	}
	t := &table{modes: columns, columns: []string{"fitted"}}
	return writeRows(ctx, w, t.header(), len(fitted), func(labels []string, i int) float64 {
		for c, column := range columns {
			labels[c] = column.Labels[i]
		}
		return fitted[i]
	})
}

// writeRows writes n rows of labels and one number, which row sets and returns.
func writeRows(ctx context.Context, w io.Writer, header []string, n int, row func(labels []string, i int) float64) error {
	const run = 1 << 12
	return pieces.Write(ctx, w, appendRow(nil, header, nil), (n+run-1)/run, func(text []byte, piece int) []byte {
		labels := make([]string, len(header)-1)
		for i := piece * run; i < min(n, (piece+1)*run); i++ {
			value := row(labels, i)
			text = appendRow(text, labels, []float64{value})
		}
		return text
	})
}
