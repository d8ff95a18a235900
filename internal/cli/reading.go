package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// reading holds the flags that say how the input is read.
type reading struct {
	options              tensorio.Options
	directed, undirected bool
	// noFit says that no memory need be left for one.
	noFit bool
	// about is how the last call to read went.
	about *tensorio.Description
}

// leastNodeBytes is what package rank counts for each node in a fit of rank 1, less its label.
const leastNodeBytes = 168

// read reads the files as the flags say, and tells the user how it read them.
func (r *reading) read(ctx context.Context, t *terminal, paths []string) (*tensor.Tensor, error) {
	opts := r.options
	switch {
	case r.directed && r.undirected:
		return nil, usageError{errors.New("give --directed or --undirected, not both")}
	case r.directed:
		opts.Direction = tensorio.Directed
	case r.undirected:
		opts.Direction = tensorio.Undirected
	}
	if err := opts.Check(); err != nil {
		return nil, usageError{err}
	}
	if !r.noFit {
		opts.NodeBytes = leastNodeBytes
	}
	opts.Stdin, opts.Communicator = t.in, t.comm
	opts.Progress = func(done, total int64) { t.progress("reading", int(done>>10), int(total>>10)) }
	x, about, err := tensorio.Read(ctx, paths, opts)
	if err != nil {
		return nil, err
	}
	r.about = about
	t.layout = about.Layout(opts, x)
	name := paths[0]
	if len(paths) > 1 {
		name = fmt.Sprintf("%d files", len(paths))
	}
	tellReading(t, name, x, about)
	return x, nil
}

// tellReading says how a tensor was read.
func tellReading(t *terminal, name string, x *tensor.Tensor, about *tensorio.Description) {
	modes := make([]string, len(x.Modes))
	for k, mode := range x.Modes {
		modes[k] = fmt.Sprintf("%s (%d)", mode.Name, len(mode.Labels))
	}
	t.note("Read " + name + " as " + strings.Join(modes, " x "))
	var facts []string
	if about.Value != "" {
		facts = append(facts, "value: "+about.Value)
	}
	if about.Rows > 0 {
		facts = append(facts, fmt.Sprintf("rows: %d", about.Rows), fmt.Sprintf("rows merged: %d", about.Merged))
	}
	if about.Missing >= 0 {
		facts = append(facts, fmt.Sprintf("cells missing: %.0f", about.Missing))
	} else {
		facts = append(facts, "taken as it is; a NaN cell is missing")
	}
	t.note("  " + strings.Join(facts, "; "))
	for _, note := range about.Diagnostics.Spell(message.AsFlag).Notes() {
		t.note("  " + note)
	}
	t.warn(about.Diagnostics...)
}
