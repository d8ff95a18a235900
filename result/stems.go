package result

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/tenmix/tenmix"
)

// Stems returns the text that stands for each mode in file names: its name
// where that is safe, and never the same twice, even where case is ignored.
func Stems(fit *tenmix.Fit) []string {
	const longest = 48 // characters; file systems allow 255 bytes
	stems, taken := make([]string, len(fit.Modes)), map[string]bool{}
	for k, mode := range fit.Modes {
		safe := []rune(strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) || strings.ContainsRune("-+. ", r) {
				return r
			}
			return '_'
		}, mode.Name))
		stem := string(safe[:min(len(safe), longest)])
		for stem == "" || taken[strings.ToLower(strings.ToUpper(stem))] {
			stem += "_" + strconv.Itoa(k+1)
		}
		stems[k], taken[strings.ToLower(strings.ToUpper(stem))] = stem, true
	}
	return stems
}

// isFormula reports whether a spreadsheet would run the label, apostrophes
// aside. Counting those as formulas too is what makes escaping reversible.
func isFormula(label string) bool {
	bare := strings.TrimLeft(label, "' ")
	if bare == "" || !strings.ContainsRune("=+-@\t\r\n", rune(bare[0])) {
		return false
	}
	_, err := strconv.ParseFloat(bare, 64)
	return err != nil || strings.Trim(bare, "0123456789+-.eE") != ""
}

// escape puts an apostrophe before a label that a spreadsheet would run.
func escape(label string) string {
	if isFormula(label) {
		return "'" + label
	}
	return label
}

func unescape(field string) string {
	if isFormula(field) {
		return strings.TrimPrefix(field, "'")
	}
	return field
}
