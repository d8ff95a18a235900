// Package message words what the library tells its callers.
//
// A message names an option without spelling it, so that each interface can do
// that in its own way. In a format, {ranks} stands for the option that the
// command calls --ranks, and {absent=zero} or {standardize=%s} gives it a value.
package message

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/words"
)

// Unicode sets these noncharacters aside for a program's own use.
const opens, parts, closes = "\ufdd0", "\ufdd1", "\ufdd2"

var (
	inFormat = regexp.MustCompile(`\{([a-z][a-z-]*)(?:=([^{}]+))?\}`)
	inText   = regexp.MustCompile(opens + `([a-z-]+)` + parts + `([^` + closes + `]*)` + closes)
)

// A Text is a sentence that may name options. It prints with their names in Go.
type Text string

// A Spelling writes an option, given by the name of its flag, and its value if that is not empty.
type Spelling func(option, value string) string

// Sprintf formats a Text. Only the format can name options, and never a label among the arguments.
func Sprintf(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // has go vet check the calls
	}
	return compose(format, args)
}

func compose(format string, args []any) Text {
	marked := inFormat.ReplaceAllString(format, opens+"$1"+parts+"$2"+closes)
	return Text(fmt.Sprintf(strings.ReplaceAll(marked, "%w", "%v"), unspelled(args)...))
}

// unspelled leaves the options of messages within a message open.
func unspelled(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Text:
			args[i] = string(arg)
		case error:
			args[i] = string(Of(arg))
		}
	}
	return args
}

// Spell returns the sentence with its options in the given spelling.
func (t Text) Spell(spell Spelling) string {
	return inText.ReplaceAllStringFunc(string(t), func(marked string) string {
		found := inText.FindStringSubmatch(marked)
		return spell(found[1], found[2])
	})
}

func (t Text) String() string { return t.Spell(InGo) }

// MarshalText implements [encoding.TextMarshaler].
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// fields holds the options whose names in Go are not those of their flags.
var fields = map[string]string{
	"tol": "Options.Tolerance", "value": "Options.Values", "bin": "Options.Bins", "na": "Options.NA", "out": "the argument dir",
	"directed": `Options.Direction "directed"`, "undirected": `Options.Direction "undirected"`,
}

// InGo spells an option as a field of an Options struct.
func InGo(option, value string) string {
	name, odd := fields[option]
	if !odd {
		name = "Options."
		for word := range strings.SplitSeq(option, "-") {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	if value == "" {
		return name
	}
	return name + ` "` + value + `"`
}

// AsFlag spells an option so that it can be pasted into a shell.
func AsFlag(option, value string) string {
	if value == "" {
		return "--" + option
	}
	return "--" + option + " " + words.Shell(value)
}
