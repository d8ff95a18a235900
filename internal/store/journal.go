package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"

	"gonum.org/v1/gonum/mat"
)

// A Journal keeps the results of passes, which are small. Estimators are
// deterministic, so a fit that is run again asks for the same passes in the same
// order: it catches up without reading the cells, and ends as it would have.
//
// A key stands for a pass's place in that order and for all its arguments. It
// takes a moment to compute, so it is there to be asked for.
type Journal interface {
	// Recall returns the result that was recorded under the key, or nil.
	Recall(key func() Key) []*mat.Dense
	Record(key func() Key, result []*mat.Dense)

	// RecallState returns the last state of a [Stage] that was recorded under the key, or nil.
	RecallState(key func() Key) []byte
	RecordState(key func() Key, write func(io.Writer) error)
	// Due reports whether it is time to record a stage that is still under way.
	Due() bool
}

// A Key identifies a pass or a stage of a fit of one tensor.
type Key [sha256.Size]byte

// Journaled returns the same tensor, with the journal consulted before each pass
// and told of it after. It serves one fit.
func (x *Tensor) Journaled(j Journal) *Tensor {
	y := *x
	y.Backing, y.journal = nil, &numbered{Journal: j}
	return &y
}

// numbered is a journal and the count of the passes and stages so far.
type numbered struct {
	Journal
	place int64
}

// noted returns the passes over a view, or with none over the cells, by way of any journal.
func (x *Tensor) noted(p Passes, v *View) Passes {
	if x.journal == nil {
		return p
	}
	return journaled{p, v, x.journal}
}

type journaled struct {
	Passes
	seen    *View
	journal *numbered
}

// The kinds of record. A projection's is its mode.
const (
	squaresPass = -1 - iota
	gramPass
	stageKind
	listPass
)

func (j journaled) run(kind int, arguments []*mat.Dense, pass func() ([]*mat.Dense, error)) ([]*mat.Dense, error) {
	j.journal.place++
	key := func() Key {
		digest := sha256.New()
		put(digest, j.journal.place, int64(kind))
		putMatrices(digest, arguments)
		j.seen.put(digest)
		return Key(digest.Sum(nil))
	}
	if result := j.journal.Recall(key); result != nil {
		return result, nil
	}
	result, err := pass()
	if err == nil {
		j.journal.Record(key, result)
	}
	return result, err
}

func (j journaled) Squares(ctx context.Context) (squares [][]float64, err error) {
	rows, err := j.run(squaresPass, nil, func() (rows []*mat.Dense, err error) {
		squares, err := j.Passes.Squares(ctx)
		if err != nil {
			return nil, err
		}
		for _, sums := range squares {
			rows = append(rows, mat.NewDense(1, len(sums), sums))
		}
		return rows, nil
	})
	for _, row := range rows {
		squares = append(squares, row.RawRowView(0))
	}
	return squares, err
}

func (j journaled) Gram(squares [][]float64) Gram {
	gram := j.Passes.Gram(squares)
	return func(ctx context.Context, blocks []*mat.Dense) ([]*mat.Dense, error) {
		return j.run(gramPass, blocks, func() ([]*mat.Dense, error) { return gram(ctx, blocks) })
	}
}

func (j journaled) Projector() Projector {
	return j.recording(j.Passes.Projector())
}

// recorded is [Tensor.noted] for one projector of the cells.
func (x *Tensor) recorded(project Projector) Projector {
	if x.journal == nil {
		return project
	}
	return journaled{journal: x.journal}.recording(project)
}

func (j journaled) recording(project Projector) Projector {
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		ys, err := j.run(k, without(factors, k), func() ([]*mat.Dense, error) {
			y, err := project(ctx, factors, k)
			return []*mat.Dense{y}, err
		})
		if err != nil {
			return nil, err
		}
		return ys[0], nil
	}
}

func put[T bool | int64 | uint64 | float64](digest io.Writer, values ...T) {
	_ = binary.Write(digest, binary.LittleEndian, values) // a hash takes all that it is given
}

func putMatrices(digest io.Writer, matrices []*mat.Dense) {
	for _, m := range matrices {
		if put(digest, m != nil); m != nil {
			_, _ = m.MarshalBinaryTo(digest)
		}
	}
}

func (v *View) put(digest io.Writer) {
	if v == nil {
		return
	}
	put(digest, v.Square, v.Presence, v.Fit != nil, v.Split != nil)
	if put(digest, v.Width); v.Fit != nil {
		put(digest, v.Fit.Core...)
		putMatrices(digest, v.Fit.Factors)
	}
	if v.Split != nil {
		put(digest, v.Split.Weights[0], v.Split.Weights[1], float64(v.Split.fold))
		for _, keys := range v.Split.keys {
			put(digest, keys...)
		}
	}
}
