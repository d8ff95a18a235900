package number

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Digits reads from 1 to 8 digits and nothing else. It has no loop, whose end the
// processor could not foresee.
func Digits(s string) (whole int, ok bool) {
	if uint(len(s)-1) >= 8 {
		return 0, false
	}
	digits, ok := eightDigits(padded(Word(s), len(s)))
	return int(digits), ok
}

// parseShort is [Digits] with a sign, and with a decimal mark in the place of any digit but the last.
func parseShort(s string, mark byte) (v float64, ok bool) {
	s, minus := cutSign(s)
	if uint(len(s)-1) >= 8 {
		return 0, false
	}
	word, decimals := padded(Word(s), len(s)), 0
	others := word ^ ones*uint64(mark^'0')
	if marks := (others - ones) &^ others & 0x0080808080808080; marks != 0 {
		before := (marks&-marks)>>7 - 1
		word, decimals = (word&before)<<8|word&^(before<<8|0xff), 7-bits.TrailingZeros64(marks)/8
	}
	digits, ok := eightDigits(word)
	return signed(float64(int64(digits))/powersOfTen[decimals&7], minus), ok
}

var powersOfTen = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

func cutSign(s string) (rest string, minus uint64) {
	if s == "" {
		return s, 0
	}
	if s[0] == '-' {
		minus = 1
	}
	return s[minus:], minus
}

func signed(v float64, minus uint64) float64 {
	return math.Float64frombits(math.Float64bits(v) | minus<<63)
}

// Word puts from 1 to 8 bytes into a word, with loads that may overlap.
func Word(s string) uint64 {
	n := uint(len(s))
	if n < 4 {
		return uint64(s[0]) | uint64(s[n/2])<<(n/2*8) | uint64(s[n-1])<<(n*8-8)
	}
	return uint64(binary.LittleEndian.Uint32([]byte(s))) | uint64(binary.LittleEndian.Uint32([]byte(s[n-4:])))<<((n*8-32)&63)
}

// padded turns n characters into digit values that follow leading zeros.
func padded(word uint64, n int) uint64 { return (word ^ zeros) << (uint(64-8*n) & 63) }

const ones, zeros = 0x0101010101010101, '0' * 0x0101010101010101

// eightDigits reads a word of digit values, the first in its lowest byte.
func eightDigits(word uint64) (digits uint64, ok bool) {
	ok = (word|(word+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 == 0
	word = word * (1 + 10<<8) >> 8 & 0x00ff00ff00ff00ff
	word = word * (1 + 100<<16) >> 16 & 0x0000ffff0000ffff
	return word * (1 + 10000<<32) >> 32, ok
}

// parseDecimal reads the numbers that programs mostly write: up to 19 significant
// digits, with a decimal mark and a small exponent. They are rounded correctly.
func parseDecimal(s string, mark byte) (v float64, ok bool) {
	unsigned, minus := cutSign(s)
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
	return signed(overPowerOfTen(digits, decimals), minus), true
}

// appendDigits reads on for as long as there are digits and room for them.
func appendDigits(digits uint64, s string) (_ uint64, rest string) {
	for len(s) >= 8 && digits < 1e11 {
		eight, ok := eightDigits(binary.LittleEndian.Uint64([]byte(s)) ^ zeros)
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
