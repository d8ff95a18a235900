// Package inspect looks at a fit beside its data: what passes between its communities and what sets
// them apart, its error on hidden cells, and how stable it is over subsamples.
package inspect

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// check fails unless the fit is one of x.
func check(x *tensor.Tensor, fit *tenmix.Fit) error {
	if err := cmp.Or((*store.Tensor)(x).Check(), fit.Check()); err != nil {
		return err
	}
	if !slices.EqualFunc(x.Modes, fit.DataModes(), func(a, b tensor.Mode) bool { return slices.Equal(a.Labels, b.Labels) }) {
		return errors.New("the fit is not one of this tensor")
	}
	return nil
}
