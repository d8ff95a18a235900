package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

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
