package tensorio

import (
	"context"

	"github.com/tenmix/tenmix/internal/parallel"
)

// each runs tasks side by side or in turn, until ctx is done.
func each(ctx context.Context, sideBySide bool, n int, task func(i int)) error {
	if sideBySide {
		return parallel.For(ctx, n, task)
	}
	for i := 0; i < n && ctx.Err() == nil; i++ {
		task(i)
	}
	return ctx.Err()
}

// inBlocks runs a task over n cells on all threads, and to the end.
func inBlocks(ctx context.Context, n int, task func(from, to int)) {
	const block = 1 << 16
	parallel.Shares(ctx, n, 1+n/block, func(_, from, to int) { task(from, to) })
}
