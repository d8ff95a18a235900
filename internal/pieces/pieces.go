// Package pieces writes a long file with all threads.
package pieces

import (
	"context"
	"io"

	"github.com/tenmix/tenmix/internal/parallel"
)

// Write writes a header and then n pieces in order. They are encoded in
// parallel, and each thread holds one at a time.
func Write(ctx context.Context, w io.Writer, header []byte, n int, encode func(dst []byte, piece int) []byte) error {
	if _, err := w.Write(header); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	const round = 1 << 12 // keeping pieces in order takes memory for each
	for first := 0; first < n; first += round {
		err := parallel.Ordered(ctx, min(round, n-first), func(encoded *[]byte, i int) {
			*encoded = encode((*encoded)[:0], first+i)
		}, func(encoded *[]byte, _ int) {
			if _, err := w.Write(*encoded); err != nil {
				fail(err)
			}
		})
		if err != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
