package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"io"

	"gonum.org/v1/gonum/mat"
)

// Stages is a tensor's journal as an estimator uses it: for work that makes no
// passes, or whose passes have results too large to keep. The zero value keeps nothing.
type Stages struct{ journal *numbered }

// Stages returns the journal that [Tensor.Journaled] gave x, if any.
func (x *Tensor) Stages() Stages { return Stages{x.journal} }

// Due reports whether it is time to record a stage that is still under way.
func (s Stages) Due() bool { return s.journal != nil && s.journal.Due() }

// A Stage is a stretch of a fit, with a state T that gob can encode.
type Stage[T any] struct {
	journal *numbered
	key     func() Key
}

// marked is a state and its place in the fit, from which a fit that has skipped
// to it counts on.
type marked[T any] struct {
	State T
	Place int64
}

// Begin starts the fit's next stage. Like a pass, it is known by its place and by
// what it starts from, which must not change afterwards.
func Begin[T any](s Stages, name string, from ...*mat.Dense) Stage[T] {
	if s.journal == nil {
		return Stage[T]{}
	}
	s.journal.place++
	place := s.journal.place
	return Stage[T]{s.journal, func() Key {
		digest := sha256.New()
		put(digest, place, stageKind)
		putMatrices(digest, from)
		_, _ = io.WriteString(digest, name)
		return Key(digest.Sum(nil))
	}}
}

// Recall returns the last state that was recorded. The caller must go on from it.
func (s Stage[T]) Recall() (state T, ok bool) {
	if s.journal == nil {
		return state, false
	}
	var m marked[T]
	if record := s.journal.RecallState(s.key); len(record) == 0 || gob.NewDecoder(bytes.NewReader(record)).Decode(&m) != nil {
		return state, false
	}
	s.journal.place = m.Place
	return m.State, true
}

// Mark notes that the stage is now in a state, and returns what records that, at once or later.
func (s Stage[T]) Mark(state T) (record func()) {
	if s.journal == nil {
		return func() {}
	}
	m := marked[T]{state, s.journal.place}
	return func() {
		s.journal.RecordState(s.key, func(w io.Writer) error { return gob.NewEncoder(w).Encode(m) })
	}
}
