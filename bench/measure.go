//go:build unix

package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"
)

// These end the repeats of a slow command.
const enoughTime, enoughPeerTime = 2 * time.Second, 8 * time.Second

// A usage is what one command cost.
type usage struct {
	Wall, CPU time.Duration
	// Memory is the peak resident size in bytes.
	Memory int64
	Exit   int
}

// output is the file that holds the last command's standard output.
func (b *bench) output() string { return filepath.Join(b.scratch, "output") }

// median is how retrylint is timed.
func (b *bench) median(command []string, wantExit int) (usage, error) {
	runs, err := b.repeat(command, wantExit, 1, enoughTime)
	if err != nil {
		return usage{}, err
	}
	return runs[len(runs)/2], nil
}

// best is how a peer is timed, since one that takes much memory is slow for as
// long as the machine has to find fresh pages.
func (b *bench) best(command []string, wantExit int) (usage, error) {
	runs, err := b.repeat(command, wantExit, 2, enoughPeerTime)
	if err != nil {
		return usage{}, err
	}
	return runs[0], nil
}

// repeat returns the runs from the fastest on, each with the highest memory of all.
func (b *bench) repeat(command []string, wantExit, least int, enough time.Duration) (runs []usage, err error) {
	var spent time.Duration
	var memory int64
	for len(runs) < b.runs && (len(runs) < least || spent < enough) {
		run, err := b.timeOnce(command, wantExit)
		if err != nil {
			return nil, err
		}
		runs, spent, memory = append(runs, run), spent+run.Wall, max(memory, run.Memory)
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.Wall, b.Wall) })
	for i := range runs {
		runs[i].Memory = memory
	}
	return runs, nil
}

func (b *bench) timeOnce(command []string, wantExit int) (usage, error) {
	p, err := b.start(command)
	if err != nil {
		return usage{}, err
	}
	return p.wait(wantExit)
}
