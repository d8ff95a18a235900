package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// expandFiles has a command that takes files expand their wildcards, which Windows leaves to each program.
func expandFiles(cmd *cobra.Command) {
	_, usage, _ := strings.Cut(cmd.Use, " ")
	first, run := slices.Index(strings.Fields(usage), "FILE..."), cmd.RunE
	if first < 0 || run == nil {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		expanded := slices.Clone(args[:min(first, len(args))])
		for _, pattern := range args[len(expanded):] {
			expanded = append(expanded, expand(pattern)...)
		}
		return run(cmd, expanded)
	}
}

// expand does as a POSIX shell would: hidden files do not match, and a pattern that matches
// nothing stays as it is. So does the name of a file, whatever marks it holds.
func expand(pattern string) []string {
	if _, err := os.Lstat(pattern); err == nil {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(pattern) // one that is malformed matches nothing
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	if !hidden(pattern) {
		matches = slices.DeleteFunc(matches, hidden)
	}
	if len(matches) == 0 {
		return []string{pattern}
	}
	return matches
}
