package delimited

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A window has a bit for each of 64 bytes of a text, set at the stops: a mark, and
// the control characters up to CR. Finding the next stop then takes no loop over
// a field's bytes, whose end the processor could not foresee.
type window struct {
	mark  byte
	first int
	stops uint64
}

// next returns the first stop from a place on, or the length of the text.
func (w *window) next(text string, from int) int {
	if stop, found := w.peek(from); found {
		return stop
	}
	return w.slide(text, from)
}

// peek is next within the window, and small enough to be inlined.
func (w *window) peek(from int) (stop int, found bool) {
	ahead := w.stops >> uint(from-w.first)
	return from + bits.TrailingZeros64(ahead), ahead != 0
}

// slide is next, for a stop beyond the window.
func (w *window) slide(text string, from int) int {
	for ; from < len(text); from += 64 {
		if w.first, w.stops = from, stopsIn(text[from:], w.mark); w.stops != 0 {
			return from + bits.TrailingZeros64(w.stops)
		}
	}
	return len(text)
}

// stopsIn tests the first 64 bytes of a text, eight at a time.
func stopsIn(text string, mark byte) (stops uint64) {
	if len(text) < 64 {
		for i := range len(text) {
			if text[i] == mark || text[i] <= '\r' {
				stops |= 1 << i
			}
		}
		return stops
	}
	const ones, lows, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	marks, block := ones*uint64(mark), unsafe.Slice(unsafe.StringData(text), 64)
	for i := 0; i <= 56; i += 8 {
		// Adding to a byte's seven low bits carries into the eighth unless they are small.
		x := binary.LittleEndian.Uint64(block[i:])
		low := x & lows
		passed := (low+(0x7f-'\r')*ones)&((low^marks)+lows) | x
		stops = stops>>8 | (^(passed|lows)*gather)&(0xff<<56)
	}
	return stops
}
