package result_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/result"
)

// readEdited opens a released result after a change to one of its files.
func readEdited(t *testing.T, file string, edit func(text string) string) error {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format1", filepath.Dir(file)))); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, filepath.Base(file))
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(edit(string(text))), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = result.Read(dir)
	return err
}

func TestNoFileMayBeCutShort(t *testing.T) {
	paths, _ := filepath.Glob("testdata/format1/*/*.csv")
	for _, path := range paths {
		file, _ := filepath.Rel("testdata/format1", path)
		if filepath.Base(file) == "coordinates.csv" {
			continue // it lists only the nodes that have a place
		}
		for _, cut := range []func(text string) string{
			func(text string) string { return text[:len(text)-2] },
			func(text string) string { return text[:strings.LastIndex(text[:len(text)-1], "\n")+1] },
			func(text string) string {
				lines := strings.SplitAfter(text, "\n")
				return strings.Join(lines[:len(lines)/2], "")
			},
		} {
			if readEdited(t, file, cut) == nil {
				t.Errorf("%s was read, cut short", file)
			}
		}
	}
}

func TestNumbersMustBePossible(t *testing.T) {
	firstNumber, lastNumber := regexp.MustCompile(`^(.*\n[^,]*,)[^,\n]*`), regexp.MustCompile(`(,)[^,]*\n$`)
	for file, fields := range map[string][]string{
		"mixed/memberships_city.csv":       {"NaN", "Inf", "-5", "5", ""},
		"mixed/errors_city.csv":            {"NaN", "-Inf", "-5", ""},
		"mixed/covariances_city.csv":       {"NaN", "Inf", ""},
		"mixed/scales_city.csv":            {"NaN", "Inf"},
		"tucker/loadings_city.csv":         {"NaN", "Inf", ""},
		"blocks/communities_city.csv":      {"NaN", "-5", "99", ""},
		"communities/communities_node.csv": {"NaN", "-5", "99", ""},
	} {
		for _, field := range fields {
			first := readEdited(t, file, func(text string) string { return firstNumber.ReplaceAllString(text, "${1}"+field) })
			last := readEdited(t, file, func(text string) string { return lastNumber.ReplaceAllString(text, "${1}"+field+"\n") })
			for _, err := range []error{first, last} {
				if err == nil || !strings.Contains(err.Error(), filepath.Base(file)) {
					t.Errorf("%s with %q: %v", file, field, err)
				}
			}
		}
	}
}
