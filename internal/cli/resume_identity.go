package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/tenmix/tenmix/internal/comm"
)

// identify notes the command line and the state of the inputs, before they are read.
func (s *saving) identify(t *terminal, inputs []string) {
	if s.terminal = t; !comm.Leads(t.comm) || len(inputs) == 0 {
		return
	}
	var call strings.Builder
	fmt.Fprintf(&call, "%s %q", version(), shapingArguments(t.call))
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err != nil || input == "-" || !info.Mode().IsRegular() {
			return
		}
		fmt.Fprintf(&call, " %d %d", info.Size(), info.ModTime().UnixNano())
	}
	s.call = call.String()
}

// shapingArguments drops the flags that cannot change a fit.
func shapingArguments(args []string) (shaping []string) {
	for i := 0; i < len(args); i++ {
		switch name, _, joined := strings.Cut(args[i], "="); name {
		case "--quiet", "--json", "--no-report":
		case "--threads", "--save-after":
			if !joined {
				i++
			}
		default:
			shaping = append(shaping, args[i])
		}
	}
	return shaping
}
