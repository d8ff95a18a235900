package sbm

import (
	"context"
	"fmt"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/store"
)

// staged does some work, unless an earlier run of the fit has recorded its outcome.
// Nothing else that the work changes may be read afterwards.
func staged[T any](ctx context.Context, g *Network, s Search, name string, work func() (T, error)) (T, error) {
	stage := store.Begin[T](s.Stages, fmt.Sprint(name, " ", s.K))
	if outcome, ok := stage.Recall(); ok {
		return outcome, ctx.Err()
	}
	outcome, err := work()
	// A cancelled process leaves its part out of the sums, which spoils the outcome for all.
	if err == nil && !comm.Any(g.comm, ctx.Err() != nil) {
		stage.Mark(outcome)()
	}
	return outcome, err
}

// stagedSteps is [staged] for the model's steps, which leave it to the caller to check ctx.
func stagedSteps[T any](ctx context.Context, m *model, s Search, name string, work func() T) T {
	outcome, _ := staged(ctx, m.Network, s, fmt.Sprint(name, " ", m.precision), func() (T, error) { return work(), nil })
	return outcome
}
