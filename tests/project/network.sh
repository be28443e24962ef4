#!/usr/bin/env bash
# A real server and its clients, as processes on loopback.
# Usage: network.sh PROGRAM
set -euo pipefail
# shellcheck source=tests/project/expect.sh
source "$(dirname "$0")/expect.sh"
cd "$work"

started=()
trap '{ kill "${started[@]}"; kill -CONT "${started[@]}"; } 2>/dev/null || true; rm -rf "$work"' EXIT

# start NAME ARGUMENTS...: in the background, for two minutes at most.
start() {
  : >"$1.log"
  "$program" "${@:2}" --frames 7200 --threads 1 --json >"$1.json" 2>"$1.log" &
  started+=($!)
}

# await NAME PATTERN: until it has said so.
await() {
  local deadline=$((SECONDS + 60))
  until [[ $(<"$1.log") =~ $2 ]]; do
    ((SECONDS < deadline)) || { echo "Gave up waiting for /$2/ in:" && cat "$1.log" && exit 1; }
    sleep 0.05
  done
}

# reports NAME PATTERN
reports() { [[ $(<"$1.json") =~ $2 ]] || { echo "No /$2/ from $1:" && cat "$1.json" "$1.log" && exit 1; }; }

expect 0 '^$' key right.key
expect 0 '^$' key wrong.key
expect 1 'right.key: File exists' key right.key
expect 1 'none.key' serve arena --key none.key
expect 2 'each output needs a file of its own' serve arena --key right.key --save right.key
expect 2 '--rtt requires --clients' run bullets --rtt 10
expect 0 '"converged":true,"down_kbit_per_client":[0-9.]+,"rollbacks":[0-9]+' \
  run arena --clients 2 --rtt 100 --loss 0.1 --frames 60 --json

expect 1 '--record needs a lockstep game' serve arena --port 0 --record none.treplay

# One player stalls until the server drops it. That takes as long as the first game below, so the two overlap.
start siege serve siege --port 0 --raiders 20 --bullets 20 --save siege.throng --record siege.treplay
siege=$!
await siege 'serving siege on (127.0.0.1:[0-9]+)'
siege_address=${BASH_REMATCH[1]}
start stalled join "$siege_address" --bot --record stalled.treplay
stalled=$!
await siege 'client 1 joined'
expect 0 '"client":2,' join "$siege_address" --bot --spectate --frames 30 --json --record watched.treplay
await siege 'client 2 joined as a spectator'
expect 0 'cut_short: false' replay watched.treplay
kill -STOP "$stalled"

start server serve arena --port 0 --key right.key --enemies 300 --save server.throng
server=$!
await server 'serving arena on (127.0.0.1:[0-9]+)'
address=${BASH_REMATCH[1]}
start steady join "$address" --bot --key right.key
steady=$!
await server 'client 1 joined'
start doomed join "$address" --bot --key right.key
await server 'client 2 joined'
{ kill -KILL $! && wait $!; } 2>/dev/null || true

expect 1 'refused the key' join "$address" --bot --key wrong.key
expect 1 'demands a key' join "$address" --bot
expect 0 '"frames":6[0-9],.*"players":[23],.*"client":3,' join "$address" --bot --key right.key --frames 60 --json
await server 'client 2 left: the client was silent'
expect 0 '"entities":3[0-9][0-9],.*"players":2,.*"client":4,' join "$address" --bot --key right.key --frames 60 --json

kill -TERM "$steady" && wait "$steady"
reports steady '"hits":[1-9].*"client":1,'
await server 'client 1 left: the client has left'
kill -TERM "$server" && wait "$server"
reports server '"joined":4,"left":4,"refused":2'
expect 0 'converged: true' run arena --load server.throng --frames 10

# The stalled player returns by itself. SIGTERM then ends the server, which tells it so, and finishes both files.
await siege 'client 1 left'
kill -CONT "$stalled"
await siege 'client 1 returned'
await stalled 'reconnected as client 1'
kill -TERM "$siege" && wait "$siege"
await stalled 'the server has shut down, after [0-9]+ frames'
ends_on_save siege.treplay siege siege.throng
expect 0 'cut_short: false' replay stalled.treplay

# A client reports a desync, and writes both states, but never over those of an earlier one.
touch desync1-client.throng desynced.log
start faulty serve seekers --port 0 --seekers 20 --targets 20 --fault thread-count
faulty=$!
await faulty 'serving seekers on (127.0.0.1:[0-9]+)'
"$program" join "${BASH_REMATCH[1]}" --bot --threads 2 --frames 7200 >/dev/null 2>desynced.log &
started+=($!)
await desynced 'desync: .*seekers.Velocity.*throng diff desync2-server.throng desync2-client.throng'
await faulty 'client 1 desynced in tick [0-9]+.*seekers.Velocity'
kill -TERM "$faulty" && wait "$faulty"
[[ $("$program" diff desync2-server.throng desync2-client.throng || true) == *seekers.Velocity* ]] || failed=1

# Only inputs travel, and the client takes the sample's options from the server.
start server serve bullets --port 0 --bullets 3000 --enemies 50 --swept
await server 'serving bullets on (127.0.0.1:[0-9]+)'
expect 0 '"sample":"bullets".*"entities":3050,.*"sweep".*"confirmed_tick":[1-9].*"desyncs":0' \
  join "${BASH_REMATCH[1]}" --bot --frames 90 --json
exit "$failed"
