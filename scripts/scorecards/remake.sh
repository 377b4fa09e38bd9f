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
api=https://api.example.com
(
	probe curl curl --fail --location --retry 3 $api/users
	probe curl-delay curl --fail --retry 4 --retry-delay 1 --retry-all-errors $api/users
	probe requests python3 with_requests.py 0
	probe requests-backoff python3 with_requests.py 0.25
	probe openai-py python3 with_openai.py
) &
first=$!
(
	probe anthropic-py python3 with_anthropic.py
	probe openai-node node openai.mjs 1
	probe openai-node-loop node openai.mjs 4
	probe octokit-retry node octokit.mjs retry
) &
second=$!
probe octokit-throttling node octokit.mjs throttling
probe graph-js node graph.mjs
probe retryablehttp ./retryablehttp $api/users $api/orders
probe retryablehttp-github ./retryablehttp https://api.github.com/user
probe java java Client
wait $first
wait $second

python3 "$here/table.py" curl curl-delay requests requests-backoff openai-py anthropic-py openai-node \
	openai-node-loop octokit-retry octokit-throttling graph-js retryablehttp retryablehttp-github java
