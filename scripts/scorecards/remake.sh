#!/bin/sh
# Probes real programs and prints the table of docs/scorecards.md.
#
# Usage: scripts/scorecards/remake.sh DIR [NAME...]
#
# DIR gets the programs and each probe's full report. With THOROUGH=1 each is also
# probed with --thorough, and a row on which the two differ is an error. Needs
# Linux, Go, Node, a JDK, Maven, Cargo, git, curl, wget and micromamba. Each probe
# runs in a network namespace that has only loopback.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?name a scratch directory}"
cd "$1"
shift
# The slowest come first.
[ $# -gt 0 ] || set -- maven npm restic kubectl cargo pip rclone git wget go-mod scrapy gh curl curl-silent boto3 opentelemetry \
	requests requests-backoff openai anthropic openai-node openai-node-loop octokit-retry octokit-throttling graph-js \
	retryablehttp java y-websocket-3.0.0 y-websocket-3.1.0 go-mastodon-0.0.8 go-mastodon-0.0.13

cp -R "$here"/clients/. "$here/probe.sh" .
# The probes get a home of their own, in which rustup would find no toolchain.
PATH=$PWD/conda/bin:$(rustc --print sysroot)/bin:$PATH
{
	go build -C "$here/../.." -o "$PWD/" . ./scripts/scorecards/server
	if [ ! -e installed ]; then
		[ -d conda ] || micromamba create -y -q -p "$PWD/conda" -f environment.yml
		npm install --silent
		go build -C go -o ../retryablehttp .
		for version in 0.0.8 0.0.13; do
			go -C mastodon get github.com/mattn/go-mastodon@v$version
			go -C mastodon build -o ../go-mastodon-$version .
		done
		javac Client.java
		sh "$here/site.sh"
		touch installed
	fi
} >&2

# A probe mostly waits, so several can share a machine.
mkdir -p reports thorough
for name; do
	rm -f "reports/$name.json" "thorough/$name.json"
	echo "$name reports"
	[ -z "${THOROUGH:-}" ] || echo "$name thorough --thorough --timeout 200"
done | xargs -P "${AT_ONCE:-4}" -L 1 unshare --map-root-user --net --pid --fork --mount-proc sh probe.sh
python3 "$here/table.py" "$@"
