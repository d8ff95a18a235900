package tensorio

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/words"
)

// The names that no column gives.
const (
	count        = "count"
	fileMode     = "file"
	variableMode = "variable"
	nodeMode     = "node"
)

// named returns the test for a name that is ref in any letter case.
func named(ref string) func(name string) bool {
	ref = norm.NFC.String(strings.TrimSpace(ref))
	return func(name string) bool { return strings.EqualFold(name, ref) }
}

// lookUp finds ref among names: as it is, in another letter case, or as a
// number from 1. Things is what the names name.
func lookUp(ref string, names []string, things string) (int, error) {
	for _, matches := range []func(string) bool{func(name string) bool { return name == ref }, named(ref)} {
		at := slices.IndexFunc(names, matches)
		if at >= 0 && slices.ContainsFunc(names[at+1:], matches) {
			return 0, fmt.Errorf("several %s are named %q; give the number of one, counting from 1", things, ref)
		}
		if at >= 0 {
			return at, nil
		}
	}
	if n, err := strconv.Atoi(ref); err == nil && n >= 1 && n <= len(names) {
		return n - 1, nil
	}
	return 0, fmt.Errorf("%q is not among the %s: %s", ref, things, words.List(names))
}
