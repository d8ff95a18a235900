package message

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/words"
)

// A Code names a kind of diagnostic or error. Codes are stable, and the words that go with them are not.
type Code string

// Level says how much a diagnostic matters.
type Level string

// The levels.
const (
	Note    Level = "note"    // what was chosen
	Warning Level = "warning" // why the result may not be what it seems
)

// A Diagnostic is a note or a warning.
type Diagnostic struct {
	Code  Code  `json:"code"`
	Level Level `json:"level"`
	// Mode names the mode that it is about; it is empty if that is the whole.
	Mode    string `json:"mode"`
	Message Text   `json:"message"`
}

// Diagnostics are the notes and warnings of one run.
type Diagnostics []Diagnostic

// WarnOfNodes names the first few of a mode's nodes, if there are any, and what they have.
func (d *Diagnostics) WarnOfNodes(code Code, mode string, labels []string, nodes []int, have Text) {
	const most = 10
	if len(nodes) == 0 {
		return
	}
	var names []string
	for _, i := range nodes[:min(most, len(nodes))] {
		names = append(names, strconv.Quote(labels[i]))
	}
	list, verb := strings.Join(names, ", "), "have"
	if len(nodes) > most {
		list += fmt.Sprintf(" and %d more", len(nodes)-most)
	} else if len(nodes) == 1 {
		verb = "has"
	}
	d.Warn(code, mode, "%s %s %s", list, verb, have)
}

// Note adds a note, unless it is there.
func (d *Diagnostics) Note(code Code, mode, format string, args ...any) {
	d.Add(Diagnostic{code, Note, mode, Sprintf(format, args...)})
}

// Warn adds a warning, unless it is there.
func (d *Diagnostics) Warn(code Code, mode, format string, args ...any) {
	d.Add(Diagnostic{code, Warning, mode, Sprintf(format, args...)})
}

// Add adds those that are not there yet.
func (d *Diagnostics) Add(more ...Diagnostic) {
	for _, one := range more {
		if !slices.Contains(*d, one) {
			*d = append(*d, one)
		}
	}
}

// Has reports whether any has the code.
func (d Diagnostics) Has(code Code) bool {
	return slices.ContainsFunc(d, func(one Diagnostic) bool { return one.Code == code })
}

// Spell returns them with their options in the given spelling.
func (d Diagnostics) Spell(spell Spelling) Diagnostics {
	d = slices.Clone(d)
	for i := range d {
		d[i].Message = Text(d[i].Message.Spell(spell))
	}
	return d
}

// Notes returns the notes in words.
func (d Diagnostics) Notes() []string { return d.lines(Note) }

// Warnings returns the warnings in words.
func (d Diagnostics) Warnings() []string { return d.lines(Warning) }

// lines says once what holds for several modes.
func (d Diagnostics) lines(level Level) (lines []string) {
	var said []Text
	modes := map[Text][]string{}
	for _, one := range d {
		if one.Level != level {
			continue
		}
		if !slices.Contains(said, one.Message) {
			said = append(said, one.Message)
		}
		if one.Mode != "" {
			modes[one.Message] = append(modes[one.Message], one.Mode)
		}
	}
	for _, text := range said {
		if line := text.String(); modes[text] == nil {
			lines = append(lines, line)
		} else {
			lines = append(lines, "in "+words.And(modes[text])+", "+line)
		}
	}
	return lines
}
