// Package tensorio reads tensors from the files that people have: long and wide
// tables in text, Parquet and Excel; matrices; NumPy and SciPy arrays; sparse tensors;
// graphs; and multilayer networks.
//
// It decides alone only where one reading is plain, and says what it decided.
// Otherwise it returns an error that names the option that settles the matter.
// Labels are sorted, so the order of rows and files never changes the tensor.
//
// Every format yields a listing: labelled modes and a list of cells. All that
// follows, from joining files to choosing the storage, works on listings. Dense
// arrays that need little of it stay arrays: mapped, loaded or, if too large for
// memory, streamed.
package tensorio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// ReadFile reads a tensor from one file. The caller closes the tensor.
func ReadFile(path string, opts Options) (*tensor.Tensor, error) {
	x, _, err := Read(context.Background(), []string{path}, opts)
	return x, err
}

// Read reads one tensor from files that are its slices, or parts of one table.
// The path "-" is standard input, and a folder is its Parquet files. The caller closes the tensor.
func Read(ctx context.Context, paths []string, opts Options) (*tensor.Tensor, *Description, error) {
	sources := make([]source, len(paths))
	for i, path := range paths {
		sources[i] = source{name: path}
		if path == "-" {
			sources[i] = standardInput(opts.Stdin)
		}
	}
	return read(ctx, sources, opts)
}

// ReadFrom is [Read] for a stream. Its name serves in messages, and its
// extension tells the formats that their content does not.
func ReadFrom(ctx context.Context, name string, stream io.Reader, opts Options) (*tensor.Tensor, *Description, error) {
	return read(ctx, []source{{name: name, stream: stream}}, opts)
}

// A reader is the state of one call to Read, or of its work on one file.
type reader struct {
	*job
	Description
	halved  bool // each pair of an undirected network is held one way only
	divided bool // only this process's rows of a lone file were listed
}

// A job is what the readers of all files share.
type job struct {
	Options
	budget  memory.Budget
	several bool // files
	crowded bool // each thread reads files of its own
	meter   meter
	listed  atomic.Int64 // cells so far
	wheres  []*where
	na      naMarks
}

func read(ctx context.Context, sources []source, opts Options) (*tensor.Tensor, *Description, error) {
	if len(sources) == 0 {
		return nil, nil, errors.New("no file to read")
	}
	if err := opts.Check(); err != nil {
		return nil, nil, err
	}
	if opts.Communicator != nil && slices.ContainsFunc(sources, func(src source) bool { return src.stream != nil }) {
		return nil, nil, errors.New("several processes cannot share a stream; save it as a file that all can read")
	}
	sources, err := opts.gatherPartitions(sources)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{job: &job{Options: opts, budget: memory.Budget(opts.Memory), several: len(sources) > 1, wheres: newWheres(opts.Where), na: newNAMarks(opts.NA)}}
	from, to := r.ownSources(len(sources))
	r.meter.start(ctx, sources[from:to], opts.Progress)

	// A pipe can block, and a library can take its time; the caller waits for neither.
	var (
		x    *store.Tensor
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer parallel.Recover(&err)
		defer parallel.CatchFaults()()
		if x, err = r.read(ctx, sources); err == nil {
			x, err = r.rescale(ctx, x)
		}
		if err == nil {
			x.Rescaling, x.Halved = r.Rescaling, r.halved
		}
	}()
	select {
	case <-done:
		if err != nil {
			return nil, nil, err
		}
		return (*tensor.Tensor)(x), &r.Description, nil
	case <-ctx.Done():
		go func() {
			if <-done; err == nil {
				_ = x.Close() // nobody is left to tell
			}
		}()
		return nil, nil, ctx.Err()
	}
}

func (r *reader) read(ctx context.Context, sources []source) (x *store.Tensor, err error) {
	if s := r.findStack(ctx, sources); s != nil {
		x, err = r.readStack(ctx, s)
	}
	switch {
	case x != nil || err != nil:
	case r.several:
		x, err = r.readSeveral(ctx, sources)
	default:
		x, err = r.readLone(ctx, sources[0])
	}
	if err != nil && !r.several {
		err = locate(sources[0].name, err)
	}
	return x, err
}

func (r *reader) readLone(ctx context.Context, src source) (*store.Tensor, error) {
	l, err := r.readSource(ctx, src)
	if err == nil {
		err = r.poolRows(ctx, l)
	}
	switch {
	case err != nil:
		return nil, err
	case l.array != nil:
		return r.buildArray(ctx, l)
	}
	return r.build(ctx, l)
}

// locate puts the file, and the line if there is one, before an error.
func locate(name string, err error) error {
	if at, ok := errors.AsType[*delimited.LineError](err); ok {
		return fmt.Errorf("%s:%d: %w", name, at.Line, at.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
