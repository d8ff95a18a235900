package label

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/radix"
)

// Sort returns distinct labels in order, and the place of each in that order.
// They sort as numbers if all are numbers, as dates if all are dates, and
// otherwise as text in which a run of digits counts as a number.
func Sort(labels []string, dateFormat string) (sorted []string, places []int32) {
	c := collate(labels, sortKeys(labels, dateFormat))
	records, spare := radix.Make(len(labels)), radix.Make(len(labels))
	for i := range records {
		records[i].Load = uint64(i)
	}
	c.sort(records, spare, 0)
	sorted, places = make([]string, len(labels)), make([]int32, len(labels))
	for place, r := range records {
		sorted[place], places[r.Load] = labels[r.Load], int32(place)
	}
	return sorted, places
}

// A collation has a key for each label, whose bytes sort as the labels should.
type collation struct {
	labels []string
	keys   []byte
	starts []int
}

// collate puts each label's number, if there are any, before its text.
func collate(labels []string, numbers []float64) *collation {
	size := 8 * len(numbers)
	for _, label := range labels {
		size += len(label) + len("0n")
	}
	c := &collation{labels, make([]byte, 0, size), make([]int, len(labels)+1)}
	for i, label := range labels {
		if numbers != nil {
			// Adding 0 makes 0 of -0. A negative float's bits count the wrong way.
			word := math.Float64bits(numbers[i] + 0)
			c.keys = binary.BigEndian.AppendUint64(c.keys, word^(uint64(int64(word)>>63)|1<<63))
		}
		c.keys = appendText(c.keys, label)
		c.starts[i+1] = len(c.keys)
	}
	return c
}

// appendText puts "week 9" before "week 10": a run of digits loses its leading
// zeros, and follows a 0 and its length.
func appendText(key []byte, s string) []byte {
	for i := 0; i < len(s); {
		if s[i]-'0' > 9 {
			key = append(key, s[i])
			i++
			continue
		}
		for i < len(s) && s[i] == '0' {
			i++
		}
		from := i
		for i < len(s) && s[i]-'0' <= 9 {
			i++
		}
		key = append(key, '0')
		n := i - from
		for ; n >= math.MaxUint8; n -= math.MaxUint8 {
			key = append(key, math.MaxUint8)
		}
		key = append(append(key, byte(n)), s[from:i]...)
	}
	return key
}

// rest returns a key from the given byte on.
func (c *collation) rest(r radix.Record, depth int) []byte {
	end := c.starts[r.Load+1]
	return c.keys[min(c.starts[r.Load]+depth, end):end]
}

// sort sorts labels whose keys agree up to a depth: by the next eight bytes, and
// then each run that agrees in those too.
func (c *collation) sort(records, spare []radix.Record, depth int) {
	const few = 8
	for len(records) > few && c.loadKeys(records, depth) {
		copy(records, radix.Sort(records, spare, 0))
		if depth += 8; records[0].Key == records[len(records)-1].Key {
			continue
		}
		for from, to := 0, 1; from < len(records); from, to = to, to+1 {
			for to < len(records) && records[to].Key == records[from].Key {
				to++
			}
			if to-from > 1 {
				c.sort(records[from:to], spare, depth)
			}
		}
		return
	}
	slices.SortFunc(records, func(a, b radix.Record) int {
		if order := bytes.Compare(c.rest(a, depth), c.rest(b, depth)); order != 0 {
			return order
		}
		return strings.Compare(c.labels[a.Load], c.labels[b.Load])
	})
}

// loadKeys gives each record eight bytes of its key, and reports whether any had some left.
func (c *collation) loadKeys(records []radix.Record, depth int) (more bool) {
	for i := range records {
		var word [8]byte
		rest := c.rest(records[i], depth)
		for j := range min(len(rest), len(word)) {
			word[j] = rest[j]
		}
		records[i].Key, more = binary.BigEndian.Uint64(word[:]), more || len(rest) > 0
	}
	return more
}

// sortKeys returns the labels as numbers or as times, or nil if they are neither.
func sortKeys(labels []string, dateFormat string) []float64 {
	if numbers, stray := Numbers(labels); stray < 0 {
		return numbers
	}
	dates, _, err := ParseDates(labels, dateFormat)
	if err != nil {
		return nil
	}
	keys := make([]float64, len(labels))
	for i, date := range dates {
		keys[i] = float64(date.Unix())
	}
	return keys
}

// Numbers returns the labels as numbers and -1, or the index of one that is not a number.
func Numbers(labels []string) (numbers []float64, stray int) {
	for i, label := range labels {
		v, ok := number.Plain.Parse(label)
		if !ok {
			return nil, i
		}
		if numbers == nil {
			numbers = make([]float64, len(labels))
		}
		numbers[i] = v
	}
	return numbers, -1
}
