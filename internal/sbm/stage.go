package sbm

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tenmix/tenmix/internal/store"
)

// staged does some work, unless an earlier run of the fit has recorded its outcome. Nothing else that
// the work changes may be read afterwards. The work need not check ctx: if that is done, so is the fit.
func staged[T any](ctx context.Context, s Search, name string, work func() (T, error)) (T, error) {
	stage := store.Begin[T](s.Stages, fmt.Sprint(name, " ", s.K))
	if outcome, ok := stage.Recall(); ok {
		return outcome, ctx.Err()
	}
	s.Progress(name)
	outcome, err := work()
	if err == nil && ctx.Err() == nil {
		stage.Mark(outcome)()
	}
	return outcome, cmp.Or(ctx.Err(), err)
}
