//go:build unix

package main

import (
	"fmt"

	"retrylint/bench/internal/capture"
	"retrylint/bench/internal/workload"
)

var (
	harEntries  = recipe{name: "entries.har", format: capture.HAR, script: everyday(50, 900)}
	harBodies   = recipe{name: "bodies.har", format: capture.HAR, script: everyday(8, 120_000)}
	harGzip     = recipe{name: "entries.har.gz", format: capture.HAR, script: harEntries.script, gzipped: true}
	harReversed = recipe{name: "reversed.har", format: capture.ReversedHAR, script: harEntries.script}
	harFolder   = recipe{name: "folder.har", format: capture.HAR, script: everyday(4, 900), files: 500}
	trace       = recipe{name: "trace.zip", format: capture.Trace, script: harEntries.script}
	pcapHTTP1   = recipe{name: "http1.pcap", format: capture.HTTP1, script: everyday(300, 600)}
	pcapNG      = recipe{name: "http1.pcapng", format: capture.HTTP1NG, script: pcapHTTP1.script}
	pcapGzip    = recipe{name: "http1.pcap.gz", format: capture.HTTP1, script: pcapHTTP1.script, gzipped: true}
	pcapBulk    = recipe{name: "bulk.pcap", format: capture.HTTP1, script: everyday(4, 1_000_000)}
	pcapH2C     = recipe{name: "h2c.pcap", format: capture.H2C, script: pcapHTTP1.script}
	pcapTLS     = recipe{name: "tls.pcap", format: capture.TLS, script: pcapHTTP1.script}
	pcapSmall   = recipe{name: "small.pcap", format: capture.HTTP1, script: smallScript}
	harSmall    = recipe{name: "small.har", format: capture.HAR, script: smallScript}
)

func smallScript(float64) workload.Script { return workload.Everyday(4, 600, 100_000) }

func tables() []table {
	return []table{
		{[]string{"Row", "Input", "retrylint", "MB/s", "Memory", "Peer", "Its time", "Its memory", "Speed ratio"}, []row{
			versus("har", "HAR, 5 KB entries", harEntries, orjson),
			versus("har-bodies", "HAR, 140 KB bodies", harBodies, jaq),
			versus("http1", "pcap, 1.5 KB exchanges", pcapHTTP1, httpry),
			versus("bulk", "pcap, 1 MB bodies", pcapBulk, tcpdump),
			versus("h2c", "pcap, multiplexed h2c", pcapH2C, tsharkHTTP2),
			versus("tls", "pcap, TLS 1.3", pcapTLS, tsharkHTTP1),
		}},
		{[]string{"Row", "Input", "Time", "CPU time", "Memory"}, interfaceRows()},
		{[]string{"Row", "Shape", "Exchanges", "Time", "Memory", "Time at a tenth", "Growth"}, []row{
			shape("shape-storm", "every response a 429", packets("storm.pcap", workload.Storm, 200_000)),
			shape("shape-attempts", "one endless call", pcapEndless),
			shape("shape-identical", "concurrent identical calls", packets("identical.pcap", workload.IdenticalCalls, 100_000)),
			shape("shape-calls", "open calls, each retried after a minute", packets("calls.pcap", workload.OpenCalls, 100_000)),
			shape("shape-connections", "open connections, two calls each", packets("connections.pcap", workload.OpenConnections, 100_000)),
			shape("shape-reversed", "HAR in reverse order", harReversed),
			shape("shape-bulks", "HAR of `_bulk` requests, 500 documents each", recipe{name: "bulks.har", format: capture.HAR, script: counted(workload.Bulks, 500_000)}),
		}},
		stormTable(),
		proxyTable(),
		probeTable(),
	}
}

func interfaceRows() []row {
	rows := []row{
		alone("pipe-har", harEntries, piped(lint)),
		alone("pipe-pcap", pcapHTTP1, piped(lint)),
		alone("gzip-har", harGzip, lint),
		alone("gzip-pcap", pcapGzip, lint),
		alone("pcapng", pcapNG, lint),
		alone("folder", harFolder, lint),
		alone("trace", trace, lint),
	}
	for _, format := range []string{"table", "jsonl", "har"} {
		rows = append(rows, alone("timeline-"+format, pcapHTTP1, retrylint(0, listsExchanges, "timeline", "--format", format)))
	}
	for _, format := range []string{"table", "sarif", "junit", "github", "html"} {
		rows = append(rows, alone("report-"+format, pcapHTTP1, retrylint(exitFindings, namesRules, "analyze", "--format", format)))
	}
	return append(rows, alone("small-har", harSmall, lint), alone("small-pcap", pcapSmall, lint), row{"run-start", runStart})
}

func packets(name string, script func(int) workload.Script, count float64) recipe {
	return recipe{name: name, format: capture.HTTP1, script: counted(script, count)}
}

// versus times retrylint and a peer on one input.
func versus(name, title string, r recipe, p peer) row {
	return row{name, func(b *bench) ([]string, error) {
		in, ours, err := b.run(lint, r, 1)
		if err != nil {
			return nil, err
		}
		cells := []string{title, formatTime(ours.Wall), formatRate(in.Size, ours.Wall), formatBytes(ours.Memory), p.name}
		if !b.has(p.probe) {
			return append(cells, "not run", absent, absent), nil
		}
		p.job.isPeer = true
		_, theirs, err := b.run(p.job, r, 1)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		return append(cells, formatTime(theirs.Wall), formatBytes(theirs.Memory), formatRatio(theirs.Wall.Seconds()/ours.Wall.Seconds())), nil
	}}
}

// alone times one of retrylint's interfaces.
func alone(name string, r recipe, j job) row {
	return row{name, func(b *bench) ([]string, error) {
		in, used, err := b.run(j, r, 1)
		return usageCells(formatBytes(in.Size)+" "+r.name, used), err
	}}
}

// runStart times all that `run` does around a program that does nothing.
func runStart(b *bench) ([]string, error) {
	const exitNothingChecked = 3
	used, err := b.median([]string{b.binary, "run", "--", "true"}, exitNothingChecked)
	return usageCells("`run -- true`", used), err
}

func usageCells(input string, used usage) []string {
	return []string{input, formatTime(used.Wall), formatTime(used.CPU), formatBytes(used.Memory)}
}

// shape times a hard shape at two sizes. Linear cost grows ten times.
func shape(name, title string, r recipe) row {
	return row{name, func(b *bench) ([]string, error) {
		_, tenth, err := b.run(lint, r, 0.1)
		if err != nil {
			return nil, err
		}
		in, whole, err := b.run(lint, r, 1)
		return []string{
			title, fmt.Sprint(in.Expected.Exchanges), formatTime(whole.Wall), formatBytes(whole.Memory),
			formatTime(tenth.Wall), fmt.Sprintf("%.1fx", whole.Wall.Seconds()/tenth.Wall.Seconds()),
		}, err
	}}
}
