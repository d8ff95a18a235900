// Package words finds the names that users type, and words the messages that they read.
package words

import (
	"fmt"
	"strconv"
	"strings"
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
