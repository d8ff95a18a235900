package tenmix

import (
	"context"
	"strconv"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// Tucker finds orthonormal loadings for each mode of x, and the core that
// together with them comes closest to x.
func Tucker(ctx context.Context, x *tensor.Tensor, opts Options) (*Fit, error) {
	return run(ctx, x, opts, orthogonal)
}

func orthogonal(ctx context.Context, x *store.Tensor, opts Options) (*Fit, error) {
	if opts.Family == Counts {
		return nil, message.OptionErrorf("orthonormal loadings are fitted by least squares, and have no {family=%s}", Counts)
	}
	a, err := newAnalysis(ctx, x, opts, rank.Check)
	if err != nil {
		return nil, err
	}
	if err := a.decompose(ctx); err != nil {
		return nil, err
	}
	if err := a.checkSupport(ctx); err != nil {
		return nil, err
	}
	fit := a.newOrthogonalFit(TuckerModel)
	fit.Core = a.newCore(a.orthogonal.Ordered.Core, func(s int) []string { return LoadingNames(fit.Modes[s].Rank) })
	return fit, nil
}

// LoadingNames names the columns of loadings: u1, u2, ...
func LoadingNames(rank int) []string {
	names := make([]string, max(0, rank))
	for j := range names {
		names[j] = "u" + strconv.Itoa(j+1)
	}
	return names
}
