// Package words finds the names that users type, and words the messages that they read.
package words

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plural returns a noun as it stands after the number n.
func Plural(n int, thing string) string {
	if n == 1 {
		return thing
	}
	if stem, ok := strings.CutSuffix(thing, "ty"); ok {
		return stem + "ties"
	}
	return thing + "s"
}

// Count writes a number of things.
func Count(n int, thing string) string { return strconv.Itoa(n) + " " + Plural(n, thing) }

// List joins names, and cuts a long list short.
func List(names []string) string {
	const most = 40
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// And joins names as in a sentence.
func And(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Shell quotes a word as a POSIX shell needs it, or on Windows its own shells.
func Shell(word string) string {
	special := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit) && !strings.ContainsRune("-_./,:=+@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	if runtime.GOOS == "windows" {
		return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Sentence gives a line its capital and its stop, unless it is empty.
func Sentence(line string) string {
	if line = strings.TrimSuffix(strings.TrimSpace(line), "."); line == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(line)
	return string(unicode.ToUpper(first)) + line[size:] + "."
}
