// Command bench times rdblens against redis-check-rdb, and prints the tables of docs/performance.md.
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
)

const release = "redis-7.2.11"

type config struct {
	cache, binary string
	scale         float64
	seed, runs    int
	all           bool
	only          *regexp.Regexp
}

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir() // without one, the cache is below the current folder
	var c config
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
	var dumps []*dump
	var failure error
	for _, recipe := range workloads {
		rows := c.rowsFor(recipe.name)
		if len(rows) == 0 {
			continue
		}
		d, err := c.prepare(recipe)
		if err != nil {
			return err
		}
		if dumps = append(dumps, d); !d.measure(rows) {
			failure = errors.New("some commands failed")
		}
	}
	modules, err := c.moduleTable()
	if err != nil {
		return err
	}
	if len(dumps) == 0 && modules == "" {
		return errors.New("-only matches no row")
	}
	// This comes last, since a child's peak memory starts at that of its parent.
	for _, d := range dumps {
		if err := d.measureSerial(); err != nil {
			return err
		}
	}
	fmt.Printf("Scale %g, seed %d, median of %d runs, %s/%s with %d cores.\n\n%s",
		c.scale, c.seed, c.runs, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), tables(dumps)+modules)
	return failure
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
