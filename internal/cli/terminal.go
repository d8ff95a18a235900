package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tenmix/tenmix/internal/team"
)

// A terminal is where a command reads and speaks. Answers go to out; how the
// input was read, progress and warnings go to err.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	quiet    bool
	team     team.Team // nil unless this is one of several processes
	call     []string  // the command line
	warnings []string  // so far
	notes    []string  // said so far

	mu     sync.Mutex
	status string // what is being done now
	drawn  int    // the width of the status line on the screen
}

// print writes an answer.
func (t *terminal) print(text string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status = ""
	t.draw("")
	_, err := io.WriteString(t.out, text)
	return err
}

// json writes an answer for programs.
func (t *terminal) json(v any) error {
	text, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return t.print(string(text) + "\n")
}

// note writes a line about the run, unless asked to be quiet.
func (t *terminal) note(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	t.notes = append(t.notes, strings.TrimSpace(line))
	if !t.quiet {
		t.complain(line)
	}
}

// warn tells of a doubt, which the result keeps.
func (t *terminal) warn(doubt string) {
	t.warnings = append(t.warnings, doubt)
	t.complain("warning: " + doubt)
}

// complain writes a line that even a quiet run must show.
func (t *terminal) complain(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.draw("")
	_, _ = fmt.Fprintln(t.err, line) // nowhere is left to report a failure
}

// progress records what is being done and, if total is known, how far along it is.
func (t *terminal) progress(what string, done, total int) {
	if total > 0 {
		what = fmt.Sprintf("%s, %d%%", what, 100*done/total)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status = what
}

// showProgress keeps the status on a screen's last line once the work has
// lasted two seconds, until stop is called.
func (t *terminal) showProgress() (stop func()) {
	screen, ok := t.err.(*os.File)
	if !ok || !term.IsTerminal(int(screen.Fd())) {
		return func() {}
	}
	began, ticker, done := time.Now(), time.NewTicker(200*time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				t.redraw(screen, time.Since(began))
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
		t.draw("")
	}
}

func (t *terminal) redraw(screen *os.File, elapsed time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if elapsed < 2*time.Second || t.status == "" || t.quiet {
		return
	}
	line := []rune(fmt.Sprintf("%.0fs  %s", elapsed.Seconds(), t.status))
	if width, _, err := term.GetSize(int(screen.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)] // a wrapped line could not be erased
	}
	t.draw(string(line))
}

// draw replaces the status line.
func (t *terminal) draw(line string) {
	if t.drawn > 0 || line != "" {
		_, _ = fmt.Fprintf(t.err, "\r%s\r%s", strings.Repeat(" ", t.drawn), line)
		t.drawn = len([]rune(line))
	}
}
