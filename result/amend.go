package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenmix/tenmix/internal/parallel"
)

// Amend adds files to the result in dir, or replaces those of its own that have
// their names. None is touched until all are written, and each appears whole.
func Amend(ctx context.Context, dir string, files ...File) (err error) {
	defer parallel.Recover(&err)
	ix, err := readIndex(dir)
	if err != nil {
		return err
	}
	before := len(ix.Files)
	for _, file := range files {
		if slices.Contains(ix.Files, file.Name) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(dir, file.Name)); err == nil {
			return fmt.Errorf("%s is not part of the result, and would be replaced; move it away", filepath.Join(dir, file.Name))
		}
		ix.Files = append(ix.Files, file.Name)
	}
	last := File{indexName, func(_ context.Context, w io.Writer) error {
		_, err := ix.write(w)
		return err
	}}

	draft := filepath.Join(dir, draftName())
	defer func() { err = errors.Join(err, os.RemoveAll(draft)) }()
	if err := fill(ctx, draft, files, last); err != nil {
		return fmt.Errorf("writing %s: %w", dir, err)
	}
	if len(ix.Files) > before {
		files = append(slices.Clip(files), last)
	}
	for _, file := range files {
		if err := os.Rename(filepath.Join(draft, file.Name), filepath.Join(dir, file.Name)); err != nil {
			return err
		}
	}
	return nil
}
