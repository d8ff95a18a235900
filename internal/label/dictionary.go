// Package label numbers, orders and groups the labels of a mode.
package label

import (
	"hash/maphash"
	"math"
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
	// byNumber holds 1 + the code of labels that are small whole numbers, as ids
	// mostly are. It is a tenth the size of their slots, and so stays in the cache.
	byNumber []int32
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
	n := smallNumber(label)
	if n < len(d.byNumber) && d.byNumber[n] != 0 {
		return d.byNumber[n] - 1, false
	}
	code, added = d.hashed(label)
	if n != notSmall && n < 16*len(d.Labels) { // or a few labels could claim much memory
		if n >= len(d.byNumber) {
			d.byNumber = append(d.byNumber, make([]int32, n+1-len(d.byNumber))...)
		}
		d.byNumber[n] = code + 1
	}
	return code, added
}

const notSmall = math.MaxInt32

// smallNumber reads a label of a few digits with no leading zero.
func smallNumber(label string) int {
	if len(label) == 0 || len(label) > short || label[0] == '0' && len(label) > 1 {
		return notSmall
	}
	n := 0
	for i := range len(label) {
		digit := label[i] - '0'
		if digit > 9 {
			return notSmall
		}
		n = 10*n + int(digit)
	}
	return n
}

func (d *Dictionary) hashed(label string) (code int32, added bool) {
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
