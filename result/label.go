package result

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// appendLabel appends a label as a field of CSV.
func appendLabel(text []byte, label string) []byte {
	field := escape(label)
	first, _ := utf8.DecodeRuneInString(field)
	if unicode.IsSpace(first) || strings.ContainsFunc(field, func(r rune) bool { return r == '"' || r == ',' || r == '\r' || r == '\n' }) {
		field = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
	}
	return append(text, field...)
}

// isFormula reports whether a spreadsheet would run the label, apostrophes
// aside. Counting those as formulas too is what makes escaping reversible.
func isFormula(label string) bool {
	if label == "" || label[0] > '@' || '0' <= label[0] && label[0] <= '9' { // nearly all
		return false
	}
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
