package manual

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A block is a fenced piece of code.
type block struct {
	line     int
	language string
	code     string
	prints   string // empty if the page does not say
}

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)([^\n]*)\n(.*?)^ *```$(?:\\s*```text\n(.*?)^ *```$)?")

// blocksOf returns the blocks of a page that are to be run.
func blocksOf(page string) (blocks []block) {
	page = strings.ReplaceAll(page, "\r\n", "\n")
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		part := func(n int) string { return page[max(0, at[2*n]):max(0, at[2*n+1])] }
		b := block{line: 1 + strings.Count(page[:at[0]], "\n"), language: part(1), code: part(3), prints: part(4)}
		if b.language == "console" {
			b.language = "sh"
			b.code, b.prints = splitSession(b.code)
		} else if b.language == "go" && !strings.Contains(b.code, "package main") {
			b.code = program(b.code)
		}
		if _, known := languages[b.language]; known && strings.TrimSpace(part(2)) != "untested" {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func splitSession(session string) (typed, printed string) {
	for line := range strings.Lines(session) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			typed += command
		} else {
			printed += line
		}
	}
	return typed, printed
}

// program makes some Go statements the body of main, and imports the packages that they name.
func program(statements string) string {
	text := "package main\n"
	for _, name := range []string{"context", "fmt", "log", module, module + "/tensor", module + "/tensorio", module + "/simulate", module + "/score"} {
		if strings.Contains(statements, path.Base(name)+".") {
			text += "import " + strconv.Quote(name) + "\n"
		}
	}
	return text + "func main() {\n" + statements + "}\n"
}

// shows reports whether a page's excerpt is that of the output, spaces at the ends of lines aside.
func shows(excerpt, output string) bool {
	pattern := `\A`
	for line := range strings.Lines(excerpt) {
		switch start, cut := strings.CutSuffix(line, "...\n"); {
		case cut && start == "":
			pattern += `(?:.*\n)*`
		case cut:
			pattern += regexp.QuoteMeta(start) + `.*\n`
		default:
			pattern += regexp.QuoteMeta(strings.TrimRight(line, " \n")) + ` *\n`
		}
	}
	return regexp.MustCompile(pattern + `\z`).MatchString(output)
}

func TestBlocksAreFoundWithWhatTheyPrint(t *testing.T) {
	page := strings.ReplaceAll("~sh untested\nsrun\n~\n~\ndata\n~\n~r\na\n~\n\n~text\nb\n~\n~console\n$ c\nd\n~\n  ~sh\n  e\n  ~\n", "~", "```")
	want := [...]block{{7, "r", "a\n", "b\n"}, {14, "sh", "c\n", "d\n"}, {18, "sh", "  e\n", ""}}
	if got := blocksOf(page); len(got) != len(want) || [len(want)]block(got) != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestOnlyDotsStandForOtherLines(t *testing.T) {
	for excerpt, want := range map[string]bool{"a\nb\nc\n": true, "...\nb\n...\n": true, "a\n...\n": true, "a\nc\n": false, "a\nb\n": false, "...\nc\n...\na\n": false} {
		if shows(excerpt, "a \nb\nc\n") != want {
			t.Errorf("%q: want %v", excerpt, want)
		}
	}
}
