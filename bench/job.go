//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
)

// A job is a command to time on an input.
type job struct {
	command func(*bench, input) []string
	exit    int
	// verify is nil for a command that prints nothing.
	verify verifier
	// isPeer has it timed by its best run.
	isPeer bool
}

// exitFindings is retrylint's exit code for an input with a planted fault.
const exitFindings = 1

var lint = retrylint(exitFindings, exactFindings, "analyze", "--format", "json")

// piped gives a job its input, which is its last argument, on a pipe.
func piped(j job) job {
	return job{exit: j.exit, verify: j.verify, command: func(b *bench, in input) []string {
		command := j.command(b, in)
		return slices.Concat([]string{"sh", "-c", `cat "$0" | "$@" -`, in.path}, command[:len(command)-1])
	}}
}

func retrylint(exit int, verify verifier, args ...string) job {
	return job{exit: exit, verify: verify, command: func(b *bench, in input) []string {
		command := slices.Concat([]string{b.binary}, args, []string{in.path})
		if in.HasKeys {
			command = append(command, "--keylog", in.keyLog())
		}
		return command
	}}
}

// run times a job on the recipe's input at a share of the chosen size.
func (b *bench) run(j job, r recipe, share float64) (input, usage, error) {
	in, err := b.input(r, share)
	if err != nil {
		return in, usage{}, fmt.Errorf("generating %s: %w", r.name, err)
	}
	measure := b.median
	if j.isPeer {
		measure = b.best
	}
	used, err := measure(j.command(b, in), j.exit)
	if err != nil || j.verify == nil {
		return in, used, err
	}
	output, err := os.ReadFile(b.output())
	if err != nil {
		return in, used, err
	}
	return in, used, j.verify(output, in.Expected)
}
