// Package label numbers, orders and groups the labels of a mode.
package label

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

// A Dictionary numbers labels in the order in which it first sees them. The
// zero value is empty. It is a hash table whose slots hold short labels whole,
// so that most lookups touch one cache line and compare no strings.
type Dictionary struct {
	Labels []string
	slots  []slot
	shift  int
}

type slot struct {
	key    uint64
	length uint32 // of the label, plus 1; 0 marks a free slot
	code   int32
}

// short is the length of the longest label that is its own key.
const short = 8

var seed = maphash.MakeSeed()

// Code returns the number of a label, and whether the label is new. It keeps a
// copy, never the string itself.
func (d *Dictionary) Code(label string) (code int32, added bool) {
	if 2*len(d.Labels) >= len(d.slots) {
		d.grow()
	}
	key, length := keyOf(label), uint32(len(label)+1)
	for at := d.home(key); ; at = (at + 1) & (len(d.slots) - 1) {
		s := &d.slots[at]
		if s.key == key && s.length == length && (len(label) <= short || d.Labels[s.code] == label) {
			return s.code, false
		}
		if s.length == 0 {
			*s = slot{key, length, int32(len(d.Labels))}
			d.Labels = append(d.Labels, strings.Clone(label))
			return s.code, true
		}
	}
}

// Codes returns the number of each label.
func (d *Dictionary) Codes(labels []string) []int32 {
	codes := make([]int32, len(labels))
	for i, label := range labels {
		codes[i], _ = d.Code(label)
	}
	return codes
}

// home is the slot at which the search for a key starts.
func (d *Dictionary) home(key uint64) int {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key, golden)
	return int((high ^ low) * golden >> (d.shift & 63))
}

func (d *Dictionary) grow() {
	old := d.slots
	d.slots = make([]slot, max(1024, 2*len(old)))
	d.shift = 64 - bits.TrailingZeros(uint(len(d.slots)))
	for _, s := range old {
		if s.length == 0 {
			continue
		}
		at := d.home(s.key)
		for d.slots[at].length != 0 {
			at = (at + 1) & (len(d.slots) - 1)
		}
		d.slots[at] = s
	}
}

// keyOf covers every byte of a short label with loads that may overlap, so
// that labels of one length have equal keys only if they are equal.
func keyOf(s string) uint64 {
	switch n := len(s); {
	case n > short:
		return maphash.String(seed, s)
	case n >= 4:
		return uint64(fourBytes(s)) | uint64(fourBytes(s[n-4:]))<<32
	case n > 0:
		return uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return 0
}

func fourBytes(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}
