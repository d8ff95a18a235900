//go:build mpi

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
)

// mpirun returns the command for n processes of this machine, and what they print.
func mpirun(t *testing.T, n int, args ...string) (cmd *exec.Cmd, stdout, stderr *strings.Builder) {
	t.Helper()
	if _, err := exec.LookPath("mpirun"); err != nil {
		t.Skip("there is no mpirun")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // a hang fails the test
	t.Cleanup(cancel)
	flags := strings.Fields("--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 " +
		"--mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo -n " + strconv.Itoa(n))
	cmd, stdout, stderr = exec.CommandContext(ctx, "mpirun", append(flags, args...)...), new(strings.Builder), new(strings.Builder)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return cmd, stdout, stderr
}

func mustRunAs(t *testing.T, n int, args ...string) call {
	t.Helper()
	cmd, stdout, stderr := mpirun(t, n, append([]string{"tenmix"}, args...)...)
	if err := cmd.Run(); err != nil {
		t.Fatalf("%d processes: %v\n%s", n, err, stderr)
	}
	return call{0, stdout.String(), stderr.String()}
}

func TestClusterGivesTheResultsOfOneProcess(t *testing.T) {
	for _, c := range []struct{ name, data, fit string }{
		{"dense", "mixed --size 31,26,20 --noise 2", "mixed"},
		{"gaps", "mixed --size 31,26,20 --noise 2 --missing 0.2 --float32", "mixed --ranks 3"},
		{"two slices", "mixed --size 2,40,30 --ranks 2 --noise 1", "tucker --ranks 2 --method hosvd"},
		{"table", "blocks --size 20,31,25 --noise 9 --csv", "blocks --ranks 3"},
		{"sparse", "mixed --size 200,301,20 --cells 30000", "mixed --ranks 3 --method paper"},
		{"counts", "mixed --size 90,70,12 --cells 20000 --degree-spread 1", "mixed --absent zero"},
		{"blocks of counts", "blocks --size 90,70,12 --cells 20000 --degree-spread 1", "blocks --absent zero --ranks 3"},
		{"network", "network --size 300 --layers 5", "communities --nodes source,target"},
		{"two layers", "network --size 300 --layers 2", "communities --nodes source,target --ranks 3"},
		{"network in time", "network --size 200 --layers 8", "changes --nodes source,target"},
		{"network as an array", "blocks --size 40,40,7 --symmetric 1,2 --noise-kind poisson --noise 3", "communities --ranks 3 --method paper"},
	} {
		t.Run(c.name, func(t *testing.T) {
			args, dir := append(strings.Fields(c.fit), simulated(t, c.data), "--no-report", "--out"), t.TempDir()
			alone := filepath.Join(dir, "alone")
			mustRun(t, append(args, alone)...)
			for n := 1; n <= 3; n++ {
				out := filepath.Join(dir, strconv.Itoa(n))
				if said := mustRunAs(t, n, append(args, out)...).stderr; strings.Count(said, "Read ") != 1 {
					t.Errorf("%d processes do not speak as one:\n%s", n, said)
				}
				checkSameTables(t, out, alone)
			}
		})
	}
}

func TestClusterChoosesTheSameRanks(t *testing.T) {
	type answer struct{ Modes []tenmix.RankChoice }
	for _, data := range []string{"mixed --size 31,26,20 --noise 2", "mixed --size 200,301,20 --cells 30000"} {
		args := []string{"ranks", simulated(t, data), "--json"}
		var got answer
		if err := json.Unmarshal([]byte(mustRunAs(t, 3, args...).stdout), &got); err != nil {
			t.Fatal(err)
		}
		for k, want := range mustDecode[answer](t, callTenmix(t, args...)).Modes {
			if m := got.Modes[k]; m.Rank != want.Rank || !floats.EqualApprox(m.Values, want.Values, 1e-6) {
				t.Errorf("%s: got %v, want %v", data, m, want)
			}
		}
	}
}

func TestClusterEndsOnOneBadRow(t *testing.T) {
	data, out := simulated(t, "mixed --size 30,30,30 --csv"), filepath.Join(t.TempDir(), "out")
	text, err := os.ReadFile(data)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(data, append(text, "1,2,3,twelve\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd, _, stderr := mpirun(t, 3, "tenmix", "mixed", data, "--out", out)
	_ = cmd.Run() // the status tells
	if want := fmt.Sprintf("data.csv:%d: ", 30*30*30+2); cmd.ProcessState.ExitCode() != 1 || strings.Count(stderr.String(), want) != 1 || exists(out) {
		t.Errorf("%v, result: %t, and not once %q:\n%s", cmd.ProcessState, exists(out), want, stderr)
	}
}

func TestClusterCarriesOnAfterAKill(t *testing.T) {
	data, dir := simulated(t, "mixed --size 120,120,120 --noise 20"), t.TempDir()
	unbroken, out, pid := filepath.Join(dir, "unbroken"), filepath.Join(dir, "out"), filepath.Join(dir, "pid")
	mustRun(t, "mixed", data, "--no-report", "--out", unbroken)

	args := []string{"mixed", data, "--no-report", "--out", out}
	script := fmt.Sprintf(`echo $$ >%s$OMPI_COMM_WORLD_RANK; exec tenmix "$@" --save-after 0`, pid)
	cmd, _, stderr := mpirun(t, 2, append([]string{"sh", "-c", script, "sh"}, args...)...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if info, err := os.Stat(out + ".unfinished"); err == nil && info.Size() > 50_000 {
			break
		}
	}
	if err := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("kill -KILL $(cat %s1)", pid)).Run(); err != nil {
		t.Error(err)
	}
	if cmd.Wait() == nil || !strings.Contains(stderr.String(), "signal 9") || exists(out) {
		t.Fatalf("%v, result: %t\n%s", cmd.ProcessState, exists(out), stderr)
	}

	if said := mustRunAs(t, 2, args...).stderr; !strings.Contains(said, "Carrying on") || exists(out+".unfinished") {
		t.Errorf("the state is kept: %t\n%s", exists(out+".unfinished"), said)
	}
	checkSameTables(t, out, unbroken)
}
