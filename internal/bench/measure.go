package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/arith"
)

// A result is the runs of one row on one workload.
type result struct {
	row
	args      []string
	wall, cpu []time.Duration
	peak      int64 // bytes of resident memory
	floor     int64 // the least peak that could have been seen
	err       error
}

func (r *result) succeeded() bool       { return r != nil && r.err == nil }
func (r *result) median() time.Duration { return arith.Median(r.wall) }

// result returns that of the row with a name and note, or nil.
func (d *dump) result(name string) *result {
	if i := slices.IndexFunc(d.results, func(r *result) bool { return r.name+r.note == name }); i >= 0 {
		return d.results[i]
	}
	return nil
}

// measure times the rows, and reports whether all succeeded.
func (d *dump) measure(rows []row) (ok bool) {
	for _, row := range rows {
		r := &result{row: row}
		r.args, r.err = d.expand(row.command)
		d.results = append(d.results, r)
	}
	for round := range d.runs {
		log.Printf("%s: round %d of %d", d.name, round+1, d.runs)
		for _, r := range d.results {
			if r.err == nil {
				r.err = r.runOnce(d.path)
			}
		}
	}
	floor, ok := inheritedPeak(), true
	for _, r := range d.results {
		if r.floor = floor; r.err != nil {
			log.Printf("%s: %s: %v", d.name, r.name+r.note, r.err)
			ok = false
		}
	}
	return ok
}

// runOnce runs the command, with its output sent to the null device.
func (r *result) runOnce(dump string) error {
	forgetPeak()
	var stderr bytes.Buffer
	cmd := exec.Command(r.args[0], r.args[1:]...)
	cmd.Stderr = &stderr
	start := time.Now()
	if r.piped {
		cat := exec.Command("cat", dump)
		pipe, err := cat.StdoutPipe()
		if err != nil {
			return err
		}
		if err := cat.Start(); err != nil {
			return err
		}
		defer func() {
			_ = pipe.Close()
			_ = cat.Wait() // if it fails, the command sees a cut dump
		}()
		cmd.Stdin = pipe
	}
	err := cmd.Run()
	wall := time.Since(start)
	if breach := r.mayBreach && cmd.ProcessState.ExitCode() == 1; err != nil && !breach {
		message, _, _ := strings.Cut(stderr.String(), "\n")
		return fmt.Errorf("%w %s", err, message)
	}
	r.wall = append(r.wall, wall)
	r.cpu = append(r.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	r.peak = max(r.peak, peakMemory(cmd.ProcessState))
	return nil
}

// forgetPeak has Linux forget the benchmark's own peak, which a child would start with. Elsewhere inheritedPeak shows it.
func forgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// inheritedPeak is the peak memory of a command that uses next to none. A child
// starts with its parent's peak, so a figure this low is only an upper bound.
func inheritedPeak() int64 {
	cmd := exec.Command("true")
	if cmd.Run() != nil {
		return 0
	}
	return peakMemory(cmd.ProcessState)
}
