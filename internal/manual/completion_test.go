package manual

import (
	"fmt"
	"strings"
	"testing"
)

// An interactive bash is given each line and a Tab, and then shows what the line has become.
func TestBashCompletesLines(t *testing.T) {
	t.Parallel()
	var keys, want strings.Builder
	for _, line := range []string{ // what is typed | what Tab adds
		"mi|xed",
		"simulate ne|twork",
		"mixed fli|ghts.csv",
		"mixed flights.csv subj|ects/",
		"mixed flights.csv --max|-sweeps",
		"mixed flights.csv --method p|aper",
		"mixed flights.csv --method=h|osvd",
		"communities flights.csv --method h|",
		"info flights.csv --transform s|qrt",
		"mixed flights.csv --coords airp|orts.csv",
		"mixed flights.csv --out s|ubjects/",
		"mixed flights.csv --ranks fli|",
		"mixed flights.csv --threads fli|",
		"simulate blocks --noise-kind po|isson",
		"simulate network --corrections a|lternating",
		"demo fli|",
		"report s|ubjects/",
		"score demo.tenmix airp|orts.csv",
		"compare de|mo.tenmix/",
		"compare demo.tenmix or|igin",
		"compare demo.tenmix origin BOS DC|A",
	} {
		typed, added, _ := strings.Cut(line, "|")
		fmt.Fprintf(&keys, "tenmix %s\t\x01echo \n", typed) // Ctrl-A goes to the start of the line
		fmt.Fprintf(&want, "tenmix %s%s\n", typed, added)
	}
	newDesk(t).check(t, block{language: "sh", prints: want.String(), code: `tenmix demo --quiet
TERM=vt100 INPUTRC=/dev/null HISTFILE= bash --norc -i 2>/dev/null <<'KEYS'
source /usr/share/bash-completion/bash_completion
source <(tenmix completion bash)
` + keys.String() + "KEYS\n"})
}
