//go:build unix

// Bench times retrylint beside the tools that a user could pick instead, checks
// that it finds the planted faults, and prints the results as Markdown.
// docs/performance.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// A bench is the settings of one run.
type bench struct {
	binary, inputs, scratch string
	rows                    *regexp.Regexp
	megabytes, runs         int
	seed                    uint64
	peers                   bool
}

func main() {
	run := runBench
	if os.Getenv(launcherVariable) != "" {
		run = launch
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runBench() error {
	b := bench{rows: regexp.MustCompile("")}
	flag.StringVar(&b.binary, "retrylint", "", "the `binary` to time (default: build this tree)")
	flag.StringVar(&b.inputs, "dir", "", "keep the inputs in this `directory`, and reuse them")
	flag.IntVar(&b.megabytes, "size", fullSize, "size of the inputs in `MB`; the hard shapes scale with it")
	flag.IntVar(&b.runs, "runs", 5, "most `times` to run each command")
	flag.Uint64Var(&b.seed, "seed", 1, "seed of the traffic")
	flag.BoolVar(&b.peers, "peers", true, "also time the peers that are on PATH")
	flag.Func("rows", "run only the rows whose name matches this `regexp`", func(pattern string) (err error) {
		b.rows, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()
	if flag.NArg() > 0 || b.megabytes < 1 || b.runs < 1 {
		return errors.New("takes no arguments, and -size and -runs must be at least 1")
	}

	var err error
	if b.scratch, err = os.MkdirTemp("", "retrylint-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.prepare(); err != nil {
		return err
	}
	return b.printTables()
}

func (b *bench) prepare() error {
	if b.inputs == "" {
		b.inputs = b.scratch
	}
	if err := os.MkdirAll(b.inputs, 0o755); err != nil || b.binary != "" {
		return err
	}
	b.binary = filepath.Join(b.scratch, "retrylint")
	build := exec.Command("go", "build", "-o", b.binary, "retrylint")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return build.Run()
}
