package tensorio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/store"
)

func (r *reader) readSeveral(ctx context.Context, sources []source) (*store.Tensor, error) {
	parts := make([]*listing, len(sources))
	from, to := r.ownSources(len(sources))
	if err := r.readParts(ctx, sources[from:to], parts[from:to]); err != nil {
		return nil, err
	}
	r.poolFiles(parts)
	whole, err := r.join(ctx, sources, parts)
	if err != nil {
		return nil, err
	}
	return r.build(ctx, whole)
}

// readParts lists each file that has rows. Small files are read side by side,
// and large ones in turn, each by all threads.
func (r *reader) readParts(ctx context.Context, sources []source, parts []*listing) error {
	const small = 16 << 20
	readers, errs := make([]reader, len(sources)), make([]error, len(sources))
	var failure atomic.Int64 // a file past which there is no need to read
	failure.Store(int64(len(sources)))
	readPart := func(i int) {
		if int64(i) > failure.Load() {
			return
		}
		readers[i].job = r.job
		part, err := readers[i].readSource(ctx, sources[i])
		if err == nil {
			err = readers[i].unpack(ctx, part)
		}
		if err == nil {
			parts[i] = part
		} else if !errors.Is(err, errNoRows) {
			errs[i] = locate(sources[i].name, err)
			failure.Store(int64(i))
		}
	}
	r.crowded = r.meter.total > 0 && r.meter.total <= small*int64(len(sources))
	if err := cmp.Or(each(ctx, r.crowded, len(sources), readPart), cmp.Or(errs...)); err != nil {
		return err
	}
	for i := range readers {
		r.add(&readers[i].Description)
	}
	return nil
}

// labelFiles labels files by the shortest part of their paths that tells them
// apart: one name if any will do, and otherwise the last few.
func labelFiles(sources []source) ([]string, error) {
	for _, keepExtension := range []bool{false, true} {
		paths, depth := make([][]string, len(sources)), 0
		for i, src := range sources {
			path := filepath.Clean(src.name)
			if !keepExtension {
				path, _ = splitExtension(path)
			}
			paths[i] = strings.Split(filepath.ToSlash(norm.NFC.String(path)), "/")
			depth = max(depth, len(paths[i]))
		}
		for length := 1; length <= depth; length++ {
			for back := 0; back+length <= depth; back++ {
				labels := make([]string, len(paths))
				for i, path := range paths {
					end := max(0, len(path)-back)
					labels[i] = strings.Join(path[max(0, end-length):end], "/")
				}
				if distinct(labels) && !slices.Contains(labels, "") {
					return labels, nil
				}
			}
		}
	}
	seen := make(map[string]bool)
	for _, src := range sources {
		if path := filepath.Clean(src.name); seen[path] {
			return nil, fmt.Errorf("%s is given twice", src.name)
		}
		seen[filepath.Clean(src.name)] = true
	}
	return nil, errors.New("the files' paths do not tell them apart")
}
