//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

func probeTable() table {
	return table{
		[]string{"Row", "Flags", "Scenarios passed", "Time", "CPU time", "Target"},
		[]row{probeRow("probe", 45*time.Second, "--jobs=1"), probeRow("probe-jobs", 20*time.Second, "--jobs=4")},
	}
}

// probeRow times a whole probe of a client that makes three attempts at one
// endpoint. It is run once, since it mostly waits.
func probeRow(name string, target time.Duration, flags string) row {
	client := []string{"curl", "--fail", "--retry", "2", "http://api.test/users"}
	return row{name, func(b *bench) ([]string, error) {
		if !b.has([]string{"curl", "--version"}) {
			return []string{"`" + flags + "`", "not run", absent, absent, absent}, nil
		}
		probe, err := b.start(slices.Concat([]string{b.binary, "probe", "--offline", "--format=json", flags, "--"}, client))
		if err != nil {
			return nil, err
		}
		used, err := probe.wait(0)
		if err != nil {
			return nil, err
		}
		report, err := os.ReadFile(b.output())
		results := gjson.GetBytes(report, "scenarios")
		passed := fmt.Sprintf("%d of %d", len(results.Get(`#(result=="pass")#`).Array()), len(results.Array()))
		return []string{"`" + flags + "`", passed, formatTime(used.Wall), formatTime(used.CPU), fmt.Sprintf("under %.0f s", target.Seconds())}, err
	}}
}
