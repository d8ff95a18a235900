package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Named returns a test for the names that ref stands for, in any letter case.
func Named(ref string) func(name string) bool {
	ref = norm.NFC.String(strings.TrimSpace(ref))
	return func(name string) bool { return strings.EqualFold(name, ref) }
}

// LookUp finds ref among names: as it is, in another letter case, or as a
// number from 1. Things is what the names name.
func LookUp(ref string, names []string, things string) (int, error) {
	for _, matches := range []func(string) bool{func(name string) bool { return name == ref }, Named(ref)} {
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
	return 0, fmt.Errorf("%q is not among the %s: %s", ref, things, List(names))
}
