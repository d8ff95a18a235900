// Package commtest runs processes as goroutines, so that tests need no MPI.
package commtest

import (
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
)

// Run runs work once for each of several processes. It returns how many numbers the
// first has given to sums.
func Run(size int, work func(comm.Communicator)) (summed int) {
	shared := &links{messages: mesh[byte](size), terms: mesh[float64](size)}
	var members sync.WaitGroup
	for rank := range size {
		members.Go(func() { work(member{shared, rank}) })
	}
	members.Wait()
	return int(shared.summed.Load()) / size
}

type links struct {
	messages [][]chan []byte // by sender and receiver
	terms    [][]chan []float64
	summed   atomic.Int64
}

func mesh[T byte | float64](size int) [][]chan []T {
	channels := make([][]chan []T, size)
	for from := range channels {
		for range size {
			channels[from] = append(channels[from], make(chan []T, 1))
		}
	}
	return channels
}

func trade[T byte | float64](channels [][]chan []T, rank int, outgoing [][]T) (incoming [][]T) {
	for to, message := range outgoing {
		channels[rank][to] <- slices.Clone(message)
	}
	for from := range channels {
		incoming = append(incoming, <-channels[from][rank])
	}
	return incoming
}

type member struct {
	*links
	rank int
}

func (m member) Rank() int { return m.rank }
func (m member) Size() int { return len(m.messages) }

func (m member) Exchange(messages [][]byte) [][]byte { return trade(m.messages, m.rank, messages) }

func (m member) Sum(values []float64) {
	m.summed.Add(int64(len(values)))
	terms := trade(m.terms, m.rank, slices.Repeat([][]float64{values}, m.Size()))
	clear(values)
	for _, term := range terms {
		floats.Add(values, term)
	}
}
