package number

import (
	"math"
	"math/bits"
)

// Digits reads from 1 to 8 digits and nothing else. It has no loop, whose end the
// processor could not foresee.
func Digits(s string) (whole int, ok bool) {
	var word uint64
	switch n := uint(len(s)); {
	case n-4 <= 4:
		word = fourBytes(s) | fourBytes(s[n-4:])<<(8*(n-4)&63)
	case n-1 <= 2:
		word = uint64(s[0]) | uint64(s[n/2])<<(8*(n/2)&63) | uint64(s[n-1])<<(8*(n-1)&63)
	default:
		return 0, false
	}
	digits, ok := eightDigits((word ^ zeros) << (8 * uint(8-len(s)) & 63))
	return int(digits), ok
}

const zeros = 0x3030303030303030

// eightDigits reads a word of digit values, the first in its lowest byte.
func eightDigits(word uint64) (digits uint64, ok bool) {
	ok = (word|(word+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 == 0
	word = word * (1 + 10<<8) >> 8 & 0x00ff00ff00ff00ff
	word = word * (1 + 100<<16) >> 16 & 0x0000ffff0000ffff
	return word * (1 + 10000<<32) >> 32, ok
}

func fourBytes(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// parseDecimal reads the numbers that programs mostly write: up to 19 significant
// digits, with a decimal mark and a small exponent. They are rounded correctly.
func parseDecimal(s string, mark byte) (v float64, ok bool) {
	if s == "" {
		return 0, false
	}
	var minus uint64
	if s[0] == '-' {
		minus = 1
	}
	unsigned := s[minus:]
	digits, s := appendDigits(0, unsigned)
	if len(s) == len(unsigned) {
		return 0, false
	}
	decimals := 0
	if len(s) > 1 && s[0] == mark {
		fraction := s[1:]
		digits, s = appendDigits(digits, fraction)
		decimals = len(fraction) - len(s)
	}
	if s != "" {
		if len(s) < 3 || s[0]|0x20 != 'e' {
			return 0, false
		}
		switch exponent, ok := Digits(s[2:]); {
		case ok && s[1] == '-':
			decimals += exponent
		case ok && s[1] == '+':
			decimals -= exponent
		default:
			return 0, false
		}
	}
	if uint(decimals) >= uint(len(powersOfFive)) {
		return 0, false
	}
	return math.Float64frombits(math.Float64bits(overPowerOfTen(digits, decimals)) | minus<<63), true
}

// appendDigits reads on for as long as there are digits and room for them.
func appendDigits(digits uint64, s string) (_ uint64, rest string) {
	for len(s) >= 8 && digits < 1e11 {
		eight, ok := eightDigits((fourBytes(s) | fourBytes(s[4:])<<32) ^ zeros)
		if !ok {
			break
		}
		digits, s = 1e8*digits+eight, s[8:]
	}
	i := 0
	for ; i < len(s) && s[i]-'0' <= 9 && digits < 1e18; i++ {
		digits = 10*digits + uint64(s[i]-'0')
	}
	return digits, s[i:]
}

// overPowerOfTen returns the float nearest to digits / 10^n. As 10^n = 5^n 2^n,
// one long division gives its leading 62 bits, and whether any follow.
func overPowerOfTen(digits uint64, n int) float64 {
	if n <= 22 && digits < 1<<53 { // both are exact as floats
		return float64(int64(digits)) / math.Pow10(n)
	} else if digits == 0 {
		return 0
	}
	a, b := bits.LeadingZeros64(digits), bits.LeadingZeros64(powersOfFive[n])
	top := digits << a
	quotient, remainder := bits.Div64(top>>2, top<<62, powersOfFive[n]<<b)
	scale := math.Float64frombits(uint64(1023-62+b-a-n) << 52)
	return float64(int64(quotient|min(remainder, 1))) * scale
}

// powersOfFive are those that fit a word.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for n := range powers[1:] {
		powers[n+1] = 5 * powers[n]
	}
	return powers
}()
