//go:build unix

package main

import (
	"fmt"

	"retrylint/bench/internal/workload"
)

var (
	pcapStorm   = packets("million.pcap", workload.Storm, 1_000_000)
	pcapEndless = packets("attempts.pcap", workload.EndlessCall, 1_000_000)
	pcapBusy    = packets("busy.pcap", workload.BusyIdenticalCalls, 100_000)
)

func stormTable() table {
	fromFile := retrylint(exitFindings, namesRules, "analyze")
	return table{[]string{"Row", "Traffic", "Exchanges", "Time", "CPU time", "Memory", "Time for each exchange, against `http1`"}, []row{
		storm("storm", "every response a 429", pcapStorm, fromFile),
		storm("storm-pipe", "the same on a pipe", pcapStorm, piped(fromFile)),
		storm("storm-json", "the same file, each finding in JSON", pcapStorm, lint),
		storm("endless-pipe", "one endless call on a pipe", pcapEndless, piped(lint)),
		storm("busy", "identical calls at random, through spells of 429s", pcapBusy, lint),
		storm("busy-pipe", "the same on a pipe", pcapBusy, piped(lint)),
	}}
}

// storm sets troubled traffic beside the healthy row.
func storm(name, title string, r recipe, j job) row {
	return row{name, func(b *bench) ([]string, error) {
		healthy, base, err := b.run(lint, pcapHTTP1, 1)
		if err != nil {
			return nil, err
		}
		in, used, err := b.run(j, r, 1)
		ratio := used.Wall.Seconds() / float64(in.Expected.Exchanges) / (base.Wall.Seconds() / float64(healthy.Expected.Exchanges))
		return []string{
			title, fmt.Sprint(in.Expected.Exchanges), formatTime(used.Wall), formatTime(used.CPU), formatBytes(used.Memory), formatRatio(ratio),
		}, err
	}}
}
