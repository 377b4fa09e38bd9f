//go:build unix

package main

import "os/exec"

// A peer is a tool that only extracts the time, method, URL, status and
// Retry-After of each exchange, which is less than retrylint does.
type peer struct {
	name string
	// probe succeeds if the peer is installed.
	probe []string
	job   job
}

func (b *bench) has(probe []string) bool {
	return b.peers && exec.Command(probe[0], probe[1:]...).Run() == nil
}

const orjsonScript = `
import sys, orjson
with open(sys.argv[1], "rb") as file:
    entries = orjson.loads(file.read())["log"]["entries"]
lines = []
for entry in entries:
    request, response = entry["request"], entry["response"]
    hint = next((h["value"] for h in response["headers"] if h["name"].lower() == "retry-after"), "")
    lines.append(f'{entry["startedDateTime"]}\t{request["method"]}\t{request["url"]}\t{response["status"]}\t{hint}\n')
sys.stdout.write("".join(lines))
`

const jaqFilter = `.log.entries[] | [.startedDateTime, .request.method, .request.url, .response.status,
	(.response.headers[] | select(.name | ascii_downcase == "retry-after") | .value)]`

var (
	orjson = peer{"orjson", []string{"python3", "-c", "import orjson"}, extract("python3", "-c", orjsonScript)}
	jaq    = peer{"jaq", []string{"jaq", "--version"}, extract("jaq", "-c", jaqFilter)}
	httpry = peer{"httpry", []string{"httpry", "-h"},
		extract("httpry", "-q", "-f", "timestamp,method,host,request-uri,status-code,retry-after", "-r")}
	// tcpdump is the floor: it reads each packet and extracts nothing.
	tcpdump = peer{"tcpdump", []string{"tcpdump", "--version"}, job{command: func(_ *bench, in input) []string {
		return []string{"tcpdump", "-r", in.path, "-w", "/dev/null"}
	}}}
	tsharkHTTP1 = tshark("http", "http.request.method", "http.request.full_uri", "http.response.code", "http.response.line")
	tsharkHTTP2 = tshark("http2.type == 1", "http2.headers.method", "http2.headers.path", "http2.headers.status", "http2.headers.retry_after")
)

// extract runs a command with the input as its last argument.
func extract(command ...string) job {
	return job{verify: listsExchanges, command: func(_ *bench, in input) []string {
		return append(command[:len(command):len(command)], in.path)
	}}
}

func tshark(filter string, fields ...string) peer {
	return peer{"tshark", []string{"tshark", "--version"}, job{verify: listsExchanges, command: func(_ *bench, in input) []string {
		command := []string{"tshark", "-n", "-r", in.path, "-Y", filter, "-T", "fields", "-e", "frame.time_epoch"}
		for _, field := range fields {
			command = append(command, "-e", field)
		}
		if in.HasKeys {
			command = append(command, "-o", "tls.keylog_file:"+in.keyLog())
		}
		return command
	}}}
}
