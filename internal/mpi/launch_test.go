package mpi

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestAShellInAStepIsNotOneOfItsTasks(t *testing.T) {
	for variables, want := range map[string]int{
		"SLURM_PROCID=0 SLURM_TASK_PID=0 SLURM_PTY_PORT=4000":        1,
		"SLURM_PROCID=0 SLURM_TASK_PID=0 OMPI_COMM_WORLD_SIZE=2":     2,
		"SLURM_PROCID=0 SLURM_TASK_PID=" + strconv.Itoa(os.Getpid()): 4,
		"SLURM_PROCID=3 SLURM_TASK_PID=0":                            4,
	} {
		t.Run(variables, func(t *testing.T) {
			t.Setenv("SLURM_STEP_NUM_TASKS", "4")
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			if got := launched(); got != want {
				t.Errorf("%d processes, want %d", got, want)
			}
		})
	}
}
