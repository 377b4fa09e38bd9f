//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"retrylint/bench/internal/capture"
	"retrylint/bench/internal/workload"
)

// fullSize is the default size of an input in MB.
const fullSize = 200

// A recipe says how to generate an input of a given size in MB.
type recipe struct {
	name    string
	format  capture.Format
	script  func(megabytes float64) workload.Script
	gzipped bool
	// files makes it a folder of that many, which share the size.
	files int
}

// An input is a generated file and what is known of it.
type input struct {
	path string
	// Size is in bytes, before any compression.
	Size     int64
	HasKeys  bool
	Expected workload.Expected
}

func (in input) keyLog() string { return in.path + ".keys" }

// facts is written last, so that an interrupted generation is not reused.
func (in input) facts() string { return in.path + ".expected" }

// input returns the recipe's file at a share of the chosen size, generating it if need be.
func (b *bench) input(r recipe, share float64) (input, error) {
	megabytes := share * float64(b.megabytes)
	in := input{path: filepath.Join(b.inputs, fmt.Sprintf("%.6g-%d-%s", megabytes, b.seed, r.name))}
	if facts, err := os.ReadFile(in.facts()); err == nil {
		err = json.Unmarshal(facts, &in)
		return in, err
	}
	generate := in.generate
	if r.files > 0 {
		generate = in.generateFolder
	}
	if err := generate(r, r.script(megabytes/float64(max(r.files, 1))), b.seed); err != nil {
		return in, err
	}
	facts, err := json.Marshal(in)
	if err != nil {
		return in, err
	}
	return in, os.WriteFile(in.facts(), facts, 0o644)
}

func (in *input) generateFolder(r recipe, script workload.Script, seed uint64) error {
	if err := os.MkdirAll(in.path, 0o755); err != nil {
		return err
	}
	in.Expected.Errors = map[string]int{}
	for i := range r.files {
		file := input{path: filepath.Join(in.path, fmt.Sprintf("%03d%s", i, filepath.Ext(r.name)))}
		if err := file.generate(r, script, seed+uint64(i)); err != nil {
			return err
		}
		in.Size += file.Size
		in.Expected.Add(file.Expected)
	}
	return nil
}

func (in *input) generate(r recipe, script workload.Script, seed uint64) error {
	file, err := os.Create(in.path)
	if err != nil {
		return err
	}
	defer file.Close()
	var out io.Writer = file
	finish := func() error { return nil }
	if r.gzipped {
		zipper := gzip.NewWriter(file)
		out, finish = zipper, zipper.Close
	}
	var keys bytes.Buffer
	recording := r.format(out, &keys)
	in.Expected = workload.Play(script, seed, recording)
	// Sync, so that writing the file out does not disturb the timing.
	if err := errors.Join(recording.Close(), finish(), file.Sync()); err != nil {
		return err
	}
	if in.Size, in.HasKeys = recording.Size(), keys.Len() > 0; !in.HasKeys {
		return nil
	}
	return os.WriteFile(in.keyLog(), keys.Bytes(), 0o644)
}

func everyday(workers, bodySize int) func(float64) workload.Script {
	return func(megabytes float64) workload.Script {
		return workload.Everyday(workers, bodySize, int64(megabytes*1e6))
	}
}

// counted scales a shape that has this count at the full size.
func counted(shape func(int) workload.Script, count float64) func(float64) workload.Script {
	return func(megabytes float64) workload.Script { return shape(int(count * megabytes / fullSize)) }
}
