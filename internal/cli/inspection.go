package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensor"
)

// notValidated is the code of the warning that --holdout or --resample failed, where the fit itself did not.
const notValidated tenmix.Code = "not-validated"

// An inspection is what is learnt of a fit while its data are still open.
type inspection struct {
	holdout  float64
	resample int

	description *inspect.Description
	validation  *inspect.Validation
}

func (in *inspection) register(flags *pflag.FlagSet) {
	flags.Float64Var(&in.holdout, "holdout", 0, "also fit without this `share` of the cells, and report the error on them")
	flags.IntVar(&in.resample, "resample", 0, "also fit this `number` of random halves, and report how stable each node and community is")
}

func (in *inspection) check(t *terminal, method tenmix.Method) error {
	switch asked := in.holdout != 0 || in.resample != 0; {
	case !(0 <= in.holdout && in.holdout < 1) || in.resample < 0:
		return usageError{errors.New("--holdout takes a share between 0 and 1, and --resample a number of fits")}
	case asked && method == tenmix.HOSVD:
		return usageError{errors.New("--method hosvd needs every cell, so it takes no --holdout or --resample")}
	case asked && t.comm != nil && t.comm.Size() > 1:
		return usageError{errors.New("--holdout and --resample need a single process")}
	}
	return nil
}

// run keeps the fit, with a warning, if the further fits fail.
func (in *inspection) run(ctx context.Context, x *tensor.Tensor, fit *tenmix.Fit, opts tenmix.Options) (err error) {
	var failures [2]error
	if in.holdout > 0 {
		opts.Progress("fitting without the hidden cells")
		in.validation, failures[0] = inspect.Holdout(ctx, x, fit, in.holdout, opts)
	}
	if in.resample > 0 {
		failures[1] = inspect.Resample(ctx, x, fit, in.resample, opts)
	}
	if err := errors.Join(failures[:]...); err != nil && ctx.Err() == nil {
		fit.Diagnostics.Warn(notValidated, "", "the fit is written, but was not validated: %s", message.Of(err))
	}
	opts.Progress("describing the communities")
	in.description, err = inspect.Describe(ctx, x, fit)
	return err
}

// traits says in a line what sets each community of a fit's mode apart.
func (in *inspection) traits(s int, m *tenmix.ModeFit) (text string) {
	if in.description == nil || s >= len(in.description.Profiles) || m.Rank == 1 {
		return ""
	}
	list := func(word string, labels []string) (part []string) {
		for _, label := range labels {
			part = append(part, plain(label))
		}
		if part != nil {
			part = []string{word + " " + strings.Join(part, ", ")}
		}
		return part
	}
	rows := [][]string{{"community", "set apart by"}}
	for j, name := range m.CommunityNames() {
		var parts []string
		for _, trait := range inspect.Traits(in.description.Profiles[s], j) {
			parts = append(parts, plain(trait.Mode)+": "+strings.Join(append(list("high in", trait.High), list("low in", trait.Low)...), "; "))
		}
		rows = append(rows, []string{plain(name), strings.Join(parts, ". ")})
	}
	return columns(rows)
}

func (in *inspection) errorsOnHidden() (text string) {
	v := in.validation
	if v == nil {
		return ""
	}
	rows := [][]string{{"", "this fit", "no communities"}}
	for _, measure := range []struct {
		name   string
		errors *inspect.Errors
	}{{"root mean square error", v.RMSE}, {"mean deviance", v.Deviance}, {"AUC of the cells that are not 0", v.AUC}} {
		if e := measure.errors; e != nil {
			rows = append(rows, []string{measure.name, fmt.Sprintf("%.4g", e.Fit), fmt.Sprintf("%.4g", e.Baseline)})
		}
	}
	return fmt.Sprintf("On %d cells that were hidden from a second fit:\n%s", v.Cells, columns(rows))
}
