package manual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/tenmix/tenmix/internal/cli" // so that a change to the command voids cached results
)

const module = "github.com/tenmix/tenmix"

var (
	clone   string // the root of the repository
	samples string // the folder of sample inputs
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "tenmix-manual")
	if err != nil {
		log.Fatal(err)
	}
	if err = install(home); err == nil {
		m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(home)); err != nil {
		log.Fatal(err)
	}
}

// install puts tenmix on the PATH, and writes the samples.
func install(home string) (err error) {
	bin := filepath.Join(home, "bin")
	samples = filepath.Join(home, "samples")
	clone, err = filepath.Abs(filepath.Join("..", ".."))
	if err = errors.Join(err, os.Setenv("GOBIN", bin), os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))); err != nil {
		return err
	}
	if output, err := exec.Command("go", "-C", clone, "install", "./cmd/tenmix").CombinedOutput(); err != nil {
		return fmt.Errorf("go install: %w\n%s", err, output)
	}
	return writeSamples(samples)
}

// python may be named by the environment, as the first on the PATH often lacks pandas.
var python = cmp.Or(os.Getenv("PYTHON"), "python3")

// A language says how its code is run.
type language struct {
	file, prelude string
	command       []string
}

var languages = map[string]language{
	"sh":     {"block.sh", shellPrelude, []string{"bash", "-euo", "pipefail"}},
	"r":      {"block.R", "options(warn = 2)\n", []string{"Rscript", "--vanilla"}},
	"python": {"block.py", "", []string{python}},
	"go":     {"main.go", "", []string{"go", "run"}},
}

// In shellPrelude, go takes the clone's packages from the desk, so that nothing is written in the clone.
const shellPrelude = `go() {
	case "$1 ${2-}" in
	"test "* | "run ./bench"*) ;;
	*) command go "${@/#.\//` + module + `/}" ;;
	esac
}
`

// requirements holds, by a word of the code, a command that fails if the machine lacks what it needs.
var requirements = map[string][]string{
	"library(Matrix)": {"Rscript", "-e", `stopifnot(nzchar(system.file(package = "Matrix")))`},
	"import pandas":   {python, "-c", "import importlib.util as u; assert u.find_spec('pandas')"},
	"mpirun":          {"pkg-config", "--exists", "mpi-c"},
	"bash_completion": {"test", "-r", "/usr/share/bash-completion/bash_completion"},
}

// settings let a block run on any test machine.
var settings = []string{
	"LC_ALL=C.UTF-8", "GOWORK=off", "GOFLAGS=-mod=mod",
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_mpi_yield_when_idle=1",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_btl_vader_single_copy_mechanism=none", "OMPI_MCA_oob_tcp_if_include=lo",
}

// A desk is a user's working folder, which starts with the samples.
type desk string

func newDesk(t *testing.T) desk {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(samples)); err != nil {
		t.Fatal(err)
	}
	return desk(dir)
}

// run returns all that the code printed. It fails the test if the code fails,
// and skips it if the machine lacks a program.
func (d desk) run(t *testing.T, name, code string) string {
	t.Helper()
	l := languages[name]
	if _, err := exec.LookPath(l.command[0]); err != nil {
		t.Skip(err)
	}
	for word, probe := range requirements {
		if strings.Contains(code, word) && exec.Command(probe[0], probe[1:]...).Run() != nil {
			t.Skipf("this machine lacks what %q needs", word)
		}
	}
	if err := os.WriteFile(filepath.Join(string(d), l.file), []byte(l.prelude+code), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, l.command[0], append(l.command[1:], l.file)...)
	cmd.Dir, cmd.WaitDelay = string(d), time.Second
	cmd.Env = append(cmd.Environ(), settings...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%s\n%v", code, output, cmp.Or(ctx.Err(), err))
	}
	return string(output)
}

// check runs a block, and compares what it prints.
func (d desk) check(t *testing.T, b block) {
	t.Helper()
	if output := d.run(t, b.language, b.code); b.prints != "" && !shows(b.prints, output) {
		t.Errorf("%s\nprinted:\n%s\nwant:\n%s", b.code, output, b.prints)
	}
}
