package cli

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/journal"
	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
)

// saving is the [store.Journal] of a command. Among several processes, the first process keeps
// the file, and tells the others what it recalls.
type saving struct {
	after time.Duration
	*terminal
	call     string        // what the fit depends on; empty if that cannot be known
	file     *journal.File // nil if nothing is saved here
	from     time.Time     // when saving starts
	due      time.Time     // when a stage under way is next worth saving
	largest  int           // result that is worth saving, in numbers
	dropped  bool          // a result was too large
	resuming bool
	failed   bool
}

func (s *saving) register(flags *pflag.FlagSet) {
	flags.DurationVar(&s.after, "save-after", 30*time.Second, "once a fit has run for this `time`, save its progress for the same command to carry on from")
}

// begin returns x with its passes saved beside the result's folder.
func (s *saving) begin(x *tensor.Tensor, folder string) *tensor.Tensor {
	s.from, s.largest = time.Now().Add(s.after), max(1<<16, x.Count()/16)
	if s.due = s.from; s.call != "" {
		s.open(x, folder)
	}
	s.resuming = comm.Any(s.comm, s.file != nil && s.file.Len() > 0)
	return (*tensor.Tensor)((*store.Tensor)(x).Journaled(s))
}

func (s *saving) open(x *tensor.Tensor, folder string) {
	if name := filepath.Base(folder); name == "." || name == ".." {
		if place, err := filepath.Abs(folder); err == nil {
			folder = place
		}
	}
	path := filepath.Clean(folder) + ".unfinished"
	var err error
	s.file, err = journal.Open(path, func() journal.Digest {
		return sha256.Sum256(fmt.Appendf(nil, "%s %q %d", s.call, x.Modes, x.Count()))
	})
	switch {
	case err != nil:
		s.fail(err)
	case s.file.Foreign:
		s.say(path + " is from other data or flags, and is not used")
	case s.file.Len() > 0:
		s.say(fmt.Sprintf("Carrying on from the %d steps saved in %s", s.file.Len(), path))
	}
}

// say is note for what is no part of the result.
func (s *saving) say(line string) {
	if !s.quiet {
		s.complain(line)
	}
}

// fail gives up saving. The fit can do without.
func (s *saving) fail(err error) {
	s.failed = true
	s.complain("warning: progress is not being saved: " + err.Error())
}

// end keeps what was saved unless the fit is finished.
func (s *saving) end(finished bool) {
	if s.file == nil {
		return
	}
	if err := s.file.Close(finished); err != nil {
		s.complain("warning: " + err.Error())
	}
}

// RecallState implements [store.Journal].
func (s *saving) RecallState(key func() store.Key) []byte {
	if !s.resuming {
		return nil
	}
	var record []byte
	if s.file != nil {
		record = s.file.Get(key())
	}
	return comm.Gather(s.comm, record)[0]
}

// Recall implements [store.Journal].
func (s *saving) Recall(key func() store.Key) []*mat.Dense {
	var matrices []kernel.Matrix
	if record := s.RecallState(key); len(record) == 0 || gob.NewDecoder(bytes.NewReader(record)).Decode(&matrices) != nil {
		return nil
	}
	result := make([]*mat.Dense, len(matrices))
	for i, m := range matrices {
		if m.Rows > 0 {
			result[i] = m.Dense()
		}
	}
	return result
}

// Record implements [store.Journal].
func (s *saving) Record(key func() store.Key, result []*mat.Dense) {
	if !s.saves() {
		return
	}
	matrices := make([]kernel.Matrix, len(result))
	for i, m := range result {
		if m != nil {
			matrices[i] = kernel.From(m)
		}
	}
	if slices.ContainsFunc(matrices, func(m kernel.Matrix) bool { return len(m.Data) > s.largest }) {
		s.dropped = true
		return // writing it would take about as long as the pass did
	}
	s.put(key, func(w io.Writer) error { return gob.NewEncoder(w).Encode(matrices) })
}

// RecordState implements [store.Journal].
func (s *saving) RecordState(key func() store.Key, write func(io.Writer) error) {
	if s.saves() {
		s.put(key, write)
		s.due = time.Now().Add(s.after)
	}
}

// Due implements [store.Journal]. While every pass is saved, no more is needed.
func (s *saving) Due() bool { return s.dropped && !time.Now().Before(s.due) }

func (s *saving) saves() bool { return s.file != nil && !s.failed && !time.Now().Before(s.from) }

func (s *saving) put(key func() store.Key, write func(io.Writer) error) {
	var record bytes.Buffer
	err := write(&record)
	if err == nil {
		err = s.file.Put(key(), record.Bytes())
	}
	if err != nil {
		s.fail(err)
	}
}
