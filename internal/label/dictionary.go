// Package label numbers, orders and groups the labels of a mode.
package label

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/number"
)

// A Dictionary numbers labels in the order in which it first sees them. The
// zero value is empty. It is a hash table whose slots hold short labels whole,
// so that most lookups touch one cache line and compare no strings.
type Dictionary struct {
	Labels  []string
	text    []byte // holds the latest labels
	slots   []slot
	shift   int
	fetched byte // keeps the compiler from dropping the loads of fetch
	// byNumber holds 1 more than the code of labels that are small numbers, as ids
	// mostly are. It is the smaller and faster table, for as long as all labels are such.
	byNumber []int32
	worded   bool
}

type slot struct {
	key    uint64
	length uint32 // of the label, plus 1; 0 marks a free slot
	code   int32
}

// short is the length of the longest label that is its own key.
const short = 8

var seed = maphash.MakeSeed()

// Codes returns the number of each label.
func (d *Dictionary) Codes(labels []string) []int32 {
	codes := make([]int32, len(labels))
	d.Code(codes, labels, 1)
	return codes
}

// Code fills codes with the numbers of every step-th label. It keeps copies,
// never the strings themselves.
func (d *Dictionary) Code(codes []int32, labels []string, step int) {
	if !d.worded {
		if d.codeNumbers(codes, labels, step) {
			return
		}
		d.worded, d.byNumber = true, nil
	}
	// The slots of a group are fetched before any is looked at, so that their
	// misses of the cache overlap.
	const group, cached = 128, 1 << 16
	var (
		keys  [group]uint64
		homes [group]slot
	)
	for first := 0; first < len(codes); first += group {
		codes, labels := codes[first:min(first+group, len(codes))], labels[first*step:]
		d.reserve(len(codes))
		for i := range codes {
			keys[i] = keyOf(labels[i*step])
		}
		for i := range codes {
			homes[i] = d.slots[d.home(keys[i])]
		}
		if len(d.slots) > cached {
			d.fetch(homes[:len(codes)])
		}
		for i := range codes {
			if label := labels[i*step]; d.holds(&homes[i], keys[i], label) {
				codes[i] = homes[i].code
			} else {
				codes[i] = d.search(keys[i], label)
			}
		}
	}
}

// fetch brings the labels of some slots into the cache.
func (d *Dictionary) fetch(slots []slot) {
	var sum byte
	for _, s := range slots {
		if s.length > short+1 {
			label := d.Labels[s.code]
			sum += label[0] + label[len(label)-1]
		}
	}
	d.fetched = sum
}

// codeNumbers is Code up to the first label that is not a small number, and reports whether there was none.
func (d *Dictionary) codeNumbers(codes []int32, labels []string, step int) bool {
	const largest = 1 << 24
	for i := range codes {
		label := labels[i*step]
		n, ok := number.Digits(label)
		switch {
		case !ok || n >= largest || label[0] == '0' && len(label) > 1:
			return false
		case n < len(d.byNumber) && d.byNumber[n] > 0:
			codes[i] = d.byNumber[n] - 1
			continue
		case n >= len(d.byNumber) && n < 16*len(d.Labels): // or a few labels could claim much memory
			d.byNumber = append(d.byNumber, make([]int32, n+1-len(d.byNumber))...)
		}
		d.reserve(1)
		if codes[i] = d.search(keyOf(label), label); n < len(d.byNumber) {
			d.byNumber[n] = codes[i] + 1
		}
	}
	return true
}

func (d *Dictionary) holds(s *slot, key uint64, label string) bool {
	return s.key == key && s.length == uint32(len(label)+1) && (len(label) <= short || d.Labels[s.code] == label)
}

// search returns the number of a label, which it adds if it is new.
func (d *Dictionary) search(key uint64, label string) int32 {
	for at := d.home(key); ; at = (at + 1) & (len(d.slots) - 1) {
		s := &d.slots[at]
		if s.length == 0 {
			*s = slot{key, uint32(len(label) + 1), int32(len(d.Labels))}
			d.Labels = append(d.Labels, d.clone(label))
			return s.code
		}
		if d.holds(s, key, label) {
			return s.code
		}
	}
}

// clone copies a label into memory that it shares with many others.
func (d *Dictionary) clone(label string) string {
	if len(label) >= cap(d.text)-len(d.text) {
		d.text = make([]byte, 0, len(label)+min(256+2*cap(d.text), 1<<20))
	}
	d.text = append(d.text, label...)
	return unsafe.String(unsafe.SliceData(d.text[len(d.text)-len(label):]), len(label))
}

// home is the slot at which the search for a key starts.
func (d *Dictionary) home(key uint64) int {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key, golden)
	return int((high ^ low) * golden >> (d.shift & 63))
}

// reserve keeps half the slots free, with up to 512 more labels.
func (d *Dictionary) reserve(more int) {
	if 2*(len(d.Labels)+more) <= len(d.slots) {
		return
	}
	old := d.slots
	size := max(1024, 2*len(old))
	d.slots = unsafe.Slice((*slot)(unsafe.Pointer(&memory.Make[float64](2 * size)[0])), size)
	clear(d.slots) // a new page that is read before it is written faults twice
	d.Labels = slices.Grow(d.Labels, max(256, len(d.Labels)))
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

// keyOf gives short labels of one length equal keys only if they are equal.
func keyOf(s string) uint64 {
	if uint(len(s)-1) < short {
		return number.Word(s)
	}
	return maphash.String(seed, s)
}
