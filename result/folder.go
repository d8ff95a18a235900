package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// A folder is a result on disk, with the files that its index lists.
type folder struct {
	dir   string
	files []string
}

// readTable returns nil if the result has no such file.
func (f folder) readTable(ctx context.Context, name string, known layout) (*table, error) {
	if !slices.Contains(f.files, name) {
		return nil, nil
	}
	file, err := os.OpenInRoot(f.dir, name)
	if err != nil {
		return nil, fmt.Errorf("the result %s is not whole: %w", f.dir, err)
	}
	t, err := parseFile(ctx, file, known)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(f.dir, name), err)
	}
	return t, nil
}

func parseFile(ctx context.Context, file *os.File, known layout) (*table, error) {
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil { // the file is empty, or its file system cannot map
		text, err := io.ReadAll(file)
		if err != nil {
			return nil, err
		}
		return parseTable(ctx, string(text), known)
	}
	t, err := parseTable(ctx, unsafe.String(unsafe.SliceData(mapped), len(mapped)), known)
	return t, errors.Join(err, mapped.Unmap())
}

func (f folder) altered(name string) error {
	return fmt.Errorf("%s: %w", filepath.Join(f.dir, name), errEdited)
}
