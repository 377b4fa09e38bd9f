#!/bin/sh
# Fills the folder site with what the programs ask their server for.
set -eu
rm -rf site
mkdir site
cd site
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "$2" >"$1"
}

for page in 1 2 3 4; do put pages/$page.json "{\"page\":$page}"; done

put .src/package/package.json '{"name":"demo","version":"1.0.0"}'
put npm/demo.json '{"name":"demo","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"demo","version":"1.0.0",
"dist":{"tarball":"http://localhost:8000/npm/demo-1.0.0.tgz"}}}}'
tar -C .src -czf npm/demo-1.0.0.tgz package

put .src/demo-1.0.dist-info/METADATA 'Metadata-Version: 2.1
Name: demo
Version: 1.0'
put .src/demo-1.0.dist-info/WHEEL 'Wheel-Version: 1.0'
put simple/demo/index.html '<!DOCTYPE html><a href="/simple/demo-1.0-py3-none-any.whl">demo-1.0-py3-none-any.whl</a>'
(cd .src && python3 -m zipfile -c ../simple/demo-1.0-py3-none-any.whl demo-1.0.dist-info)

pom=maven/demo/parent/1/parent-1.pom
put $pom '<project><modelVersion>4.0.0</modelVersion><groupId>demo</groupId><artifactId>parent</artifactId>
<version>1</version><packaging>pom</packaging></project>'
put $pom.sha1 "$(sha1sum $pom | cut -c1-40)"

module=go/example.com/demo/@v/v1.0.0
put $module.info '{"Version":"v1.0.0"}'
put $module.mod 'module example.com/demo'
(cd go && python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as z: z.writestr("example.com/demo@v1.0.0/go.mod", "module example.com/demo\n")' "../$module.zip")

put .src/demo-1.0.0/Cargo.toml '[package]
name = "demo"
version = "1.0.0"'
put .src/demo-1.0.0/src/lib.rs ''
put cargo/config.json '{"dl":"http://localhost:8000/cargo/{crate}-{version}.crate"}'
tar -C .src -czf cargo/demo-1.0.0.crate demo-1.0.0
put cargo/de/mo/demo "{\"name\":\"demo\",\"vers\":\"1.0.0\",\"deps\":[],\"features\":{},\"cksum\":\"$(sha256sum cargo/demo-1.0.0.crate | cut -c1-64)\"}"

put api.json '{"kind":"APIVersions","versions":["v1"]}'
put apis.json '{"kind":"APIGroupList","apiVersion":"v1","groups":[]}'
put api/v1.json '{"kind":"APIResourceList","groupVersion":"v1","resources":[{"name":"pods","namespaced":true,"kind":"Pod","verbs":["list"]}]}'
put api/v1/namespaces/default/pods.json '{"kind":"PodList","apiVersion":"v1","metadata":{},"items":[]}'

git init -q .src/repository
git -C .src/repository -c user.name=demo -c user.email=demo@example.com commit -q --allow-empty -m First
git clone -q --bare .src/repository git/demo.git

put dav/report.txt 'A report.'
RESTIC_PASSWORD=dummy restic -q --no-cache -r restic init
RESTIC_PASSWORD=dummy restic -q --no-cache -r restic backup dav
