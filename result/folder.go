package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/tenmix/tenmix/internal/parallel"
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
		return parseWhole(ctx, string(text), known)
	}
	t, err := parseWhole(ctx, unsafe.String(unsafe.SliceData(mapped), len(mapped)), known)
	return t, errors.Join(err, mapped.Unmap())
}

// parseWhole needs the last line's end, as nothing else shows that a number has all its digits.
func parseWhole(ctx context.Context, text string, known layout) (*table, error) {
	defer parallel.CatchFaults()()
	if !strings.HasSuffix(text, "\n") {
		return nil, errors.New("the file is cut short: its last line has no end")
	}
	return parseTable(ctx, text, known)
}

func (f folder) altered(name string) error {
	return fmt.Errorf("%s: %w", filepath.Join(f.dir, name), errEdited)
}
