#!/bin/sh
# Starts the service, and calls it as soon as it listens. retrylint stops it afterwards.
node server.mjs &
for _ in $(seq 300); do
  curl --silent --output /dev/null --noproxy '*' http://127.0.0.1:3000/ && exit
  sleep 0.1
done
exit 1
