package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tenmix/tenmix/internal/kernel"
)

func newVersionCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the vector instructions in use",
		Example: "  tenmix version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return t.print(build() + "\n")
		},
	}
}

func build() string {
	return fmt.Sprintf("tenmix %s, %s, %s/%s, %s", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.Name())
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
