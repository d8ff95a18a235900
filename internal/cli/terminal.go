package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensorio"
)

// A terminal is where a command reads and speaks. Answers go to out; how the
// input was read, progress and warnings go to err.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	quiet    bool
	comm     comm.Communicator // nil unless this is one of several processes
	call     []string          // the command line
	threads  uint16
	warnings tenmix.Diagnostics // so far
	layout   tensorio.Options   // that reads more files like the last
	notes    []string           // said so far

	mu     sync.Mutex
	status string // what is being done now
	drawn  int    // the width of the status line on the screen
}

// Write writes part of an answer.
func (t *terminal) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status = ""
	t.draw("")
	return t.out.Write(text)
}

// print writes an answer.
func (t *terminal) print(text string) error {
	_, err := io.WriteString(t, text)
	return err
}

// byMode is an answer with a part for each mode.
type byMode[Part tenmix.RankChoice | modeScore] struct {
	Modes []Part `json:"modes"`
}

// printJSON writes an answer for programs.
func printJSON[Answer info | tenmix.Comparison | byMode[tenmix.RankChoice] | byMode[modeScore]](t *terminal, answer Answer) error {
	text, err := json.MarshalIndent(answer, "", "  ")
	if err != nil {
		return err
	}
	return t.print(string(text) + "\n")
}

// note writes a line about the run, unless asked to be quiet.
func (t *terminal) note(line string) {
	t.notes = append(t.notes, strings.TrimSpace(line))
	if !t.quiet {
		t.complain(line)
	}
}

// warn tells of the warnings among some diagnostics. The result keeps them.
func (t *terminal) warn(all ...tenmix.Diagnostic) {
	warnings := slices.DeleteFunc(tenmix.Diagnostics(all).Spell(message.AsFlag), func(d tenmix.Diagnostic) bool { return d.Level != tenmix.Warning })
	t.warnings.Add(warnings...)
	for _, line := range warnings.Warnings() {
		t.complain("warning: " + line)
	}
}

// warnf is warn for a doubt of the command's own.
func (t *terminal) warnf(code tenmix.Code, format string, args ...any) {
	t.warn(tenmix.Diagnostic{Code: code, Level: tenmix.Warning, Message: message.Sprintf(format, args...)})
}

// complain writes a line that even a quiet run must show.
func (t *terminal) complain(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.draw("")
	_, _ = fmt.Fprintln(t.err, line) // nowhere is left to report a failure
}
