package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenmix/tenmix/internal/words"
)

// longestLabel is in characters. The result's files hold the labels whole.
const longestLabel = 500

// display returns a label as it is shown. SVG files cannot hold control
// characters, and an empty label would leave nothing to point at.
func display(label string) string {
	if label == "" {
		return `""`
	}
	if len(label) > longestLabel {
		if letters := []rune(label); len(letters) > longestLabel {
			const tail = 50 // labels often differ only at the end
			label = string(letters[:longestLabel-tail-1]) + "…" + string(letters[len(letters)-tail:])
		}
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r) && unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF:
			return utf8.RuneError
		}
		return r
	}, label)
}

// number writes n with commas between its thousands.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func count(n int, thing string) string { return number(n) + " " + words.Plural(n, thing) }

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

func sentences(lines []string) (whole []string) {
	for _, line := range lines {
		if sentence := words.Sentence(line); sentence != "" {
			whole = append(whole, sentence)
		}
	}
	return whole
}
