package npy

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A header is a Python dictionary of three entries, in any order and with any spacing.
// These patterns take Python 2's u'text' and 4L too.
var (
	entry     = regexp.MustCompile(`^\s*u?['"](\w+)['"]\s*:\s*(u?'[^']*'|u?"[^"]*"|True|False|\([^()]*\)|\[[\d\s,L]*\]|\[\s*\()\s*(,?)`)
	closing   = regexp.MustCompile(`^\s*\}[\s\x00]*(#.*\s*)?$`)
	dimension = regexp.MustCompile(`^\s*\+?(\d+)[Ll]?\s*$`)
)

// parse sets the shape and the order from a header's text, and returns the type as it is written.
func (h *Header) parse(text string) (descr string, err error) {
	text, more := strings.CutPrefix(strings.TrimSpace(text), "{")
	entries := make(map[string]string)
	for more && !closing.MatchString(text) {
		found := entry.FindStringSubmatch(text)
		if found == nil {
			return "", errNotNPY
		}
		if strings.HasSuffix(found[2], "(") {
			return "", errors.New("the array has named fields; save it as a table, with pandas.DataFrame(x).to_csv(path)")
		}
		entries[found[1]], text, more = found[2], text[len(found[0]):], found[3] != ""
	}
	order, shape := entries["fortran_order"], entries["shape"]
	descr = strings.TrimPrefix(entries["descr"], "u")
	if !closing.MatchString(text) || len(entries) != 3 || order != "True" && order != "False" ||
		strings.IndexAny(shape, "([") != 0 || strings.IndexAny(descr, `'"`) != 0 {
		return "", errNotNPY
	}
	h.Fortran = order == "True"
	if sizes := strings.TrimSpace(shape[1 : len(shape)-1]); sizes != "" {
		for size := range strings.SplitSeq(strings.TrimSuffix(sizes, ","), ",") {
			n, err := strconv.Atoi(dimension.ReplaceAllString(size, "$1"))
			if err != nil || n < 0 {
				return "", errNotNPY
			}
			h.Shape = append(h.Shape, n)
		}
	}
	return descr[1 : len(descr)-1], nil
}
