package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// checkLinks checks that the files and the headings that a page links to are there.
func checkLinks(t *testing.T, path, page string) {
	t.Helper()
	for _, found := range link.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		target, anchor := path, found[2]
		if found[1] != "" {
			target = filepath.Join(filepath.Dir(path), found[1])
		}
		if _, err := os.Stat(target); err != nil || anchor != "" && !hasHeading(target, anchor) {
			t.Errorf("the link [%s leads nowhere", found[0])
		}
	}
}

func hasHeading(path, anchor string) bool {
	page, _ := os.ReadFile(path) // what cannot be read has no headings
	for line := range strings.Lines(string(page)) {
		words := strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(line), ""))
		if line[0] == '#' && strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}
