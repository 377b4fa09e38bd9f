//go:build unix

package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"
)

// enoughTime ends the repeats of a slow command.
const enoughTime = 2 * time.Second

// A usage is what one command cost.
type usage struct {
	Wall, CPU time.Duration
	// Memory is the peak resident size in bytes.
	Memory int64
	Exit   int
}

// output is the file that holds the last command's standard output.
func (b *bench) output() string { return filepath.Join(b.scratch, "output") }

// time runs a command several times, and returns the run with the median wall
// time and the highest memory of all.
func (b *bench) time(command []string, wantExit int) (usage, error) {
	var runs []usage
	var spent time.Duration
	var memory int64
	for len(runs) < b.runs && spent < enoughTime {
		run, err := b.timeOnce(command, wantExit)
		if err != nil {
			return usage{}, err
		}
		runs, spent, memory = append(runs, run), spent+run.Wall, max(memory, run.Memory)
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.Wall, b.Wall) })
	median := runs[len(runs)/2]
	median.Memory = memory
	return median, nil
}

func (b *bench) timeOnce(command []string, wantExit int) (usage, error) {
	p, err := b.start(command)
	if err != nil {
		return usage{}, err
	}
	return p.wait(wantExit)
}
