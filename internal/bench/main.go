// Command bench times rdblens against redis-check-rdb, and prints a Markdown table.
//
//	go run ./internal/bench [-all] [-only REGEXP] [-scale 0.1]
//
// It has a real server write the workloads, builds rdblens, and runs the
// commands in turn, round after round, so that all meet the same machine. Run
// it from the project's root while nothing else is running.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

const release = "redis-7.2.11"

type config struct {
	script, cache, binary string
	scale                 float64
	seed, runs            int
	all                   bool
	only                  *regexp.Regexp
}

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir() // without one, the cache is below the current folder
	var c config
	flag.StringVar(&c.script, "workload", "../shared/tools/workload.py", "`script` that has a server write a workload")
	flag.StringVar(&c.cache, "cache", filepath.Join(cache, "rdblens", "bench"), "`folder` that keeps the dumps between runs")
	flag.StringVar(&c.binary, "binary", "", "time this `rdblens` instead of building one")
	flag.Float64Var(&c.scale, "scale", 1, "size of the workloads")
	flag.IntVar(&c.seed, "seed", 1, "seed of the workloads")
	flag.IntVar(&c.runs, "runs", 5, "runs of each command")
	flag.BoolVar(&c.all, "all", false, "time every command, format and kind of input")
	flag.Func("only", "time the rows whose \"WORKLOAD COMMAND\" matches `regexp`, out of all, and their baselines",
		func(text string) (err error) {
			c.only, err = regexp.Compile(text)
			return err
		})
	flag.Parse()
	if flag.NArg() > 0 || c.runs < 1 || c.scale <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := c.run(); err != nil {
		log.Fatal(err)
	}
}

func (c config) run() error {
	if c.binary == "" {
		dir, err := os.MkdirTemp("", "rdblens-bench")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		c.binary = filepath.Join(dir, "rdblens")
		if err := runAloud(exec.Command("go", "build", "-o", c.binary, "github.com/rdblens/rdblens")); err != nil {
			return err
		}
	}
	var results []*result
	for _, name := range []string{"small", "mixed", "giant", tiny} {
		rows := c.rowsFor(name)
		if len(rows) == 0 {
			continue
		}
		w, err := c.prepare(name)
		if err != nil {
			return err
		}
		results = append(results, w.measure(rows)...)
	}
	if len(results) == 0 {
		return errors.New("-only matches no row")
	}
	fmt.Printf("Scale %g, seed %d, median of %d runs, %s/%s with %d cores.\n\n",
		c.scale, c.seed, c.runs, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Print(table(results))
	if slices.ContainsFunc(results, func(r *result) bool { return r.err != nil }) {
		return errors.New("some commands failed")
	}
	return nil
}

// runAloud runs a step of the preparation, whose output is no part of the table.
func runAloud(cmd *exec.Cmd) error {
	if cmd.Stdout == nil {
		cmd.Stdout = os.Stderr
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}
