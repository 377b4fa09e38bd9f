#!/bin/sh
# Probes real clients and prints the scorecard table of docs/run-and-probe.md.
#
# Usage: scripts/scorecards/remake.sh DIR
#
# DIR gets the clients' libraries and each probe's full report. Needs Linux,
# Go, curl, Node 24+, a JDK 17+, and a python3 with clients/requirements.txt.
# The probes run offline, in a network namespace that has only loopback.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?name a scratch directory}"
cd "$1"
cp -R "$here"/clients/. .
{
	go build -C "$here/../.." -o "$PWD/retrylint" .
	go build -C go -o ../retryablehttp .
	npm install --silent
	javac Client.java
} >&2

probe() {
	name=$1
	shift
	unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh \
		./retrylint probe --offline --output "json=$name.json" -- "$@" >"$name.txt" 2>&1 || [ $? -eq 1 ]
}

# A probe mostly waits, so three can share a machine.
(
	probe curl curl --fail --location --retry 3 https://api.example.com/users
	probe requests python3 with_requests.py
	probe openai-py python3 with_openai.py
	probe anthropic-py python3 with_anthropic.py
) &
first=$!
(
	probe openai-node node openai.mjs
	probe octokit-retry node octokit.mjs retry
	probe octokit-throttling node octokit.mjs throttling
) &
second=$!
probe graph-js node graph.mjs
probe retryablehttp ./retryablehttp
probe java java Client
wait $first
wait $second

python3 "$here/table.py" curl requests openai-py anthropic-py openai-node \
	octokit-retry octokit-throttling graph-js retryablehttp java
