#!/bin/sh
# Usage: probe.sh NAME FOLDER [FLAGS...]
#
# Probes one program beside its server, and puts the reports in FOLDER. remake.sh
# runs this in a namespace that has only loopback, from the programs' folder.
set -eu
name=$1
top=$PWD
report=$top/$2/$name
shift 2
exec >"$report.txt" 2>&1
ip link set lo up
HOME=$(mktemp -d "$top/home.XXXXXX")
trap 'chmod -R u+w "$HOME"; rm -rf "$HOME"' EXIT
cd "$HOME"
export HOME AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=dummy AWS_SECRET_ACCESS_KEY=dummy GH_TOKEN=dummy RESTIC_PASSWORD=dummy
unset http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY

api=https://api.example.com
site=http://localhost:8000
flags="$* --output json=$report.json"

offline() {
	# shellcheck disable=SC2086 # flags is a list of words.
	"$top/retrylint" probe $flags --offline --jobs 4 -- "$@"
}

# served SERVER COMMAND... probes a command that keeps its state in the folder out.
served() {
	sh -c "exec $1" >server.log 2>&1 &
	shift
	curl -s -o /dev/null --retry 60 --retry-delay 1 --retry-connrefused $site/
	# shellcheck disable=SC2086 # flags is a list of words.
	"$top/retrylint" probe $flags --host localhost:8000 --before 'rm -rf out; mkdir out' -- "$@"
}
files="$top/server $top/site localhost:8000"

case $name in
curl) offline curl --fail --retry 3 $api/users ;;
curl-silent) offline curl -s $api/users ;;
wget) served "$files" wget -P out $site/pages/1 ;;
git) served "$files" git clone $site/git/demo.git out ;;
gh) offline gh api /user ;;
kubectl) served "$files" kubectl --server $site --cache-dir out get pods ;;
npm) served "$files" npm install --prefix out --cache out/cache --registry $site/npm/ --no-audit --no-fund --no-update-notifier demo ;;
pip) served "$files" pip --isolated download --no-cache-dir --disable-pip-version-check -d out -i $site/simple/ demo ;;
maven)
	echo "<settings><mirrors><mirror><id>local</id><mirrorOf>*</mirrorOf><url>$site/maven</url></mirror></mirrors></settings>" >settings.xml
	echo '<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><parent><groupId>demo</groupId>
<artifactId>parent</artifactId><version>1</version><relativePath/></parent></project>' >pom.xml
	MAVEN_OPTS="-Duser.home=$HOME -XX:TieredStopAtLevel=1" served "$files" mvn -B -s settings.xml -Dmaven.repo.local=out validate
	;;
go-mod)
	export GOPROXY=$site/go GOSUMDB=off GOFLAGS=-modcacherw GOMODCACHE="$HOME/out" GOTOOLCHAIN=local
	served "$files" go mod download example.com/demo@v1.0.0
	;;
cargo)
	printf '[package]\nname = "app"\nversion = "1.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\ndemo = { version = "1", registry = "local" }\n' >Cargo.toml
	export CARGO_HOME="$HOME/out" CARGO_REGISTRIES_LOCAL_INDEX=sparse+$site/cargo/
	served "$files" sh -c 'rm -f Cargo.lock; exec cargo fetch'
	;;
rclone) served "rclone serve webdav --addr localhost:8000 $top/site/dav" rclone copy --webdav-url $site :webdav: out ;;
restic)
	# It retries for 15 minutes, so each further endpoint costs a whole timeout.
	flags="$flags --path /snapshots/"
	served "rclone serve restic --addr localhost:8000 $top/site/restic" restic --no-cache --no-lock -r rest:$site/ snapshots
	;;
scrapy) served "$files" scrapy runspider -s TELNETCONSOLE_ENABLED=0 "$top/spider.py" ;;
boto3 | opentelemetry | openai | anthropic) offline python3 "$top/with_$name.py" ;;
requests) offline python3 "$top/with_requests.py" 0 ;;
requests-backoff) offline python3 "$top/with_requests.py" 0.25 ;;
openai-node) offline node "$top/openai.mjs" 1 ;;
openai-node-loop) offline node "$top/openai.mjs" 4 ;;
octokit-retry | octokit-throttling) offline node "$top/octokit.mjs" "${name#octokit-}" ;;
graph-js) offline node "$top/graph.mjs" ;;
retryablehttp) offline "$top/retryablehttp" $api/users $api/orders ;;
java) offline java -Duser.home="$HOME" -cp "$top" Client ;;
y-websocket-3.0.0) offline node "$top/yjs.mjs" y-websocket-old ;;
y-websocket-3.1.0) offline node "$top/yjs.mjs" y-websocket-new ;;
go-mastodon-*) offline "$top/$name" ;;
*) echo "unknown program $name" >&2 && exit 2 ;;
esac || test -s "$report.json"
