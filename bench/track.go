package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed *.py
var peerScripts embed.FS

// A track is where races are run: a work folder that holds the runners, their
// inputs and their latest answers.
type track struct {
	dir    string
	python string
}

func (t track) path(name string) string { return filepath.Join(t.dir, name) }

// The extension is needed on Windows, and harmless elsewhere.
func (t track) tenmix() string { return t.path("tenmix.exe") }

// prepare builds tenmix, and makes the inputs that are not yet there.
func (t track) prepare(ctx context.Context, races []race) error {
	if err := os.MkdirAll(t.dir, 0o755); err != nil {
		return err
	}
	if _, _, err := execute(exec.CommandContext(ctx, "go", "build", "-o", t.tenmix(), "github.com/tenmix/tenmix/cmd/tenmix")); err != nil {
		return err
	}
	for _, r := range races {
		if err := r.input.cache(ctx, t.dir); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(t.path("peers")); err != nil {
		return err
	}
	return os.CopyFS(t.path("peers"), peerScripts)
}

// A lap is one run of one runner.
type lap struct {
	seconds   map[clock]float64
	megabytes float64 // at the peak, mapped files included; 0 if unknown
	dir       string  // holds the answer
	stems     []string
}

// A standing is how tenmix did against one peer.
type standing struct {
	peer         peer
	ours, theirs []lap
	verdict      verdict
}

// run lets tenmix and its peers take turns, so that a machine whose speed
// drifts treats them alike, and judges their last answers.
func (t track) run(ctx context.Context, r race, rounds int) ([]standing, error) {
	forgetPeak()
	var ours []lap
	standings := make([]standing, len(r.peers))
	for range rounds {
		if err := r.input.warm(t.dir); err != nil {
			return nil, err
		}
		l, err := t.runTenmix(ctx, r)
		if err != nil {
			return nil, err
		}
		ours = append(ours, l)
		for i, p := range r.peers {
			if l, err = t.runPeer(ctx, r, p); err != nil {
				return nil, err
			}
			standings[i] = standing{peer: p, ours: ours, theirs: append(standings[i].theirs, l)}
		}
	}
	our, err := readAnswer(ours[0].dir, ours[0].stems)
	if err != nil {
		return nil, err
	}
	for i, s := range standings {
		their, err := readAnswer(s.theirs[0].dir, s.theirs[0].stems)
		if err != nil {
			return nil, err
		}
		if standings[i].verdict, err = r.judge(our, their, r.input); err != nil {
			return nil, err
		}
	}
	return standings, nil
}

func (t track) runTenmix(ctx context.Context, r race) (lap, error) {
	dir := t.path(r.name + ".tenmix")
	args := slices.Concat(r.command, []string{t.path(r.input.file), "--ranks", r.ranks, "--out", dir})
	l, _, err := execute(exec.CommandContext(ctx, t.tenmix(), args...))
	if err != nil {
		return lap{}, err
	}
	text, err := os.ReadFile(filepath.Join(dir, "result.json"))
	if err != nil {
		return lap{}, err
	}
	var result struct {
		Modes   []struct{ Stem string }
		Seconds struct{ Fit float64 }
	}
	if err := json.Unmarshal(text, &result); err != nil {
		return lap{}, fmt.Errorf("tenmix's result.json: %w", err)
	}
	l.seconds[theFit], l.dir = result.Seconds.Fit, dir
	for _, mode := range result.Modes {
		l.stems = append(l.stems, mode.Stem)
	}
	return l, nil
}

func (t track) runPeer(ctx context.Context, r race, p peer) (lap, error) {
	dir := t.path(r.name + "." + p.name)
	cmd := exec.CommandContext(ctx, t.python, t.path("peers/peers.py"), p.name, t.path(r.input.file), r.ranks, dir)
	// These two would hold OpenBLAS to the kernels of an older processor.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_CORETYPE=") || strings.HasPrefix(setting, "OPENBLAS_L2_SIZE=")
	})
	l, lastLine, err := execute(cmd)
	if err != nil {
		return lap{}, err
	}
	var seconds struct{ Fit float64 }
	if err := json.Unmarshal(lastLine, &seconds); err != nil {
		return lap{}, fmt.Errorf("the times of %s: %w", p.name, err)
	}
	l.seconds[theFit], l.dir = seconds.Fit, dir
	for k := range strings.Count(r.ranks, ",") + 1 {
		l.stems = append(l.stems, fmt.Sprint("mode", k+1))
	}
	return l, nil
}

// execute runs a command, and returns what it cost and the last line it printed.
func execute(cmd *exec.Cmd) (l lap, lastLine []byte, err error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	began := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return lap{}, nil, fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(complaints.Bytes()))
	}
	l.seconds = map[clock]float64{wholeRun: time.Since(began).Seconds()}
	l.megabytes = float64(peakBytes(cmd.ProcessState)) / 1e6
	output = bytes.TrimSpace(output)
	return l, output[bytes.LastIndexByte(output, '\n')+1:], nil
}
