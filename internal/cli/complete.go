package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// complete tells the shell what may follow cmd, its subcommands and their flags.
// It goes by the words that the help shows, so the two cannot disagree.
func complete(cmd *cobra.Command) {
	if _, arguments, _ := strings.Cut(cmd.Use, " "); cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return completion(placeholder(strings.Fields(arguments), len(args)))(cmd, args, typed)
		}
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(flag); value != "" {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completion(value)) // fails only if the flag has its own
		}
	})
	for _, sub := range cmd.Commands() {
		complete(sub)
	}
}

// placeholder returns the word of a usage line that stands for an argument, if any does.
func placeholder(words []string, argument int) string {
	if argument < len(words) {
		return strings.TrimSuffix(words[argument], "...")
	}
	if n := len(words); n > 0 && strings.HasSuffix(words[n-1], "...") {
		return placeholder(words, n-1)
	}
	return ""
}

// completion offers what a placeholder stands for: paths, the choices in a|b, or nothing.
func completion(placeholder string) cobra.CompletionFunc {
	switch placeholder {
	case "FILE", "file", "TRUTH", "CELLS":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "DIR", "folder":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	if strings.Contains(placeholder, "|") {
		return choices(strings.Split(placeholder, "|"))
	}
	return cobra.NoFileCompletions
}

func choices[Word ~string](words []Word) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offered []string, _ cobra.ShellCompDirective) {
		for _, word := range words {
			if strings.HasPrefix(string(word), typed) {
				offered = append(offered, string(word))
			}
		}
		return offered, cobra.ShellCompDirectiveNoFileComp
	}
}
