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
	if fit == nil {
		return nil
	}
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
